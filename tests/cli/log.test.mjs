import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CODEX, DATA, DESKTOP, eventually, MCPLUMB, scratch, TESTS } from "../support/scratch.mjs";
import { odd, php } from "../support/servers.mjs";

async function someTraffic(box) {
  await box.ok(`add clock --client cline --url ${await php(box)}`);
  await box.ok(["add", "odd one", "--client", "claude-code", "--", ...odd("banner")]);
  await box.ok(["call", "cline/clock", "get_time"]);
  await box.ok([
    "call",
    "claude-code/odd one",
    "echo",
    "--args",
    '{"api_key":"hunter2","rate":"100%"}',
  ]);
  await box.fails(["call", "claude-code/odd one", "fail"]);
}

test("the filter language", async (t) => {
  const box = scratch(t);
  await someTraffic(box);
  const calls = async (filter) =>
    (await box.frames(`method:tools/call ${filter}`))
      .filter(({ kind }) => kind === "request")
      .map(({ raw }) => JSON.parse(raw).params.name);
  for (const [filter, wanted] of [
    ["", ["get_time", "echo", "fail"]],
    ["client:cline", ["get_time"]],
    ['server:"odd one" -tool:fail', ["echo"]],
    ["tool:get_*,fail", ["get_time", "fail"]],
    ["status:error", ["fail"]],
    ["!status:ok,tool-error", []],
    ["since:1h slower:0ms tool:", ["get_time", "echo", "fail"]],
    ["since:2999-01-01", []],
    ["slower:1h", []],
    // PHP sent this as \u65f6\u95f4.
    ["时间", ["get_time"]],
    ['"IT FAILED"', ["fail"]],
    ["%", ["echo"]],
    ["';--", []],
  ]) {
    assert.deepEqual(await calls(filter), wanted, filter);
  }
  assert.equal((await box.frames("-32601")).length, 6);
  assert.equal((await box.run("log --folow")).status, 2);
  assert.equal((await box.ok("log --limit 2")).trim().split("\n").length, 2);
  const { tools } = await box.json("log -client:cline --stats");
  assert.deepEqual(
    tools.map(({ tool, calls, errors }) => [tool, calls, errors]),
    [
      ["echo", 1, 0],
      ["fail", 1, 1],
    ],
  );
});

test("a search of a long log misses nothing, repeats nothing and keeps the order", async (t) => {
  const box = scratch(t);
  const lines = Array.from({ length: 24_000 }, (_, index) =>
    index % 20 ? "hay" : `needle ${index}`,
  );
  await box.ok(["tap", "--", "sh", "-c", "cat > /dev/null"], { input: `${lines.join("\n")}\n` });
  for (const word of ["needle", "needle 1"]) {
    await box.ok(["log", `"${word}"`, "--export", "out.har"]);
    assert.deepEqual(
      box.readJson("project/out.har").log.entries.map(({ request }) => request.postData.text),
      lines.filter((line) => line.includes(word)),
    );
  }
});

test("--follow prints frames as they come, also after a clear", async (t) => {
  const box = scratch(t);
  const following = box.start([MCPLUMB, "log", "--follow", "status:junk"]);
  for (const word of ["first", "second"]) {
    await box.ok("tap -- cat", { input: `${word}\n` });
    await eventually(() => following.out().includes(word));
    await box.ok("log --clear");
  }
});

