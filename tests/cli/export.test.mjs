import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { har } from "har-validator";
import { CLAUDE, DATA, eventually, MCPLUMB, scratch, TESTS } from "../support/scratch.mjs";
import { answerMcp, entry, odd, reply, serve, speakTo } from "../support/servers.mjs";

const SILENT = ["sh", "-c", "cat > /dev/null"];
const notification = (params) => `${JSON.stringify({ jsonrpc: "2.0", method: "note", params })}\n`;
const record = (box, name, input) => box.ok(["tap", "--name", name, "--", ...SILENT], { input });
const lines = (text) => text.trimEnd().split("\n");

async function validHar(box, filter = "") {
  await box.ok(["log", "--export", "out.har", "--", filter]);
  const file = box.readJson("project/out.har");
  await har(file).catch((error) => assert.fail(JSON.stringify(error.errors)));
  return file.log;
}

/** Calls a tool through the bridge. The server answers with a stream of these events, then the result. */
async function streamedCall(box, events) {
  const server = await serve(box, (request, response) => {
    if (!request.body.includes("tools/call")) return answerMcp(request, response);
    const all = [...events, { id: JSON.parse(request.body).id, result: { content: [] } }];
    const stream = all
      .map((event) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...event })}\n\n`)
      .join("");
    reply(response, 200, stream, { "content-type": "text/event-stream" });
  });
  const bridge = box.start([
    MCPLUMB,
    "tap",
    "--url",
    `${server.url}/mcp?format=a|b&mode[]=%&token=hunter2`,
  ]);
  const client = speakTo(bridge);
  await client.greet();
  await client.request("tools/call", { name: "hello", _meta: { progressToken: "t" } });
  bridge.stdin.end();
  await bridge.done;
}

test("an export says that a filter applied, and so does its file and its import", async (t) => {
  const box = scratch(t);
  await record(box, "one", notification("a") + notification("b"));
  const unfiltered = await box.ok("log --export all.jsonl");
  assert.match(unfiltered, /4 frames/);
  assert.doesNotMatch(unfiltered, /filter/);
  assert.match(
    await box.ok("log --export some.jsonl method:note"),
    /2 frames.*\n.*“method:note” applied.*: 2\./,
  );
  assert.deepEqual(JSON.parse(lines(box.read("project/some.jsonl"))[0]), {
    format: "mcplumb-traffic",
    version: 2,
    frames: 2,
    filter: "method:note",
    left_out: 2,
  });
  assert.match((await validHar(box, "method:note")).comment, /“method:note” applied/);
  assert.match(await box.ok("log --import some.jsonl"), /Imported 2 frames.\n.*“method:note”/s);
});

test("HAR holds every frame of a long exchange, with the head of its stream", async (t) => {
  const box = scratch(t);
  const progress = Array.from({ length: 300 }, (_, progress) => ({
    method: "notifications/progress",
    params: { progressToken: "t", progress },
  }));
  await streamedCall(box, [
    { method: "notifications/message", params: { level: "info", data: "hi" } },
    ...progress,
  ]);
  const check = async () => {
    const [{ request, response }] = (await validHar(box, "method:tools/call")).entries;
    assert.deepEqual(request.queryString, [
      { name: "format", value: "a|b" },
      { name: "mode[]", value: "%" },
      { name: "token", value: "••••••" },
    ]);
    assert.deepEqual([response.status, response.statusText], [200, "OK"]);
    assert.equal(response.content.mimeType, "text/event-stream");
    assert.equal(response.content.text.match(/^data: /gm).length, 301);
  };
  await check();
  // Format 1 kept the head on the notification alone.
  const forget = "UPDATE frames SET head = NULL WHERE method = 'notifications/progress'";
  assert.equal(await box.sql("traffic", `${forget}; SELECT changes()`), "300");
  await check();
});

test("HAR is valid for any name and any frame, oldest first", async (t) => {
  const box = scratch(t);
  await record(
    box,
    "odd 名/%",
    Buffer.concat([Buffer.from(notification("a")), Buffer.from([0xff, 0x0a])]),
  );
  await streamedCall(box, [{ id: "q", method: "ping" }]);
  const { entries } = await validHar(box);
  assert.equal(entries[1].request.url, "mcp:///odd%20%E5%90%8D%2F%25/note");
  assert.match(entries[2].comment, /not UTF-8/);
  const exchanges = entries.map(({ _exchange }) => _exchange);
  assert.deepEqual(
    exchanges,
    exchanges.toSorted((one, other) => one - other),
  );
});

test("HAR gives a cancellation an entry of its own", async (t) => {
  const box = scratch(t);
  const server = await serve(box, (request, response) => {
    if (!request.body.includes("tools/call")) answerMcp(request, response);
  });
  const proxy = box.start([MCPLUMB, "--json", "proxy", server.url]);
  const { url } = await eventually(() => JSON.parse(proxy.out()));
  const post = (message) =>
    fetch(url, { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
  post({ id: 1, method: "tools/call", params: { name: "slow" } }).catch(() => {});
  await eventually(() => server.seen.length === 1);
  await post({ method: "notifications/cancelled", params: { requestId: 1 } });
  await eventually(async () => (await box.frames("tool:slow")).length === 3);
  const { entries } = await validHar(box, "tool:slow");
  assert.deepEqual(
    entries.map(({ request, response }) => [
      JSON.parse(request.postData.text).method,
      response.status,
    ]),
    [
      ["tools/call", 0],
      ["notifications/cancelled", 202],
    ],
  );
});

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

async function counts(box) {
  const { tools } = await box.json("log --stats");
  return tools
    .map(({ server, tool, calls, errors }) => `${server} ${tool} ${calls} ${errors}`)
    .sort();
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

test("an export never replaces our own data", async (t) => {
  const box = scratch(t);
  await record(box, "one", notification("a"));
  fs.symlinkSync(box.path(`${DATA}/traffic.sqlite`), box.path("link"));
  for (const target of [`${DATA}/traffic.sqlite`, `${DATA}/new.jsonl`, "link"]) {
    assert.equal(
      (await box.json(["log", "--export", box.path(target)])).error.code,
      "in-data-folder",
    );
  }
  assert.equal((await box.frames()).length, 3);
});

test("an export replaces its file whole, and only its owner can read it", async (t) => {
  const box = scratch(t);
  await record(box, "one", notification("a"));
  const file = box.write("project/out.jsonl", "old", 0o644);

  await box.ok("log --export out.jsonl");
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  assert.equal(await box.ok("log --export -"), box.read("project/out.jsonl"));
  assert.deepEqual(fs.readdirSync(box.path("project")), ["out.jsonl"]);
});

test("an export takes no limit", async (t) => {
  const box = scratch(t);
  assert.equal((await box.run("log --export out.jsonl --limit 1")).status, 2);
});

test("namesakes stay apart in the log, its statistics, its filter and an import", async (t) => {
  const box = scratch(t);
  const folders = ["shop/api", "blog/api"].map((folder) => box.path(folder));
  for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
  const projects = Object.fromEntries(
    folders.map((folder) => [folder, { mcpServers: { db: entry(odd()) } }]),
  );
  box.write(CLAUDE, { projects });
  for (const folder of [...folders, folders[0]])
    await box.ok(["call", `claude-code:local@${folder}/db`, "echo"]);
  for (const colour of ["red", "blue"])
    await box.ok(["call", "echo", "--env", `COLOUR=${colour}`, "--", ...odd()]);

  const check = async () => {
    const { tools } = await box.json("log --stats");
    const entries = tools.filter(({ client }) => client).map(({ place, calls }) => [place, calls]);
    assert.deepEqual(entries, [
      ["shop/api", 2],
      ["blog/api", 1],
    ]);
    assert.equal(new Set(tools.map(({ server, place }) => `${server} ${place}`)).size, 4);
    const shown = lines(await box.ok(["log", `server-id:${tools[0].server_id} method:tools/call`]));
    assert.equal(shown.length, 4);
    for (const line of shown) assert.match(line, / claude-code\/db \(shop\/api\) /);
    assert.deepEqual(await box.frames(`server-id:${tools[0].server_id.slice(0, -1)}`), []);
  };
  await check();
  await box.ok("log --export all.jsonl");
  await box.ok("log --clear");
  await box.ok("log --import all.jsonl");
  await check();
});

for (const format of ["format-1", "format-2"]) {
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
    }) => [
      [time, client, server, identity],
      [direction, kind, method, raw, http],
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
