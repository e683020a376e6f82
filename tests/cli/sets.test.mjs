import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CLINE, CODEX, CURSOR, scratch } from "../support/scratch.mjs";
import { toml } from "../support/servers.mjs";

const mcpServers = { a: { command: "one" }, b: { command: "two" }, c: { command: "three" } };

async function on(box, ...more) {
  const { servers } = await box.json(["list", ...more], { cwd: box.home });
  return servers.filter(({ enabled }) => enabled).map(({ client, name }) => `${client}/${name}`);
}

test("a set switches its servers on and the others off, as one change", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers: { ...mcpServers, b: { command: "two", disabled: true } } });
  box.write(CURSOR, { mcpServers });
  const before = [box.read(CLINE), box.read(CURSOR)];
  await box.ok("set save lean cline/a b");
  await box.ok("set use lean --client cline,cursor");
  assert.deepEqual((await on(box)).sort(), ["cline/a", "cline/b", "cursor/a", "cursor/b"]);
  assert.deepEqual((await box.json("set list")).sets, [
    { name: "lean", servers: ["a", "b"], in_use_in: ["cline", "cursor"] },
  ]);
  assert.match(await box.ok("set use lean --client cline"), /Nothing needs to change/);
  await box.ok("undo");
  assert.deepEqual([box.read(CLINE), box.read(CURSOR)], before);
});

test("a set is saved from what is on, and saving and removing can be undone", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers: { ...mcpServers, b: { command: "two", disabled: true } } });
  const sets = async () => (await box.json("set list")).sets.map(({ servers }) => servers);
  assert.match(await box.ok("set save 日常 --dry-run"), /\+set 日常\n\+ {2}a\n\+ {2}c/);
  assert.deepEqual(await sets(), []);
  await box.ok("set save 日常");
  await box.ok("set save 日常 b");
  assert.match((await box.fails("undo 1")).err, /changed again afterwards/);
  await box.ok("set remove 日常");
  await box.ok("undo");
  await box.ok("undo");
  assert.deepEqual(await sets(), [["a", "c"]]);
  assert.equal((await box.json("set use other --client cline")).error.code, "no-such-set");
  assert.equal((await box.json("set save other typo")).error.code, "no-such-server");
});

test("a set for a project changes no other, and names what it cannot switch", async (t) => {
  const box = scratch(t);
  fs.mkdirSync(box.path("other"));
  box.write(CLAUDE, { mcpServers });
  box.write(CLINE, { mcpServers });
  const trust = `[projects."${box.path("project")}"]\ntrust_level = "trusted"\n`;
  box.write(CODEX, toml("a", ["one"], "enabled = false\n") + toml("b", ["two"]) + trust);
  const elsewhere = await on(box, "--project", box.path("other"));
  await box.ok("set save lean a c");
  const said = await box.ok("set use lean --project .");
  assert.match(said, /Not switched: cline\/b\. Cline has no setting/);
  assert.match(said, /Codex lacks these servers of the set: c\./);
  const here = await on(box, "--project", box.path("project"));
  assert.deepEqual(here.filter((id) => !id.startsWith("cline")).sort(), [
    "claude-code/a",
    "claude-code/c",
    "codex/a",
  ]);
  assert.deepEqual(await on(box, "--project", box.path("other")), elsewhere);
  assert.equal((await box.json("set use lean --project . --client cline")).error.code, "no-switch");
});

test("a set for a client leaves the switches of the current project alone", async (t) => {
  const box = scratch(t);
  const projects = { [box.path("project")]: { disabledMcpServers: ["a", "b"] } };
  box.write(CLAUDE, { mcpServers, projects });
  await box.ok("set save lean a");
  await box.ok("set use lean --client claude-code");
  assert.deepEqual(box.readJson(CLAUDE), { mcpServers: { a: mcpServers.a }, projects });
});

test("a set follows a new name, and is never saved empty", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers });
  await box.json("set save work a b");
  await box.json("rename cline/a z");
  assert.deepEqual((await box.json("set list")).sets[0].servers, ["b", "z"]);
  await box.json("undo");
  assert.deepEqual((await box.json("set list")).sets[0].servers, ["a", "b"]);
  await box.json("disable cline/a cline/b cline/c");
  assert.match((await box.fails("set save none")).err, /would be empty/);
});