test("exports are masked, and ours imports to the same exchanges", async (t) => {
  const box = scratch(t);
  await someTraffic(box);
  await box.ok("tap -- cat", { input: Buffer.from([0xff, 0x0a]) });
  await box.ok("log --export out.jsonl");
  await box.ok("log --export out.har method:tools/call");
  assert.deepEqual(box.holding("project", "api_key").sort(), ["out.har", "out.jsonl"]);
  assert.deepEqual(box.holding("project", "hunter2"), []);
  const { entries } = box.readJson("project/out.har").log;
  assert.deepEqual(
    entries.map(({ response, _status }) => [response.status, _status]),
    [
      [200, "ok"],
      [0, "ok"],
      [0, "tool-error"],
    ],
  );

  await box.ok("log --import out.jsonl");
  const outline = async (filter) =>
    (await box.frames(filter)).map(({ time, server, kind, method, raw_base64 }) => [
      time,
      server,
      kind,
      method,
      raw_base64,
    ]);
  for (const status of ["", "status:ok", "status:error"]) {
    const imported = await outline(`via:import ${status}`);
    assert.notEqual(imported.length, 0, status);
    assert.deepEqual(imported, await outline(`!via:import ${status}`));
  }
  const refused = await box.fails(
    `log --import ${box.write("cut.jsonl", `${box.read("project/out.jsonl")}{"half`)}`,
  );
  assert.match(refused.err, /Line \d+ is not a frame/);
  assert.equal((await outline("via:import")).length, (await outline("!via:import")).length);
});

test("the samples of format 1 open, whole", async (t) => {
  const box = scratch(t);
  fs.cpSync(join(TESTS, "samples/format-1"), box.path(DATA), { recursive: true });
  assert.equal((await box.json("history")).changes.at(-1).summary, "Add 问候 to Cline");
  assert.deepEqual((await box.json("profile list")).profiles, [
    { name: "sample", base_url: "http://127.0.0.1:9/v1", model: "model-a", key_store: "file" },
  ]);
  await box.ok("profile use sample --client codex");
  assert.match(box.read(CODEX), /"fake-sample-key"/);
  assert.equal((await box.json("saved list"))[0].name, "sample");
  // The journal's records are read as well: this one's file is not there, so it has nothing to take back.
  assert.equal((await box.json("undo 1 --dry-run")).summary, "Undo: Add 问候 to Cline");
  // These two name files by their full path.
  for (const file of [`${DATA}/set-aside.json`, `${DATA}/switches.json`])
    box.write(file, box.read(file).replaceAll("/tmp/sample", box.home));
  await box.ok("enable claude-desktop/resting");
  assert.deepEqual(box.readJson(DESKTOP).mcpServers, { resting: { command: "./greeting" } });
  const settings = ".claude/settings.json";
  box.write(settings, { env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" } });
  await box.ok("profile reset --client claude-code");
  assert.deepEqual(box.readJson(settings), {});
  await box.ok(`log --import ${box.path(`${DATA}/export.jsonl`)}`);
  assert.deepEqual(
    (await box.frames("status:ok 小明")).map(({ via, kind }) => `${via} ${kind}`),
    ["tap request", "tap response", "import request", "import response"],
  );
});

test("a newer or damaged database is never overwritten, and an old tap beside a newer app does no harm", async (t) => {
  const box = scratch(t);
  await box.ok("add s --client codex -- x");
  const tap = box.start([MCPLUMB, "tap", "--", "cat"]);
  tap.stdin.write("before\n");
  await eventually(async () => (await box.frames("before")).length === 2);

  for (const name of ["traffic", "user"]) await box.sql(name, "PRAGMA user_version = 99");
  tap.stdin.end("after\n");
  const ended = await tap.done;
  assert.deepEqual(
    [ended.out, await box.sql("traffic", "SELECT count(*) FROM frames")],
    ["before\nafter\n", "3"],
  );
  assert.match(ended.err, /newer mcplumb/);
  for (const args of ["log", "history", "remove codex/s"])
    assert.equal((await box.json(args)).error.code, "newer-format", args);

  box.write(`${DATA}/user.sqlite`, "damaged ".repeat(1000));
  assert.equal((await box.json("remove codex/s")).error.code, "database-damaged");
  assert.deepEqual(
    [(await box.json("list")).servers.length, box.read(`${DATA}/user.sqlite`)],
    [1, "damaged ".repeat(1000)],
  );
});
