// Restarting a server behind its client.
import assert from "node:assert/strict";
import { test } from "node:test";
import { draftServer } from "../support/reload.mjs";
import { CLINE, eventually, isAlive, scratch } from "../support/scratch.mjs";
import { entry, greeting, launch, NODE, python, speakTo } from "../support/servers.mjs";

async function start(box, words, flags) {
  box.write(CLINE, { mcpServers: { s: entry(words) } });
  await box.ok(`record on cline/s ${flags}`);
  const child = launch(box, box.readJson(CLINE).mcpServers.s);
  const client = speakTo(child);
  const call = async (name, more) => {
    const { result, error } = await client.request("tools/call", { name, arguments: {}, ...more });
    return result?.content[0].text ?? error.message;
  };
  const news = () => client.messages().filter(({ method }) => method?.endsWith("list_changed"));
  return { ...client, child, call, news };
}

async function drafting(t, flags = "--watch src") {
  const box = scratch(t);
  const server = draftServer(box);
  const client = await start(box, [NODE, server.file], flags);
  return { box, server, client, greeted: await client.greet() };
}

test("a call right after a save runs the new code, in the state that the client set up", async (t) => {
  const { box, server, client, greeted } = await drafting(t);
  assert.deepEqual(greeted.result.capabilities, { tools: { listChanged: true }, logging: {} });
  await client.request("logging/setLevel", { level: "error" });
  for (const uri of ["a://1", "a://2"]) await client.request("resources/subscribe", { uri });
  await client.request("resources/unsubscribe", { uri: "a://1" });
  await client.request("tools/list");
  assert.equal(await client.call("run"), "first-code");
  const before = server.heard();

  server.save("second-code");
  assert.equal(await client.call("run"), "second-code");
  assert.deepEqual(
    server
      .heard()
      .slice(before.length, -1)
      .map(({ method, params }) => [method, params]),
    [0, 1, 2, 4, 6].map((index) => [before[index].method, before[index].params]),
  );
  assert.deepEqual(client.news(), []);
  assert.doesNotMatch(client.child.out(), /mcplumb-\d/);

  server.save("third-code", { tools: ["run", "more"] });
  await eventually(() => client.news().length === 1);
  client.child.stdin.end();
  assert.equal((await client.child.done).status, 0);
  const own = (await box.frames()).filter((frame) => frame.by_mcplumb).map(({ method }) => method);
  const setup = before
    .slice(0, 3)
    .map(({ method }) => method)
    .concat("resources/subscribe", "tools/list");
  assert.deepEqual(own, [...setup, ...setup, "notifications/tools/list_changed"]);
  assert.deepEqual(await box.frames("status:error"), []);
});

test("a call in flight gets an error, and is never sent twice", async (t) => {
  const { box, server, client } = await drafting(t, "--restartable");
  const hung = client.call("hang");
  const hangs = () => server.heard().filter(({ params }) => params?.name === "hang");
  await eventually(() => hangs().length);
  server.save("second-code");
  assert.equal(await client.call("run"), "first-code");
  assert.deepEqual(await box.json("restart cline/s"), { sessions: 1 });
  assert.match(await hung, /was not sent again/);
  assert.equal(await client.call("run"), "second-code");
  assert.equal(hangs().length, 1);
});

test("code that does not start gives its error to calls, and the next save recovers", async (t) => {
  const { box, server, client } = await drafting(t);
  server.save("never", { start: "missingFunction();" });
  assert.match(await client.call("run"), /exit status 1.*missingFunction is not defined/s);
  assert.deepEqual((await client.request("ping")).result, {});
  assert.match((await box.json("restart cline/s")).error.evidence, /missingFunction/);
  assert.ok((await client.request("tools/list")).error);
  server.save("mended");
  assert.equal(await client.call("run"), "mended");
  assert.equal(client.news().length, 1);
});

test("after a crash it starts again only by choice", async (t) => {
  const waiting = await drafting(t);
  assert.match(await waiting.client.call("crash"), /exit status 3.*out of luck/s);
  assert.match(await waiting.client.call("run"), /not running/);

  const { client, server } = await drafting(t, "--restart-on-crash");
  assert.match(await client.call("crash"), /out of luck/);
  assert.equal(await client.call("run"), "first-code");
  assert.equal(server.heard().filter(({ params }) => params?.name === "crash").length, 1);
});

