// Exporting the log.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { lines, notification, record, validHar } from "../support/exports.mjs";
import { DATA, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { answerMcp, reply, serve, speakTo } from "../support/servers.mjs";
import { someTraffic } from "../support/traffic.mjs";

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
