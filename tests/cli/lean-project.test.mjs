// Switching servers for one project, and several at once.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CLINE, CODEX, CURSOR, GEMINI, scratch } from "../support/scratch.mjs";
import { toml } from "../support/servers.mjs";

const TWO = { mcpServers: { a: { command: "one" }, b: { command: "two" } } };

async function onIn(box, folder) {
  const { servers } = await box.json(["list", "--project", box.path(folder)]);
  return servers.filter(({ enabled }) => enabled).map(({ client, name }) => `${client}/${name}`);
}

function withCodex(t, more = "") {
  const box = scratch(t);
  fs.mkdirSync(box.path("other"));
  const trust = `[projects."${box.path("project")}"]\ntrust_level = "trusted"\n`;
  box.write(CODEX, toml("a", ["one"], more) + trust);
  return box;
}

test("two clients are switched for one project in one change, which can be undone", async (t) => {
  const box = withCodex(t);
  box.write(CLAUDE, TWO);
  const before = [box.read(CLAUDE), box.read(CODEX)];
  const said = await box.ok("disable claude-code/a codex/a --project .");
  assert.match(said, /Switch off 2 servers for .*project/);
  assert.deepEqual(box.readJson(CLAUDE).projects[box.path("project")].disabledMcpServers, ["a"]);
  assert.equal(box.read(`project/${CODEX}`).trim(), "[mcp_servers.a]\nenabled = false");
  assert.deepEqual(await onIn(box, "project"), ["claude-code/b"]);
  assert.equal((await onIn(box, "other")).length, 3);
  await box.ok("undo");
  assert.deepEqual([box.read(CLAUDE), box.read(CODEX)], before);
  assert.ok(!fs.existsSync(box.path(`project/${CODEX}`)));
});

test("Codex's server can be on in one project alone, and needs no accepting there", async (t) => {
  const box = withCodex(t, "enabled = false\n");
  await box.ok("enable codex/a --project .");
  assert.deepEqual([await onIn(box, "project"), await onIn(box, "other")], [["codex/a"], []]);
  const [server] = (await box.json("list --project .")).servers;
  assert.notEqual(server.health.status, "not-accepted");
  await box.ok("disable codex/a --project .");
  assert.ok(!fs.existsSync(box.path(`project/${CODEX}`)));
});

test("a project's switch follows its server's name, and goes with it", async (t) => {
  const box = withCodex(t);
  await box.ok("disable codex/a --project .");
  await box.ok("rename codex:user/a c", { cwd: box.home });
  assert.match(box.read(`project/${CODEX}`), /mcp_servers\.c\]/);
  await box.ok("remove codex:user/c", { cwd: box.home });
  assert.ok(!fs.existsSync(box.path(`project/${CODEX}`)));
});

test("a switch that would do nothing, or too much, is refused with the cause", async (t) => {
  const box = withCodex(t);
  box.write(CLINE, TWO);
  box.write(CURSOR, TWO);
  const refusal = async (words) => (await box.fails(words)).err;
  assert.match(
    await refusal("disable codex/a cline/a --project ."),
    /cline\/a.*Cline has no setting/,
  );
  assert.match(await refusal("disable cursor/a --project ."), /Cursor has no setting/);
  assert.match(await refusal("disable codex/a --project ../other"), /would not read a switch/);
  assert.match(await refusal("disable codex/a --project .."), /is no project/);
  assert.match(await refusal("disable codex/a --project nowhere"), /There is no folder/);
  assert.ok(!fs.existsSync(box.path("project/.codex")));
  assert.deepEqual(box.readJson(CLINE), TWO);
});

test("several servers are switched together, or none is", async (t) => {
  const box = scratch(t);
  box.write(CLINE, TWO);
  box.write(CURSOR, TWO);
  await box.fails("disable cline/a cline/typo");
  assert.equal((await onIn(box, "project")).length, 4);
  await box.ok("disable cline/a cursor/a cursor/b");
  assert.deepEqual(await onIn(box, "project"), ["cline/b"]);
  await box.ok("undo");
  assert.deepEqual([box.readJson(CLINE), box.readJson(CURSOR)], [TWO, TWO]);
});

