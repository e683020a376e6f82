// `mcplumb mcp`, as a coding agent uses it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, CLINE, CODEX, CURSOR, scratch } from "../support/scratch.mjs";
import { entry, launch, NODE, ODD, odd, official, speakTo } from "../support/servers.mjs";

const SECRET = "tok-4f9a2c77e1B0";

async function agent(box) {
  await box.ok("mcp --add-to cursor");
  const session = speakTo(launch(box, box.readJson(CURSOR).mcpServers.mcplumb));
  await session.greet();
  return async (name, args) => {
    const { result } = await session.request("tools/call", { name, arguments: args });
    const [{ text }] = result.content;
    assert.ok(text.length < 20_000 && !text.includes(SECRET), text);
    return { isError: result.isError, ...JSON.parse(text) };
  };
}

test("it passes the doctor in every client that it is added to", async (t) => {
  const box = scratch(t);
  await box.ok("mcp --add-to claude-code,codex,cline,claude-desktop,gemini,vscode");
  const { servers, findings } = await box.json("doctor");
  assert.deepEqual(
    findings.filter(({ severity }) => severity !== "note"),
    [],
  );
  assert.deepEqual(
    servers.map(({ health }) => health.status),
    Array(6).fill("working"),
  );
  assert.match(await box.ok("mcp --add-to codex"), /Nothing needs to change/);
});

test("the servers come masked, in small pages", async (t) => {
  const box = scratch(t);
  const one = { command: "one", args: ["--token", SECRET], env: { API_KEY: SECRET } };
  box.write(CLINE, {
    mcpServers: Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`s${n}`, one])),
  });
  const call = await agent(box);
  const seen = new Set();
  for (
    let page = await call("list_servers");
    ;
    page = await call("list_servers", { cursor: page.next_cursor })
  ) {
    for (const { address } of page.servers) seen.add(address);
    if (!page.next_cursor) break;
  }
  assert.equal(seen.size, 201);
  assert.equal((await call("list_servers", { filter: "cline/s199" })).total, 1);
  assert.equal((await call("list_servers", { filter: "tok-4f" })).total, 0);
});

test("a fix that the doctor has tried is applied after its preview, and can be undone", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { s: { command: `${NODE} ${ODD}`, env: { API_KEY: SECRET } } } });
  const before = box.read(CLAUDE);
  const call = await agent(box);
  const { fix_id: fix, can_apply: canApply } = (await call("doctor")).findings[0];
  assert.equal(canApply, true);
  assert.equal((await call("apply_fix", { fix })).code, "usage");
  assert.match((await call("preview_fix", { fix })).diffs[0].diff, /\+.*"args"/);
  assert.equal(box.read(CLAUDE), before);
  const { undo } = await call("apply_fix", { fix });
  assert.deepEqual((await call("doctor", { server: "claude-code/s" })).servers_by_status, {
    working: 1,
  });
  await box.ok(undo.replace("mcplumb ", ""));
  assert.equal(box.read(CLAUDE), before);
});

test("it starts no project's command, takes none, and applies no fix that is only offered", async (t) => {
  const box = scratch(t);
  box.write("project/.mcp.json", { mcpServers: { theirs: entry(["touch", box.path("ran")]) } });
  box.write(CODEX, `[mcp_servers.s]\ncommand = "no-such-program"\nenvs = { A = "1" }\n`);
  const config = box.read(CODEX);
  const call = await agent(box);
  const { findings, servers_by_status: statuses } = await call("doctor");
  assert.equal(statuses["not-accepted"], 1);
  assert.throws(() => box.read("ran"), { code: "ENOENT" });
  const { fix_id: fix } = findings.find((finding) => finding.can_apply === false);
  assert.equal((await call("preview_fix", { fix })).can_apply, false);
  assert.match((await call("apply_fix", { fix })).fix, /Only the user can apply it/);
  assert.equal((await call("apply_fix", { fix, command: "sh" })).code, "usage");
  assert.equal((await call("preview_fix", { fix: 999 })).code, "no-such-fix");
  assert.equal(box.read(CODEX), config);
});

test("traffic is found and read in pages, and a search cannot spell out a secret", async (t) => {
  const box = scratch(t);
  box.write(CLINE, {
    mcpServers: { e: entry(official("everything"), { env: { API_KEY: SECRET } }), o: entry(odd()) },
  });
  const message = `你好 ${SECRET} ${"long ".repeat(4000)}`;
  await box.ok(["call", "cline/e", "echo", "--args", JSON.stringify({ message })]);
  const call = await agent(box);
  const found = async (search) => (await call("search_traffic", search)).exchanges;
  const [{ id, subject }] = await found({ text: "你好", server: "cline/e", tool: "echo" });
  assert.equal(subject, "echo");
  assert.deepEqual([await found({ text: "tok-4f9" }), await found({ server: "o" })], [[], []]);
  let text = "";
  for (let cursor = 0; cursor !== undefined; ) {
    const page = await call("read_exchange", { id, cursor });
    [text, cursor] = [text + page.text, page.next_cursor];
  }
  assert.equal(JSON.parse(text)[0].params.arguments.message, message.replace(SECRET, "••••••"));
});
