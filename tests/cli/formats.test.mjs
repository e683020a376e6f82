// What each version stored, from tests/samples, and data that is newer or damaged.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { lines } from "../support/exports.mjs";
import { installSample } from "../support/samples.mjs";
import { CODEX, DATA, DESKTOP, eventually, MCPLUMB, scratch, TESTS } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";

const TOKEN = "fake-7f3k2m9q1x";
/** Of an entry that only History still has. */
const OLD = "fake-8h4w6c2v0z";

test("the History of format-1 opens whole", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  assert.equal((await box.json("history")).changes.at(-1).summary, "Add 问候 to Cline");
  // The journal's records are read as well: this one's file is not there, so it has nothing to take back.
  assert.equal((await box.json("undo 1 --dry-run")).summary, "Undo: Add 问候 to Cline");
});

test("a profile of format-1 still has its key", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  assert.deepEqual((await box.json("profile list")).profiles, [
    {
      name: "sample",
      base_url: "http://127.0.0.1:9/v1",
      model: "model-a",
      key_store: "file",
      extras: [],
    },
  ]);
  await box.ok("profile use sample --client codex");
  assert.match(box.read(CODEX), /"fake-sample-key"/);
});

test("the saved calls of format-1 open", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  assert.equal((await box.json("saved list")).calls[0].name, "sample");
});

/** For a sample that names files by their full path. */
function moveToThisHome(box, file) {
  box.write(file, box.read(file).replaceAll("/tmp/sample", box.home));
}

test("an entry that format-1 set aside goes back", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  moveToThisHome(box, `${DATA}/set-aside.json`);
  await box.ok("enable claude-desktop/resting");
  assert.deepEqual(box.readJson(DESKTOP).mcpServers, { resting: { command: "./greeting" } });
});

test("a model switch of format-1 is reset", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  moveToThisHome(box, `${DATA}/switches.json`);
  const settings = ".claude/settings.json";
  box.write(settings, { env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" } });
  await box.ok("profile reset --client claude-code");
  assert.deepEqual(box.readJson(settings), {});
});

test("the log and the export of format-1 are searched", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  await box.ok(`log --import ${box.path(`${DATA}/export.jsonl`)}`);
  assert.deepEqual(
    (await box.frames("status:ok 小明")).map(({ via, kind }) => `${via} ${kind}`),
    ["tap request", "tap response", "import request", "import response"],
  );
});

test("an entry that version 1 set aside under another home goes back into this one", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  await box.ok("enable claude-desktop/resting");
  const [{ name, file, enabled }] = (await box.json("list")).servers;
  assert.deepEqual([name, file.startsWith(box.home), enabled], ["resting", true, true]);
});

test("what version 1 kept in the clear is sealed, and still works", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  const server = { transport: "stdio", ...entry(odd()), env: [{ name: "API_KEY", value: TOKEN }] };
  const operation = { kind: "tool", name: "echo", arguments: "{}" };
  const call = { name: "typed", target: { kind: "direct", server }, operation, expected: null };
  await box.sql(
    "user",
    `INSERT INTO settings VALUES ('direct/odd', '${JSON.stringify(server)}');
     INSERT INTO saved_calls VALUES ('typed', '${JSON.stringify(call)}');
     UPDATE changes SET record = replace(record, '"command":"./greeting"', '"url":"http://h","headers":{"X-Own":"${OLD}"}'),
       diffs = replace(diffs, './greeting', '${OLD}')`,
  );
  const holders = () => [TOKEN, OLD].flatMap((secret) => box.holding(DATA, secret));
  assert.deepEqual(holders(), ["user.sqlite", "user.sqlite"]);
  assert.equal((await box.json("history")).changes.length, 4);
  assert.deepEqual(holders(), []);
  assert.equal(await box.sql("user", "SELECT count(*) FROM typed_in_servers"), "1");
  await box.ok("saved run typed");
  await box.ok("undo 1 --dry-run");
});

async function checkout(box) {
  box.write("project/greeting", `#!/bin/sh\nexec ${odd().join(" ")}\n`, 0o755);
  box.write("project/.mcp.json", { mcpServers: { db: { command: "./greeting" } } });
  await box.ok("accept claude-code/db");
}

