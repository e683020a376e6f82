// The doctor's chain, report and evidence.
import assert from "node:assert/strict";
import { test } from "node:test";
import { codes, one } from "../support/faults.mjs";
import { gateway } from "../support/gateway.mjs";
import { CLAUDE, CLINE, MCPLUMB, SETTINGS, scratch, TOOLS } from "../support/scratch.mjs";
import {
  answerMcp,
  entry,
  launch,
  NODE,
  newUser,
  ODD,
  odd,
  official,
  python,
  reply,
  serve,
  speakTo,
} from "../support/servers.mjs";

for (const client of ["cline", "claude-desktop", "codex", "claude-code"]) {
  test(`healthy servers give no error in ${client}`, async (t) => {
    const box = scratch(t);
    await newUser(box);
    const servers = {
      everything: official("everything", "stdio"),
      memory: official("memory"),
      filesystem: official("filesystem", box.home),
      time: python("mcp-2", "-m", "mcp_server_time", "--local-timezone", "UTC"),
      sqlite: [`${TOOLS}/mcp-1/bin/mcp-server-sqlite`, "--db-path", box.path("db")],
    };
    const input = JSON.stringify({
      mcpServers: Object.fromEntries(
        Object.entries(servers).map(([name, words]) => [name, entry(words)]),
      ),
    });
    await box.ok(`import --client ${client}`, { input });
    for (const name of Object.keys(servers)) {
      const report = await box.json(`doctor ${client}/${name}`);
      assert.deepEqual(
        [
          report.findings.filter(({ severity }) => severity === "error"),
          report.servers[0].chain[5][1] === "unknown",
        ],
        [[], false],
        `${client}/${name}`,
      );
    }
  });
}

test("the chain marks the first broken link", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: odd().join(" ") })(box);

  assert.deepEqual(
    (await box.json("doctor cline/s")).servers[0].chain.map(([, link]) => link),
    ["sound", "sound", "broken", "unknown", "unknown", "unknown", "unknown", "unknown"],
  );
});

test("a fix can be previewed", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: odd().join(" ") })(box);
  const before = box.read(CLINE);
  assert.match((await box.run("doctor --fix --dry-run")).out, /^\+.*"args"/m);
  assert.equal(box.read(CLINE), before);
});

test("a fix can be undone", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: odd().join(" ") })(box);
  const before = box.read(CLINE);
  await box.ok("doctor --fix");
  await box.ok("undo");
  assert.equal(box.read(CLINE), before);
});

test("a report has ~ in place of the home folder", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: box.path("bin/gone") })(box);
  assert.ok((await box.fails("doctor")).out.includes(box.path("bin/gone")));
  const { out } = await box.fails("doctor --report");
  assert.match(out, /The command ~\/bin\/gone was not found/);
  assert.ok(!out.includes(box.home), out);
});

test("a project's server that is not accepted says so, whatever else is wrong with it", async (t) => {
  const box = scratch(t);
  await one("project/.mcp.json", entry([NODE, "~/main.mjs"]))(box);
  assert.match(await box.ok("accept claude-code/s --dry-run"), /~\/main\.mjs/);
  assert.deepEqual(
    (await box.json("doctor")).findings.map(({ code }) => code),
    ["not-accepted", "literal-tilde"],
  );
});

test("the PATH that a tap has seen beats our own", async (t) => {
  const box = scratch(t);
  await one(CLAUDE, entry(["node", ODD]))(box);
  await box.ok("record on claude-code/s");
  const { command, args } = box.readJson(CLAUDE).mcpServers.s;
  assert.equal((await box.exec([command, ...args], { env: { PATH: "/nowhere" } })).status, 127);
  assert.deepEqual(codes(await box.json("doctor --dry-run --fix")), ["command-off-path"]);
  await box.ok("doctor --fix");
  assert.ok((await speakTo(launch(box, box.readJson(CLAUDE).mcpServers.s)).greet()).result);
});

test("a forgotten session shows in recorded traffic", async (t) => {
  const box = scratch(t);
  let forgets = true;
  const server = await serve(box, (request, response) => {
    if (!(forgets && request.body.includes("tools/list")))
      return answerMcp(request, response, { "mcp-session-id": "s" });
    forgets = false;
    reply(response, 404, "");
  });
  await one(CLAUDE, { type: "http", url: server.url })(box);
  const bridge = box.start([
    MCPLUMB,
    "tap",
    "--client",
    "claude-code",
    "--name",
    "s",
    "--url",
    server.url,
  ]);
  const client = speakTo(bridge);
  await client.greet();
  await client.request("tools/list");
  bridge.stdin.end();
  await bridge.done;
  assert.deepEqual(codes(await box.json("doctor")), ["session-expired"]);
});

test("the gateway is asked only on request, with what the files say", async (t) => {
  const box = scratch(t);
  const { url, seen } = await gateway(box, { prefix: "/api/v1" });
  box.write(SETTINGS, {
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "k", ANTHROPIC_MODEL: "m" },
  });
  assert.deepEqual([codes(await box.json("doctor")), seen], [[], []]);
  assert.deepEqual(codes(await box.json("doctor --models")), ["wrong-path"]);
});

test("an error number is explained, with its layer", async (t) => {
  const box = scratch(t);
  assert.equal((await box.json(["explain", "-32000"])).explanations[0].layer, "launch");
});
