// What someone else writes while the user is at work.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CODEX, DESKTOP, scratch } from "../support/scratch.mjs";

test("a dropped server comes back as it last was, with the note on restarting", async (t) => {
  const box = scratch(t);
  await box.ok("add s --client claude-desktop --env A=1 -- one 2");
  const input = box.read(DESKTOP).replace('"2"', '"3"');
  await box.ok("edit-file --client claude-desktop --from -", { input });
  const last = box.readJson(DESKTOP);
  box.write(DESKTOP, { mcpServers: {} });
  assert.match(await box.ok("bring-back 1"), /Claude Desktop/);
  assert.deepEqual(box.readJson(DESKTOP), last);
});

/** Edits Codex's file to `typed`, while something else makes it `outside`. */
function editBeside(box, typed, outside, ...flags) {
  const [mine, theirs] = [box.write("typed", typed), box.write("outside", outside)];
  const script = `#!/bin/sh\ncp '${mine}' "$1"; cp '${theirs}' '${box.path(CODEX)}'\n`;
  const env = { EDITOR: box.write("editor", script, 0o755) };
  return box.json(["edit-file", "--client", "codex", ...flags], { env });
}

test("the file editor keeps both its own edit and one that came meanwhile", async (t) => {
  const box = scratch(t);
  const opened = 'model = "m"\n\n[mcp_servers.a]\ncommand = "one"\n';
  box.write(CODEX, opened);
  await editBeside(box, opened.replace("one", "two"), `# theirs\n${opened}`);
  assert.equal(box.read(CODEX), `# theirs\n${opened.replace("one", "two")}`);

  box.write(CODEX, opened);
  const added = (name) => `\n[mcp_servers.${name}] # by ${name}\ncommand = "x"\n`;
  await editBeside(box, opened + added("me"), opened + added("them"));
  assert.equal(box.read(CODEX), opened + added("me") + added("them"));
});

test("where both change the same value, the editor's is written only when confirmed", async (t) => {
  const box = scratch(t);
  const config = (command) => `[mcp_servers.a]\ncommand = "${command}"\n`;
  box.write(CODEX, config("one"));
  assert.equal((await editBeside(box, config("mine"), config("theirs"))).error.code, "stale-edit");
  assert.equal(box.read(CODEX), config("theirs"));
  await editBeside(box, config("mine"), config("again"), "--force");
  assert.equal(box.read(CODEX), config("mine"));
});

test("a table that both have added is joined, and is not there twice", async (t) => {
  const box = scratch(t);
  const opened = '[mcp_servers.a]\ncommand = "one"\n';
  box.write(CODEX, opened);
  await editBeside(box, `${opened}env = { A = "1" }\n`, `${opened}env = { B = "2" }\n`);
  assert.equal(box.read(CODEX), `${opened}env = { A = "1", B = "2" }\n`);
});
