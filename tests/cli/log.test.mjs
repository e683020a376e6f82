import assert from "node:assert/strict";
import { test } from "node:test";
import { installSample } from "../support/samples.mjs";
import { CODEX, DATA, DESKTOP, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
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
    await t.test(filter || "no filter", async () => assert.deepEqual(await calls(filter), wanted));
  }

  await t.test("a negative number is text, and not a negation", async () => {
    assert.equal((await box.frames("-32601")).length, 6);
  });
  await t.test("a misspelled option is not taken for a filter", async () => {
    assert.equal((await box.run("log --folow")).status, 2);
  });
  await t.test("--limit bounds the lines", async () => {
    assert.equal((await box.ok("log --limit 2")).trim().split("\n").length, 2);
  });
  await t.test("--stats counts what the filter lets through", async () => {
    const { tools } = await box.json("log -client:cline --stats");
    assert.deepEqual(
      tools.map(({ tool, calls, errors }) => [tool, calls, errors]),
      [
        ["echo", 1, 0],
        ["fail", 1, 1],
      ],
    );
  });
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

test("the exports of a mixed log", async (t) => {
  const box = scratch(t);
  await someTraffic(box);
  await box.ok("tap -- cat", { input: Buffer.from([0xff, 0x0a]) });
  await box.ok("log --export out.jsonl");
  await box.ok("log --export out.har method:tools/call");
  const outline = async (filter) =>
    (await box.frames(filter)).map(({ time, server, kind, method, raw_base64 }) => [
      time,
      server,
      kind,
      method,
      raw_base64,
    ]);

  await t.test("are masked", () => {
    assert.deepEqual(box.holding("project", "api_key").sort(), ["out.har", "out.jsonl"]);
    assert.deepEqual(box.holding("project", "hunter2"), []);
  });
  await t.test("have each call's status in HAR", () => {
    const { entries } = box.readJson("project/out.har").log;
    assert.deepEqual(
      entries.map(({ response, _status }) => [response.status, _status]),
      [
        [200, "ok"],
        [0, "ok"],
        [0, "tool-error"],
      ],
    );
  });
  await t.test("import to the same exchanges", async () => {
    await box.ok("log --import out.jsonl");
    for (const status of ["", "status:ok", "status:error"]) {
      const imported = await outline(`via:import ${status}`);
      assert.notEqual(imported.length, 0, status);
      assert.deepEqual(imported, await outline(`!via:import ${status}`));
    }
  });
  await t.test("add nothing when a line is cut", async () => {
    const refused = await box.fails(
      `log --import ${box.write("cut.jsonl", `${box.read("project/out.jsonl")}{"half`)}`,
    );
    assert.match(refused.err, /Line \d+ is not a frame/);
    assert.equal((await outline("via:import")).length, (await outline("!via:import")).length);
  });
});

/** For a sample that names files by their full path. */
function moveToThisHome(box, file) {
  box.write(file, box.read(file).replaceAll("/tmp/sample", box.home));
}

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
    { name: "sample", base_url: "http://127.0.0.1:9/v1", model: "model-a", key_store: "file" },
  ]);
  await box.ok("profile use sample --client codex");
  assert.match(box.read(CODEX), /"fake-sample-key"/);
});

test("the saved calls of format-1 open", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  assert.equal((await box.json("saved list"))[0].name, "sample");
});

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