test("a late answer to the old process does not reach the new one", async (t) => {
  const { box, client } = await drafting(t, "--restartable");
  const questions = () => client.messages().filter(({ method }) => method === "roots/list");
  const cutOff = client.call("ask");
  await eventually(() => questions().length === 1);
  await box.ok("restart cline/s");
  await cutOff;
  const asked = client.call("ask");
  await eventually(() => questions().length === 2);
  questions().forEach(({ id }, index) => void client.send({ id, result: { index } }));
  assert.equal(await asked, '[0,{"index":1}]');
});

test("a server that never worked ends the tap, and so does a signal", async (t) => {
  const box = scratch(t);
  const broken = await start(box, ["sh", "-c", "echo no >&2; exit 4"], "--restart-on-crash");
  const { status, err } = await broken.child.done;
  assert.deepEqual([status, err], [4, "no\n"]);

  const { child } = await start(box, ["sh", "-c", "echo $$ >&2; exec sleep 600"], "--restartable");
  const pid = await eventually(() => Number(child.err()));
  child.kill("SIGTERM");
  assert.deepEqual([(await child.done).signal, isAlive(pid)], ["SIGTERM", false]);
});

test("a real Python server is reloaded", async (t) => {
  const box = scratch(t);
  const source = await box.output(["cat", greeting()[1]]);
  const file = box.write("project/server.py", source);
  const client = await start(box, python("mcp-1", file), "--watch server.py");
  await client.greet();
  const greet = () => client.call("get_greeting", { arguments: { language: "en", name: "A" } });
  assert.equal(await greet(), "Hello, A");
  box.write("project/server.py", source.replace("Hello,", "Hi,"));
  assert.equal(await greet(), "Hi, A");
});

test("in the modern revision, a subscription goes on and brings the news", async (t) => {
  const box = scratch(t);
  const code = (tool) =>
    `from mcp.server import MCPServer\nserver = MCPServer("s")\n@server.tool()\ndef ${tool}() -> str:\n    return "${tool}"\nserver.run()\n`;
  const file = box.write("project/server.py", code("one"));
  const client = await start(box, python("mcp-2", file), "--watch .");
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  await client.request("server/discover", { _meta });
  const params = { _meta, notifications: { toolsListChanged: true } };
  client.send({ id: "news", method: "subscriptions/listen", params });
  await client.request("tools/list", { _meta });
  box.write("project/server.py", code("other"));
  assert.equal(await client.call("other", { _meta }), "other");
  assert.deepEqual(
    client
      .messages()
      .filter((it) => JSON.stringify(it).includes('"news"'))
      .map(({ method }) => method),
    ["notifications/subscriptions/acknowledged", "notifications/tools/list_changed"],
  );
});

test("the choice is kept by an edit, and `record off` gives the same bytes back", async (t) => {
  const box = scratch(t);
  box.write(CLINE, {
    mcpServers: { s: entry([NODE, draftServer(box).file]), r: { url: "http://127.0.0.1:9" } },
  });
  const before = box.read(CLINE);
  assert.match((await box.json("restart cline/s")).error.fix, /--restartable/);
  assert.equal((await box.json("record on cline/s --watch missing")).error.code, "io");
  assert.equal((await box.json("record on cline/r --watch src")).error.code, "not-recordable");
  await box.ok("record on cline/s --watch src --restart-on-crash");
  await box.ok("rename cline/s t");
  await box.ok("record on cline/t");
  const { args } = box.readJson(CLINE).mcpServers.t;
  const kept = args.slice(args.indexOf("--watch"), args.indexOf("--"));
  assert.deepEqual(kept, ["--watch", box.path("project/src"), "--restart-on-crash"]);
  await box.ok("rename cline/t s");
  await box.ok("record off cline/s");
  assert.equal(box.read(CLINE), before);
});

test("the doctor does not judge the code that a restart has replaced", async (t) => {
  const { box, client } = await drafting(t, "--restartable");
  await client.call("crash");
  const codes = async () =>
    (await box.json("doctor cline/s")).findings
      .filter(({ layer }) => layer === "results")
      .map(({ code }) => code);
  await client.call("run");
  await eventually(async () => (await codes()).length > 0);
  assert.deepEqual(await codes(), ["exited-in-call"]);
  await box.ok("restart cline/s");
  await client.call("run");
  client.child.stdin.end();
  await client.child.done;
  assert.deepEqual(await codes(), []);
});

test("the error that the client gets has no secret of the entry's", async (t) => {
  const box = scratch(t, { DB_PASSWORD: "plumtree-fake-77" });
  const server = draftServer(box);
  const client = await start(box, [NODE, server.file], "--watch src");
  await client.greet();
  server.save("never", {
    start: 'throw new Error("cannot log in with " + process.env.DB_PASSWORD);',
  });
  assert.match(await client.call("run"), /cannot log in with •+\n/);
});
