// Changes to an entry that another entry, a rule or a second client has a say in.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CODEX, SETTINGS, scratch, VSCODE } from "../support/scratch.mjs";
import { entry, odd, ref } from "../support/servers.mjs";

const KEY = "ghp_abcdefghijklmnopqrstuvwxyz0123456789";
const OPENCODE = ".config/opencode/opencode.json";
const local = (more) => ({ type: "local", command: odd(), ...more });

test("an input's secret default stays out of a project's file", async (t) => {
  const box = scratch(t);
  const input = (id, more) => ({ id, type: "promptString", description: id, ...more });
  const inputs = [
    input("a", { password: true, default: "plain words" }),
    input("b", { default: KEY }),
    input("c", { default: "eu" }),
  ];
  const args = inputs.map(({ id }) => ref(`input:${id}`));
  box.write(VSCODE, { inputs, servers: { s: entry(odd(...args)) } });
  assert.match(await box.ok("copy vscode/s --to vscode:project"), /default of the input a/);
  const defaults = box.readJson("project/.vscode/mcp.json").inputs.map((it) => it.default);
  assert.deepEqual(defaults, [undefined, undefined, "eu"]);
});

test("an edit of a layer leaves what it inherits alone, and cannot take that away", async (t) => {
  const box = scratch(t);
  box.write(OPENCODE, { mcp: { s: local({ environment: { TOKEN: KEY } }) } });
  box.write("project/opencode.json", { mcp: { s: { enabled: true } } });
  await box.ok("edit opencode:project/s --timeout 9");
  const written = box.read("project/opencode.json");
  assert.match(written, /9000/);
  assert.doesNotMatch(written, /TOKEN/);

  const { error } = await box.json("edit opencode:project/s --unset TOKEN");
  assert.match(error.message, /TOKEN comes from an entry that this one extends/);
  assert.equal(box.read("project/opencode.json"), written);
});

test("a rule that keeps a tool off follows a copy, unless it is a pattern", async (t) => {
  const box = scratch(t);
  const permission = { a_echo: "deny", "a_get*": "deny", a_b_die: "deny" };
  box.write(OPENCODE, { mcp: { a: local(), a_b: local() }, permission });
  assert.match(await box.ok("copy opencode/a --to codex"), /a_get\* in .* does not carry over/);
  assert.match(box.read(CODEX), /disabled_tools = \["echo"\]/);
});

test("rules follow a new name, and stay for a server that keeps the old one", async (t) => {
  const box = scratch(t);
  const permission = { "a_*": "deny", a_echo: "allow", a_b_die: "deny", bash: "ask" };
  box.write(OPENCODE, { mcp: { a: local(), a_b: local() }, permission });
  await box.ok("rename opencode/a c");
  const keys = Object.keys(box.readJson(OPENCODE).permission);
  assert.deepEqual(keys, ["c_*", "c_echo", "a_b_die", "bash"]);

  for (const file of [CLAUDE, "project/.mcp.json"])
    box.write(file, { mcpServers: { db: entry(odd()) } });
  box.write(SETTINGS, { permissions: { deny: ["mcp__db__die", "Bash"] } });
  await box.ok("rename claude-code:user/db own");
  await box.ok("rename claude-code:project/db ours");
  const { deny } = box.readJson(SETTINGS).permissions;
  assert.deepEqual(deny, ["mcp__ours__die", "Bash", "mcp__own__die"]);
});

test("clients that do not trust the project stop no change to its .mcp.json", async (t) => {
  const box = scratch(t);
  for (const folder of [".claude", ".copilot", ".kimi-code", ".qwen"])
    fs.mkdirSync(box.path(folder));
  const url = `${ref("BASE:-http://127.0.0.1:9")}/mcp`;
  await box.ok(["add", "s", "--client", "claude-code:project", "--url", url]);
  assert.equal(box.readJson("project/.mcp.json").mcpServers.s.url, url);
  await box.ok("list");
});

test("a switch that goes by the name says which other servers it covers", async (t) => {
  const box = scratch(t);
  for (const file of [".copilot/mcp-config.json", "project/.mcp.json"])
    box.write(file, { mcpServers: { db: entry(odd()) } });
  assert.match(await box.ok("disable copilot:project/db"), /also holds for copilot:user\/db/);
});

