// Reading the log.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { lines } from "../support/exports.mjs";
import { draftServer } from "../support/reload.mjs";
import { CLAUDE, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { entry, greeting, NODE, odd } from "../support/servers.mjs";
import { someTraffic } from "../support/traffic.mjs";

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
    assert.equal((await box.frames("-32601")).length, 4);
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

test("a refused discovery before a good handshake is no error, even in a process of its own", async (t) => {
  const box = scratch(t);
  const request = (method) => `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: {} })}\n`;
  const tap = (method) =>
    box.ok(["tap", "--", NODE, draftServer(box).file], { input: request(method) });
  await tap("server/discover");
  assert.equal((await box.frames("status:error")).length, 2);
  await tap("initialize");
  await box.ok(["show", "--", ...greeting()]);
  assert.deepEqual(await box.frames("status:error"), []);
  assert.equal((await box.frames("status:negotiation")).length, 4);
});