for (const format of ["format-1", "format-2", "format-3"]) {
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
  installSample(box, "format-2");
  assert.equal(
    await box.ok("saved list --json"),
    fs.readFileSync(join(TESTS, "samples/format-3/saved-calls.json"), "utf8"),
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

for (const format of ["format-1", "format-2", "format-3", "format-4"]) {
  test(`the log and the export of ${format} open whole`, async (t) => {
    const box = scratch(t);
    const sample = (name) => join(TESTS, "samples", format, name);
    box.write(`${DATA}/traffic.sqlite`, fs.readFileSync(sample("traffic.sqlite")));
    const essence = ({
      time,
      client,
      server,
      identity = null,
      direction,
      kind,
      method,
      raw,
      http,
      by_mcplumb,
    }) => [
      [time, client, server, identity],
      [direction, kind, method, raw, http, by_mcplumb],
    ];
    const [, ...written] = lines(fs.readFileSync(sample("export.jsonl"), "utf8")).map((line) =>
      JSON.parse(line),
    );
    assert.notEqual(written.length, 0);
    assert.deepEqual((await box.frames()).map(essence), written.map(essence));
    await box.ok(["log", "--import", sample("export.jsonl")]);
    assert.deepEqual((await box.frames("via:import")).map(essence), written.map(essence));
  });
}

test("an old tap beside a newer app goes on forwarding, and stops storing", async (t) => {
  const box = scratch(t);
  const tap = box.start([MCPLUMB, "tap", "--", "cat"]);
  tap.stdin.write("before\n");
  await eventually(async () => (await box.frames("before")).length === 2);

  await box.sql("traffic", "PRAGMA user_version = 99");
  tap.stdin.end("after\n");
  const ended = await tap.done;
  assert.deepEqual(
    [ended.out, await box.sql("traffic", "SELECT count(*) FROM frames")],
    ["before\nafter\n", "3"],
  );
  assert.match(ended.err, /newer mcplumb/);
});

test("a newer database is refused", async (t) => {
  const box = scratch(t);
  await box.ok("add s --client codex -- x");
  await box.ok("log");
  for (const name of ["traffic", "user"]) await box.sql(name, "PRAGMA user_version = 99");
  for (const args of ["log", "history", "remove codex/s"])
    assert.equal((await box.json(args)).error.code, "newer-format", args);
});

test("a damaged database is named, and never overwritten", async (t) => {
  const box = scratch(t);
  await box.ok("add s --client codex -- x");
  box.write(`${DATA}/user.sqlite`, "damaged ".repeat(1000));
  assert.equal((await box.json("remove codex/s")).error.code, "database-damaged");
  assert.deepEqual(
    [(await box.json("list")).servers.length, box.read(`${DATA}/user.sqlite`)],
    [1, "damaged ".repeat(1000)],
  );
});

test("our JSON files are neither read nor written when a newer mcplumb made them", async (t) => {
  const box = scratch(t);
  box.write(CODEX, "model = 'mine'\n");
  box.write(".cursor/mcp.json", { mcpServers: { a: { command: "x" }, b: { command: "x" } } });
  await box.ok("profile add p --base-url http://127.0.0.1:1 --model m");
  await box.ok("profile use p --client codex");
  await box.ok("disable cursor/a");
  const ours = [`${DATA}/switches.json`, `${DATA}/set-aside.json`];
  for (const file of ours) box.write(file, { ...box.readJson(file), version: 2 });
  const files = () => [...ours, CODEX, ".cursor/mcp.json"].map(box.read);
  const before = files();
  for (const args of [
    "profile reset --client codex",
    "profile use p --client codex",
    "disable cursor/b",
  ])
    assert.equal((await box.json(args)).error.code, "newer-format");
  assert.equal((await box.json("list")).findings[0].code, "newer-format");
  assert.deepEqual(files(), before);
});

test("a snapshot of format-1 is compared", async (t) => {
  const file = join(TESTS, "samples/format-1/snapshot.json");
  assert.deepEqual(
    (await scratch(t).json(["show", "--snapshot", file, "--", ...odd()])).changes,
    [],
  );
});
