// Importing an export into the log.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { lines, notification, record, validHar } from "../support/exports.mjs";
import { MCPLUMB, scratch } from "../support/scratch.mjs";

test("an import that does not fit is refused, and the log keeps all that it had", async (t) => {
  const box = scratch(t);
  await record(box, "large", notification("y ".repeat(500)).repeat(2000));
  await box.ok("log --export large.jsonl");
  await box.ok("log --clear");
  await box.ok("log --max-size 1");
  await record(box, "mine", notification("keep"));
  const before = await box.frames();
  assert.equal(before.length, 3);
  assert.equal((await box.json("log --import large.jsonl")).error.code, "log-full");
  assert.deepEqual(await box.frames(), before);
  await box.ok("log --max-size 16");
  assert.equal((await box.json("log --import large.jsonl")).imported, 2002);
});

test("an import refuses an empty file and an endless line", async (t) => {
  const box = scratch(t);
  const file = box.write("zeros", "");
  assert.match((await box.fails(["log", "--import", file])).err, /is empty/);
  fs.truncateSync(file, 3 * 2 ** 30);
  assert.match((await box.fails(["log", "--import", file])).err, /Line 1 is longer than 256 MiB/);
});

test("an import says which frames the log had already", async (t) => {
  const box = scratch(t);
  await record(box, "small", notification("a"));
  await box.ok("log --export small.jsonl");
  const piped = await box.output([
    "sh",
    "-c",
    `cat small.jsonl | "${MCPLUMB}" log --import /dev/stdin`,
  ]);
  assert.match(piped, /^Imported 3 frames.\n.*now lists twice: 3\./);
  assert.match(
    await box.ok("log --import small.jsonl"),
    /Imported 0 frames.\n.*imported before.*: 3/,
  );
});

test("an import counts the frames that were too large or missing", async (t) => {
  const box = scratch(t);
  await record(box, "large", notification("y ".repeat(200_000)));
  await box.ok("log --export large.jsonl");
  await box.ok("log --clear");
  await box.ok("log --max-size 1");
  box.write("project/cut.jsonl", lines(box.read("project/large.jsonl")).slice(0, -1).join("\n"));
  const { imported, oversized, missing } = await box.json("log --import cut.jsonl");
  assert.deepEqual({ imported, oversized, missing }, { imported: 1, oversized: 1, missing: 1 });
  assert.equal((await box.frames("status:gap")).length, 1);
});

async function counts(box) {
  const { tools } = await box.json("log --stats");
  return tools
    .map(({ server, tool, calls, errors }) => `${server} ${tool} ${calls} ${errors}`)
    .sort();
}

async function recordCall(box, server, params, result = {}) {
  const message = (members) => `${JSON.stringify({ jsonrpc: "2.0", id: 1, ...members })}\n`;
  const answer = [
    "sh",
    "-c",
    'head -n 1 > /dev/null; cat "$0"',
    box.write("answer", message({ result })),
  ];
  await box.ok(["tap", "--name", server, "--", ...answer], {
    input: message({ method: "tools/call", params }),
  });
}

/** Two logs of one call each. `some` and `all` are exports of the first, with and without a filter. */
async function twoLogs(t) {
  const [staging, prod] = [scratch(t), scratch(t)];
  await recordCall(staging, "staging", { name: "alpha" });
  await recordCall(prod, "prod", { name: "beta" });
  const [some, all] = [
    await staging.ok("log --export - tool:alpha"),
    await staging.ok("log --export -"),
  ];
  return { staging, prod, some, all };
}

test("joined exports give each server its own calls, once", async (t) => {
  const box = scratch(t);
  const { prod, some, all } = await twoLogs(t);
  const joined = some + (await prod.ok("log --export -")) + all;
  const { imported, repeated, filter } = await box.json([
    "log",
    "--import",
    box.write("joined", joined),
  ]);
  assert.deepEqual({ imported, repeated, filter }, { imported: 8, repeated: 2, filter: null });
  assert.deepEqual(await counts(box), ["prod beta 1 0", "staging alpha 1 0"]);
});

test("an export that overlaps an imported one adds only what is new", async (t) => {
  const { prod, some, all } = await twoLogs(t);
  await prod.ok(["log", "--import", prod.write("some", some)]);
  assert.match(
    await prod.ok(["log", "--import", prod.write("all", all)]),
    /Imported 2 frames.\n.*before.*: 2\./,
  );
  assert.equal((await prod.frames("tool:alpha")).length, 2);
});

test("a log that imports its own export counts each call once", async (t) => {
  const { staging, all } = await twoLogs(t);
  assert.match(
    await staging.ok(["log", "--import", staging.write("all", all)]),
    /now lists twice: 4\./,
  );
  assert.deepEqual(await counts(staging), ["staging alpha 1 0"]);
});

test("a call with a frame that was never stored says so, and is the same call after an import", async (t) => {
  const [box, other] = [scratch(t), scratch(t)];
  const large = { text: "y ".repeat(400_000) };
  await box.ok("log --max-size 2");
  await recordCall(box, "s", { name: "answer" }, large);
  await recordCall(box, "s", { name: "failure" }, { ...large, isError: true });
  await recordCall(box, "s", { name: "question", arguments: large });
  const { comment, entries } = await validHar(box, "tool:answer");
  assert.match(comment, /too large for the log.*: 1\./);
  assert.match(entries[0].comment, /was not stored/);
  await other.ok(["log", "--import", other.write("all", await box.ok("log --export -"))]);
  assert.deepEqual(await counts(other), ["s answer 1 0", "s failure 1 1", "s question 1 0"]);
  assert.equal((await other.frames("tool:question")).length, 2);
});
