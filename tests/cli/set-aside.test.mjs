// Switching a server off in a client that has no switch.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, DESKTOP, scratch } from "../support/scratch.mjs";

const listed = async (box, options) =>
  (await box.json("list", options)).servers.map(
    ({ address, enabled }) => `${address} ${enabled ? "on" : "off"}`,
  );

test("a set-aside server stays in sight when the home folder moves, and goes back into the new one", async (t) => {
  const [before, after] = [scratch(t), scratch(t)];
  for (const file of [".cursor/mcp.json", DESKTOP])
    before.write(file, { mcpServers: { s: { command: "x" } } });
  for (const client of ["cursor", "claude-desktop"]) await before.ok(`disable ${client}/s`);
  fs.cpSync(before.home, after.home, { recursive: true });
  assert.deepEqual(await listed(after), ["cursor/s off", "claude-desktop/s off"]);
  for (const client of ["cursor", "claude-desktop"]) await after.ok(`enable ${client}/s`);
  for (const file of [".cursor/mcp.json", DESKTOP]) {
    assert.deepEqual(after.readJson(file).mcpServers, { s: { command: "x" } });
    assert.deepEqual(before.readJson(file).mcpServers, {});
  }
});

test("a server that was set aside from a folder that a variable named goes back there", async (t) => {
  const [box, elsewhere] = [scratch(t), scratch(t)];
  elsewhere.write(CLAUDE, { mcpServers: { db: { command: "x" } } });
  await box.ok("disable claude-code/db", { env: { CLAUDE_CONFIG_DIR: elsewhere.home } });
  await box.ok("enable claude-code/db");
  assert.deepEqual(elsewhere.readJson(CLAUDE).mcpServers, { db: { command: "x" } });
  assert.equal(fs.existsSync(box.path(CLAUDE)), false);
});

test("a project's set-aside server stays in sight from other folders, and after the project moves", async (t) => {
  const box = scratch(t);
  box.write("old/.cursor/mcp.json", {
    mcpServers: { s: { command: "x", env: { API_KEY: "fake-7f3k2m9q" } }, live: { command: "y" } },
  });
  await box.ok("accept cursor/s", { cwd: box.path("old") });
  await box.ok("disable cursor/s", { cwd: box.path("old") });
  assert.deepEqual(await listed(box), ["cursor/s off"]);

  fs.renameSync(box.path("old"), box.path("new"));
  const moved = { cwd: box.path("new") };
  assert.match(await box.ok("list"), /old is gone/);
  assert.equal((await box.json("enable cursor/s")).error.code, "moved");
  assert.equal(fs.existsSync(box.path("old")), false);
  await box.ok("copy cursor/s --to cursor:project", moved);
  await box.ok("remove cursor:project@old/s", moved);
  await box.ok("enable cursor/s", moved);
  assert.deepEqual(await listed(box, moved), ["cursor/live on", "cursor/s on"]);
  assert.equal(box.readJson("new/.cursor/mcp.json").mcpServers.s.env.API_KEY, "fake-7f3k2m9q");
});

test("an entry that the client wrote back can be switched off again, and neither is lost", async (t) => {
  const box = scratch(t);
  for (const command of ["first", "first", "second"]) {
    box.write(DESKTOP, { mcpServers: { s: { command } } });
    const { findings } = await box.json("list");
    assert.equal(findings.length, command === "second" ? 1 : 0);
    await box.ok("disable claude-desktop/s");
  }
  const servers = (await box.json("list")).servers.map(({ name, summary }) => `${name} ${summary}`);
  assert.deepEqual(servers, ["s-earlier first", "s second"]);
});