test("a server that Qwen Code has yet to ask about is said to lack approval", async (t) => {
  const box = scratch(t);
  box.write("project/.qwen/settings.json", { mcpServers: { db: entry(odd()) } });
  assert.match(await box.ok("list"), /does not start db, because it has not been approved/);
});

test("recording keeps the entry's own word for a local server", async (t) => {
  const box = scratch(t);
  const file = ".copilot/mcp-config.json";
  box.write(file, { mcpServers: { s: { type: "local", ...entry(odd()) } } });
  const before = box.read(file);
  await box.ok("record on copilot/s");
  await box.ok("record off copilot/s");
  assert.equal(box.read(file), before);
});

test("a secret that a project's entry only inherits is no leak", async (t) => {
  const box = scratch(t);
  box.write(OPENCODE, { mcp: { s: local({ environment: { TOKEN: KEY } }) } });
  async function codes(layer) {
    box.write("project/opencode.json", { mcp: { s: layer } });
    await box.ok("accept opencode:project/s");
    const { servers } = await box.json("probe opencode:project/s");
    return servers[0].findings.map(({ code }) => code);
  }
  assert.ok(!(await codes({ enabled: true })).includes("shared-secret"));
  assert.ok((await codes(local({ environment: { TOKEN: KEY } }))).includes("shared-secret"));
});

test("switching off can be taken back in a project that is not trusted", async (t) => {
  const box = scratch(t);
  for (const folder of [".claude", ".kimi-code"]) fs.mkdirSync(box.path(folder));
  box.write("project/.mcp.json", { mcpServers: { db: entry(odd()) } });
  const before = box.read("project/.mcp.json");
  await box.ok("disable kimi/db");
  assert.doesNotMatch(await box.ok("list"), /ignored-key/);
  assert.match(await box.ok("enable kimi/db"), /It is still off.*not been trusted/);
  assert.equal(box.read("project/.mcp.json"), before);
  assert.match((await box.json("enable kimi/db")).error.message, /not been trusted/);
});

test("a reader that trusts the project, and would skip the entry, stops no change", async (t) => {
  const box = scratch(t);
  fs.mkdirSync(box.path(".claude"));
  box.write(".copilot/config.json", { trustedFolders: [box.path("project")] });
  const add = (name, client) => ["add", name, "--client", client, "--url", `${ref("BASE")}/mcp`];
  assert.match(await box.ok(add("s", "claude-code:project")), /Copilot CLI .* cannot use s/);
  assert.equal((await box.json(add("t", "copilot:project"))).error.code, "bad-url");
});

test("a change that costs another reader its servers has to be confirmed", async (t) => {
  const box = scratch(t);
  box.write(".config/kilo/kilo.json", {});
  box.write("project/opencode.json", { mcp: { k: local() } });
  const before = box.read("project/opencode.json");
  const add = (client, more = "") => `add z --client ${client} --env API_KEY=${KEY}${more} -- x`;
  const { error } = await box.json(add("opencode:project"));
  assert.match(error.message, /Kilo Code .* would lose these servers: k\./);
  assert.equal(box.read("project/opencode.json"), before);
  assert.match((await box.json(add("kilo:project"))).error.message, /only as a reference/);
  await box.ok(add("opencode:project", " --force"));
});

test("a new name leaves the client's own rules alone, and names those elsewhere", async (t) => {
  const box = scratch(t);
  box.write(OPENCODE, { mcp: { external: local() }, permission: { external_directory: "deny" } });
  await box.ok("rename opencode/external x");
  assert.deepEqual(box.readJson(OPENCODE).permission, { external_directory: "deny" });

  box.write(CLAUDE, { mcpServers: { db: entry(odd()) }, projects: { [box.path("prod")]: {} } });
  box.write("prod/.claude/settings.local.json", { permissions: { deny: ["mcp__db__die"] } });
  assert.match(await box.ok("rename claude-code/db pg"), /prod.*still has rules .* mcp__db__/);
});
