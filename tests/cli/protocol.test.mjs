// Real servers of every revision and transport.
import assert from "node:assert/strict";
import { test } from "node:test";
import { GREET, probe } from "../support/probe.mjs";
import { DATA, scratch } from "../support/scratch.mjs";
import {
  answerMcp,
  everythingOver,
  greeting,
  odd,
  official,
  python,
  reply,
  serve,
} from "../support/servers.mjs";

for (const [pin, revision] of [
  ["mcp-1.6", "2024-11-05"],
  ["mcp-1.9", "2025-03-26"],
  ["mcp-1.12", "2025-06-18"],
  ["mcp-1", "2025-11-25"],
]) {
  test(`the greeting server on ${pin} speaks ${revision}`, async (t) => {
    const box = scratch(t);
    assert.equal((await probe(box, ["--", ...greeting(pin)])).protocol, revision);
    assert.equal(await box.ok(["call", ...GREET, "--", ...greeting(pin)]), "你好，小明\n");
  });
}

test("a dual-era server is met in the modern era, or in the one that is forced", async (t) => {
  const box = scratch(t);
  const time = ["--", ...python("mcp-2", "-m", "mcp_server_time", "--local-timezone", "UTC")];
  assert.match(
    await box.ok(["call", "get_current_time", "--args", '{"timezone":"UTC"}', ...time]),
    /datetime/,
  );
  // A slow start makes both openings wait in its input, so only what follows the first answer is certain.
  const frames = await box.frames();
  const answered = frames.findIndex(({ kind }) => kind === "response");
  assert.equal(frames[answered].method, "server/discover");
  const sentLater = frames.slice(answered).filter(({ direction }) => direction === "to-server");
  assert.deepEqual(
    sentLater.map(({ method }) => method),
    ["tools/list", "tools/call"],
  );
  assert.equal((await probe(box, time)).protocol, "2026-07-28");
  assert.equal((await probe(box, ["--protocol", "2025-03-26", ...time])).protocol, "2025-03-26");
});

test("the era is found after an error, after silence and after an exit", async (t) => {
  for (const [fault, starts] of [
    ["none", 1],
    ["ignores-unknown", 1],
    ["exits-on-unknown", 2],
  ]) {
    const box = scratch(t);
    assert.equal((await probe(box, ["--", ...odd(fault)])).protocol, "2025-06-18");
    assert.equal((await box.frames()).filter(({ kind }) => kind === "start").length, starts, fault);
  }
});

for (const transport of ["streamableHttp", "sse"]) {
  test(`server-everything over ${transport}`, async (t) => {
    const box = scratch(t);
    const url = await everythingOver(box, transport);

    await t.test("is found when it is in no file, whatever transport is named", async () => {
      assert.equal(
        (await probe(box, ["--url", url, "--transport", "http"])).transport,
        transport === "sse" ? "sse" : "http",
      );
    });

    await t.test("runs a tool, with its progress in the log", async () => {
      assert.match(
        await box.ok([
          "call",
          "--url",
          url,
          "trigger-long-running-operation",
          "--args",
          '{"duration":0.2,"steps":2}',
        ]),
        /completed/,
      );
      assert.equal(
        (await box.frames("tool:trigger-long*")).filter(
          ({ method }) => method === "notifications/progress",
        ).length,
        2,
      );
    });

    await t.test("gives a resource", async () => {
      const { resources } = await box.json(["show", "--url", url]);
      assert.match(await box.ok(["read", "--url", url, resources[0].uri]), /Everything/);
    });

    await t.test("gives a prompt", async () => {
      assert.match(
        await box.ok(["prompt", "--url", url, "args-prompt", "--args", '{"city":"杭州"}']),
        /杭州/,
      );
    });
  });
}

test("a task of the modern era is followed to its result", async (t) => {
  const box = scratch(t);
  assert.equal(await box.ok(["call", "echo", "--", ...odd("modern")]), "task t1 is done\n");
});

test("a task of the legacy era is followed to its result", async (t) => {
  const box = scratch(t);
  assert.match(
    await box.ok([
      "call",
      "simulate-research-query",
      "--args",
      '{"topic":"pipes"}',
      "--",
      ...official("everything", "stdio"),
    ]),
    /Research Report: pipes/,
  );
});

test("numbers and key order arrive as they were typed", async (t) => {
  const box = scratch(t);
  const typed = '{"z":9007199254740995,"a":1.50,"n":null}';
  assert.ok(
    (await box.ok(["call", "echo", "--args", "-", "--", ...odd()], { input: typed })).includes(
      typed,
    ),
  );
});

test("credentials follow a redirect only within their origin, and are never stored", async (t) => {
  const box = scratch(t);
  const elsewhere = await serve(box, answerMcp);
  const server = await serve(box, (request, response) => {
    const location = { "/away": `${elsewhere.url}/mcp`, "/near": "/mcp" }[
      request.url.split("?")[0]
    ];
    return location ? reply(response, 307, "", { location }) : answerMcp(request, response);
  });
  const at = (path) =>
    probe(box, [
      "--url",
      `${server.url}${path}?api_key=hunter3`,
      "--header",
      "X-Odd-Name: hunter2",
    ]);
  assert.equal((await at("/near")).ok, true);
  assert.equal((await at("/away")).findings[0].code, "http-redirect");
  assert.deepEqual(
    [elsewhere.seen, server.seen[1].headers["x-odd-name"], box.holding(DATA, "hunter")],
    [[], "hunter2", []],
  );
});

test("a modern server's refusal of the headers is tried again with the new definition, and hidden by no fallback", async (t) => {
  const box = scratch(t);
  let [lists, refusesAll] = [0, false];
  const { url, seen } = await serve(box, (request, response) => {
    const { id, method } = JSON.parse(request.body);
    const answer = (status, part) => reply(response, status, { jsonrpc: "2.0", id, ...part });
    if (refusesAll || (method === "tools/call" && !request.headers["mcp-param-zone"]))
      return answer(400, { error: { code: -32020, message: "Header mismatch" } });
    const zone = {
      type: "string",
      ...(method === "tools/list" && lists++ && { "x-mcp-header": "Zone" }),
    };
    const tools = [{ name: "t", inputSchema: { type: "object", properties: { zone } } }];
    answer(200, {
      result: {
        supportedVersions: ["2026-07-28"],
        capabilities: { tools: {} },
        tools,
        content: [],
      },
    });
  });
  const methods = () => seen.splice(0).map(({ body }) => JSON.parse(body).method);
  await box.ok(`call --url ${url} t zone=eu`);
  assert.deepEqual(methods().slice(1), ["tools/list", "tools/call", "tools/list", "tools/call"]);
  refusesAll = true;
  assert.match((await box.fails(`show --url ${url}`)).err, /Header mismatch/);
  assert.deepEqual(methods(), ["server/discover"]);
});

test("a server that refuses the modern revision, which was asked for, is not tried over legacy SSE", async (t) => {
  const box = scratch(t);
  const { url, seen } = await serve(box, (request, response) => {
    if (request.method === "GET")
      return response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    const error = { code: -32000, message: "Bad Request: Unsupported protocol version" };
    response.writeHead(400, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error }));
  });
  const { out, err } = await box.fails(["call", "echo", "--url", url, "--protocol", "2026-07-28"]);
  assert.match(out + err, /Unsupported protocol version/);
  assert.deepEqual(
    seen.map(({ method }) => method),
    ["POST"],
  );
});
