import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, CODEX, scratch } from "../support/scratch.mjs";
import { entry, official, toml } from "../support/servers.mjs";

const memory = () => official("memory");
const offInCodex = (box) => JSON.parse(box.read(CODEX).match(/disabled_tools = (.*)/)?.[1] ?? "[]");

test("tools are switched by several patterns in several servers, as one change", async (t) => {
  const box = scratch(t);
  box.write(CODEX, toml("m", memory()));
  box.write(CLAUDE, { mcpServers: { m: entry(memory()) } });
  const before = [box.read(CODEX), box.read(CLAUDE)];
  const said = await box.ok("disable codex/m claude-code/m --tool delete_* --tool open_node?");
  assert.match(said, /Switch off 8 tools/);
  const off = ["delete_entities", "delete_observations", "delete_relations", "open_nodes"];
  assert.deepEqual(offInCodex(box), off);
  const { tools } = await box.json("tools");
  const offInClaude = tools.filter(({ client, enabled }) => client === "claude-code" && !enabled);
  assert.deepEqual(offInClaude.map(({ tool }) => tool).sort(), off);
  await box.ok("enable codex/m claude-code/m --tool *");
  assert.deepEqual([offInCodex(box), box.read(CLAUDE)], [[], before[1]]);
});

test("one name that matches nothing refuses all, and the nearest is named", async (t) => {
  const box = scratch(t);
  box.write(CODEX, toml("m", memory()));
  for (const typo of ["read_grpah", "read_grp*"]) {
    const { error } = await box.json(`disable codex/m --tool delete_* --tool ${typo}`);
    assert.equal(error.code, "no-such-tool");
    assert.match(error.fix, /are: read_graph,/);
  }
  assert.deepEqual(offInCodex(box), []);
});

test("a server that cannot list its tools takes a whole name, with a note, and no pattern", async (t) => {
  const box = scratch(t);
  box.write(CODEX, toml("m", ["no-such-program"]));
  assert.match(await box.ok("disable codex/m --tool a"), /the name a was not checked/);
  assert.equal((await box.json("disable codex/m --tool b*")).error.code, "no-such-tool");
  assert.deepEqual(offInCodex(box), ["a"]);
});
