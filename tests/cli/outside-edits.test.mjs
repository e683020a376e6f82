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