test("OpenCode's switch in a project follows its server too", async (t) => {
  const box = scratch(t);
  box.write(".config/opencode/opencode.json", { mcp: { a: { type: "local", command: ["one"] } } });
  await box.ok("disable opencode/a --project .");
  await box.ok("rename opencode:user/a c");
  assert.deepEqual(box.readJson("project/opencode.json").mcp, { c: { enabled: false } });
  await box.ok("remove opencode:user/c");
  assert.ok(!fs.existsSync(box.path("project/opencode.json")));
});

test("a switch is turned round, or replaced by another, in a file that has nothing else", async (t) => {
  const box = withCodex(t);
  await box.ok("disable codex/a --project .");
  assert.match(await box.ok("disable codex/a"), /Switch off a/);
  await box.ok("enable codex/a --project .");
  assert.match(box.read(`project/${CODEX}`), /enabled = true/);
  await box.ok("add b --client codex -- two");
  await box.ok("disable codex/a codex/b --project .");
  assert.equal(box.read(`project/${CODEX}`).trim(), "[mcp_servers.b]\nenabled = false");
  await box.ok("undo");
  assert.deepEqual(await onIn(box, "project"), ["codex/a", "codex/b"]);
});

test("plain enable and disable mind a project's switch", async (t) => {
  const box = withCodex(t);
  for (const id of ["codex/a", "codex:project/a"]) {
    await box.ok("disable codex/a --project .");
    await box.ok(["enable", id]);
    assert.ok(!fs.existsSync(box.path(`project/${CODEX}`)), id);
  }
  await box.ok("disable codex/a");
  await box.ok("enable codex/a --project .");
  await box.ok("enable codex/a");
  assert.match(await box.ok("disable codex/a"), /a stays as it is in .*project/);
});

test("no switch is left behind in a sub-folder, or by an undo", async (t) => {
  const box = withCodex(t);
  box.write("project/.git/HEAD", "");
  box.write("project/sub/file", "");
  await box.ok("add n --client codex -- two");
  assert.match(await box.ok("disable codex/a codex/n --project sub"), /added to your projects/);
  await box.ok("undo 1", { cwd: box.home });
  assert.doesNotMatch(box.read(`project/sub/${CODEX}`), /mcp_servers\.n/);
  await box.ok("remove codex/a", { cwd: box.home });
  assert.ok(!fs.existsSync(box.path(`project/sub/${CODEX}`)));
});

test("a renamed server stays off where a list has it", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, TWO);
  box.write(GEMINI, TWO);
  box.write(".gemini/trustedFolders.json", { [box.home]: "TRUST_FOLDER" });
  await box.ok("disable claude-code/a gemini/a --project .");
  for (const id of ["claude-code/a", "gemini/a"])
    await box.ok(["rename", id, "c"], { cwd: box.home });
  assert.deepEqual(await onIn(box, "project"), ["claude-code/b", "gemini/b"]);
  assert.deepEqual(box.readJson(`project/${GEMINI}`).mcp.excluded, ["c"]);
});

test("a comment outlives the switch beside it", async (t) => {
  const box = scratch(t);
  box.write(".config/opencode/opencode.json", { mcp: { a: { type: "local", command: ["one"] } } });
  box.write("project/opencode.jsonc", '{\n  "mcp": {\n    // "old": {}\n  }\n}\n');
  for (const job of ["disable", "enable"]) await box.ok(`${job} opencode/a --project .`);
  assert.match(box.read("project/opencode.jsonc"), /\/\/ "old"/);
});

test("a switch for a whole repository says so, and is refused for the home folder", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, TWO);
  box.write(".git/HEAD", "");
  assert.match((await box.fails("disable claude-code/a --project .")).err, /whole repository/);
  box.write("project/.git/HEAD", "");
  box.write("project/sub/file", "");
  assert.match(await box.ok("disable claude-code/a --project sub"), /whole repository/);
});
