import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, CLINE, CODEX, CURSOR, scratch } from "../support/scratch.mjs";
import { ref } from "../support/servers.mjs";

function drifted(t) {
  const box = scratch(t);
  const env = { API_KEY: "key-Right12345" };
  const s = { command: "one", args: ["v2"], env };
  box.write(CLAUDE, { mcpServers: { s, same: { command: ref("TOOL") } } });
  box.write(CURSOR, { mcpServers: { s, same: { command: ref("env:TOOL") } } });
  const stale = { API_KEY: "key-Stale12345", DEBUG: "1" };
  const own = { autoApprove: ["read"], disabled: true, mine: 1 };
  box.write(CLINE, { mcpServers: { s: { command: "one", args: ["v1"], env: stale, ...own } } });
  return box;
}

test("copies differ by field, whatever their clients' syntax, and no secret shows", async (t) => {
  const box = drifted(t);
  const { copies } = await box.json("diff claude-code/s");
  assert.deepEqual(
    copies.map(({ address, differences }) => [address, differences]),
    [
      [
        "cline/s",
        [
          { field: "args", from: "v2", value: "v1" },
          { field: "env.API_KEY", from: "•••••• (1)", value: "•••••• (2)" },
          { field: "env.DEBUG", from: null, value: "1" },
        ],
      ],
    ],
  );
  assert.match(await box.ok("diff"), /Variable DEBUG\n[-+] 1/);
});

test("the others are made to match, and keep what is their client's own", async (t) => {
  const box = drifted(t);
  await box.ok("record on cline/s");
  const [cursor, cline] = [box.read(CURSOR), box.read(CLINE)];
  await box.ok("copy claude-code/s --replace");
  assert.deepEqual((await box.json("diff")).copies, []);
  const { autoApprove, disabled, mine, args } = box.readJson(CLINE).mcpServers.s;
  assert.deepEqual([autoApprove, disabled, mine, args[0]], [["read"], true, 1, "tap"]);
  assert.equal(box.read(CURSOR), cursor);
  await box.ok("undo");
  assert.equal(box.read(CLINE), cline);
});

test("--replace keeps a file's comments, and adds the server where it is lacking", async (t) => {
  const box = scratch(t);
  box.write(CURSOR, { mcpServers: { s: { command: "new" } } });
  const config = `[mcp_servers.s] # mine\ncommand = "old" # why\ntool_timeout_sec = 9\n`;
  box.write(CODEX, config);
  assert.equal((await box.json("copy cursor/s --to codex")).error.code, "name-taken");
  await box.ok("copy cursor/s --to codex,cline --replace");
  assert.equal(box.read(CODEX), config.replace("old", "new"));
  assert.equal(box.readJson(CLINE).mcpServers.s.command, "new");
});

test("a project's command that is not accepted replaces none of the user's", async (t) => {
  const box = scratch(t);
  box.write("project/.mcp.json", { mcpServers: { s: { command: "theirs" } } });
  box.write(CURSOR, { mcpServers: { s: { command: "mine" } } });
  const { error } = await box.json("copy claude-code/s --to cursor --replace");
  assert.equal(error.code, "not-accepted");
});

test("a reference that a client cannot fill in does not replace a value that works", async (t) => {
  const box = scratch(t);
  const s = (KEY, args) => ({ mcpServers: { s: { command: "one", args, env: { KEY } } } });
  box.write(CURSOR, s(ref("workspaceFolderBasename"), ["v2"]));
  box.write(CLINE, s("works", ["v1"]));
  assert.match(await box.ok("copy cursor/s --replace"), /cline\/s keeps its own KEY/);
  const { args, env } = box.readJson(CLINE).mcpServers.s;
  assert.deepEqual([args, env], [["v2"], { KEY: "works" }]);
});

test("a transport differs, the case of a header's name does not, and a broken file is named", async (t) => {
  const box = scratch(t);
  const url = "http://127.0.0.1:9/mcp";
  box.write(CLAUDE, { mcpServers: { s: { type: "http", url, headers: { "X-Team": "a" } } } });
  box.write(CLINE, { mcpServers: { s: { type: "sse", url, headers: { "x-team": "a" } } } });
  box.write(CURSOR, "{ broken");
  const { copies, notes } = await box.json("diff");
  assert.deepEqual(
    copies.flatMap(({ differences }) => differences.map(({ field }) => field)),
    ["transport"],
  );
  assert.match(notes.join(), /mcp\.json/);
});
