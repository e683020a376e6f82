// Servers in the editors' profiles, workspaces and projects.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { grades, reporter, started } from "../support/reporter.mjs";
import { CURSOR, scratch, WINDSURF } from "../support/scratch.mjs";
import { entry, ref } from "../support/servers.mjs";

const USER = ".config/Code/User";

test("a profile's server goes by the profile's name, and is switched in the profile's file", async (t) => {
  const box = scratch(t);
  const userDataProfiles = [{ location: "-5f", name: "Work" }];
  box.write(`${USER}/globalStorage/storage.json`, { userDataProfiles });
  box.write(`${USER}/mcp.json`, { servers: { s: entry(reporter("default")) } });
  await box.ok(["add", "s", "--client", "vscode:profile@Work", "--", ...reporter("work")]);
  const file = `${USER}/profiles/-5f/mcp.json`;
  const before = box.read(file);

  await box.ok("call vscode:profile@Work/s echo");
  assert.deepEqual(started(box).args, ["work"]);
  await box.ok("disable vscode:profile@Work/s");
  assert.deepEqual(box.readJson(file).servers, {});
  await box.ok("enable vscode:profile@Work/s");
  assert.equal(box.read(file), before);
});

test("a remembered workspace file's server has the inputs beside it, and needs accepting", async (t) => {
  const box = scratch(t);
  const inputs = [{ id: "who", type: "promptString", description: "Who" }];
  const mcp = { inputs, servers: { s: entry(reporter(ref("input:who"))) } };
  const file = box.write("far/all.code-workspace", { folders: [], settings: { mcp } });
  box.write(`${USER}/workspaceStorage/1/workspace.json`, { workspace: pathToFileURL(file) });

  const address = "vscode:all.code-workspace@far/s";
  assert.match((await box.fails(`probe ${address} --input who=me`)).out, /not-accepted/);
  await box.ok(`accept ${address}`);
  assert.deepEqual((await box.json(`doctor ${address} --input who=me`)).findings, []);
  assert.deepEqual(started(box).args, ["me"]);
});

test("Devin's local file beats its project's, which beats the user's", async (t) => {
  const box = scratch(t);
  const servers = (scope) => JSON.stringify({ mcpServers: { s: entry(reporter(scope)) } });
  box.write(".config/devin/mcp_config.json", servers("devin"));
  box.write("project/.devin/mcp_config.json", `// shared\n${servers("project")}`);
  box.write("project/.devin/mcp_config.local.json", servers("local"));
  box.write("project/.devin/config.json", { permissions: {} });

  assert.match((await box.fails("probe windsurf:local/s")).out, /not-accepted/);
  for (const [scope, wanted] of [
    ["local", []],
    ["project", ["warning shadowed"]],
    ["devin", ["warning shadowed"]],
  ]) {
    await box.ok(`accept windsurf:${scope}/s`);
    assert.deepEqual(grades((await box.json(`doctor windsurf:${scope}/s`)).findings), wanted);
    assert.deepEqual(started(box).args, [scope]);
  }
});

test("a tool is switched off in Windsurf with its own list", async (t) => {
  const box = scratch(t);
  box.write(WINDSURF, { mcpServers: { s: entry(reporter()) } });
  await box.ok("disable windsurf/s --tool die");
  const wanted = entry(reporter(), { disabledTools: ["die"] });
  assert.deepEqual(box.readJson(WINDSURF).mcpServers.s, wanted);
});

test("a comment in Cursor's file is only a warning", async (t) => {
  const box = scratch(t);
  box.write(CURSOR, `// mine\n${JSON.stringify({ mcpServers: { s: entry(reporter()) } })}`);
  const before = box.read(CURSOR);
  assert.deepEqual(grades((await box.json("doctor --fix")).findings), ["warning comment"]);
  assert.equal(box.read(CURSOR), before);
});
