// What each version stored, from tests/samples. The log's samples are in export.test.mjs.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { installSample } from "../support/samples.mjs";
import { scratch, TESTS } from "../support/scratch.mjs";
import { odd } from "../support/servers.mjs";

async function checkout(box) {
  box.write("project/greeting", `#!/bin/sh\nexec ${odd().join(" ")}\n`, 0o755);
  box.write("project/.mcp.json", { mcpServers: { db: { command: "./greeting" } } });
  await box.ok("accept claude-code/db");
}

for (const format of ["format-1", "format-2"]) {
  test(`a file of saved calls of ${format} runs, with its arguments as they were`, async (t) => {
    const box = scratch(t, { API_KEY: "fake-sample-key", NOT_A_VARIABLE: "filled in" });
    await checkout(box);
    const sample = fs.readFileSync(join(TESTS, "samples", format, "saved-calls.json"), "utf8");
    await box.ok([
      "saved",
      "run",
      "--file",
      box.write("calls.json", sample.replaceAll("/tmp/sample", "/no/such/home")),
    ]);
    const sent = (await box.frames("tool:echo")).map(({ raw }) => raw).join();
    assert.match(sent, /9007199254740995/);
    assert.match(sent, /\$\{NOT_A_VARIABLE\}/);
  });
}

test("the saved calls of format-2 open whole", async (t) => {
  const box = scratch(t);
  const sample = installSample(box, "format-2");
  assert.deepEqual(
    await box.json("saved list"),
    JSON.parse(fs.readFileSync(join(sample, "saved-calls.json"))),
  );
});

test("the History of format-2 opens whole", async (t) => {
  const box = scratch(t);
  installSample(box, "format-2");
  assert.equal((await box.json("history")).changes.length, 2);
  assert.equal((await box.json("undo 1 --dry-run")).summary, "Undo: Add resting to Cursor");
});

test("an entry that format-2 set aside goes back", async (t) => {
  const box = scratch(t);
  installSample(box, "format-2");
  await box.ok("enable cursor/resting");
  assert.deepEqual(box.readJson(".cursor/mcp.json").mcpServers, {
    resting: { command: "./greeting" },
  });
});

test("an entry that version 1 set aside under another home goes back into this one", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  await box.ok("enable claude-desktop/resting");
  const [{ name, file, enabled }] = (await box.json("list")).servers;
  assert.deepEqual([name, file.startsWith(box.home), enabled], ["resting", true, true]);
});
