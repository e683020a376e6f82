// The bridge renews a lost session, and never sends a call twice.
import assert from "node:assert/strict";
import { test } from "node:test";
import { call, greeted, outage, textOf } from "../support/bridge.mjs";
import { eventually, scratch } from "../support/scratch.mjs";
import { reply, restartableEverything, serve } from "../support/servers.mjs";
import {
  answerTo,
  GREETING,
  legacyServer,
  openStream,
  rpcError,
  sendEvent,
  sessionServer,
} from "../support/sessions.mjs";

for (const [name, refuse] of [
  ["a bare 404", (response) => reply(response, 404, "")],
  ["a 404 with the request's id", (response, { id }) => reply(response, 404, rpcError(id, "Gone"))],
  [
    "a 400",
    (response) => reply(response, 400, rpcError(null, "Bad Request: No valid session ID provided")),
  ],
  [
    "a 400 with the request's id",
    (response, { id }) => reply(response, 400, rpcError(id, "Server not initialized")),
  ],
  ["a 400 in plain text", (response) => reply(response, 400, "Invalid session ID")],
  [
    "a 404 that differs each time",
    (response) => reply(response, 404, { at: performance.now(), detail: "Not found" }),
  ],
]) {
  test(`after ${name}, all waiting calls share one new session and run once`, async (t) => {
    const box = scratch(t);
    const server = await sessionServer(box, { refuse });
    const client = await greeted(box, server.url);
    server.sessions.clear();
    const answers = await Promise.all(Array.from({ length: 10 }, () => call(client)));
    assert.deepEqual(answers.map(textOf), Array(10).fill(GREETING));
    assert.deepEqual([server.opened, server.calls.length, client.messages().length], [2, 10, 12]);
  });
}

test("a renewal that fails is tried again by the next call", async (t) => {
  const box = scratch(t);
  const down = outage("initialize");
  const server = await sessionServer(box, down);
  const client = await greeted(box, server.url);
  await eventually(() => server.streams.length === 1);
  server.sessions.clear();
  down.times = 1;
  assert.match(textOf(await call(client)), /HTTP 503/);
  assert.equal(textOf(await call(client)), GREETING);
  await eventually(() => server.streams.length === 2);
});

test("a short failure is ridden out while connecting, but a call is not repeated", async (t) => {
  for (const method of ["initialize", "notifications/initialized", "tools/list", "tools/call"]) {
    const box = scratch(t);
    const down = outage(method);
    down.times = 1;
    const server = await sessionServer(box, down);
    const client = await greeted(box, server.url);
    assert.ok((await client.request("tools/list")).result, method);
    assert.match(textOf(await call(client)), method === "tools/call" ? /HTTP 503/ : /hello/);
    assert.deepEqual([server.calls.length, down.times], [1, 0]);
  }
});

test("a call that the server has read is never sent again, however it fails", async (t) => {
  const box = scratch(t);
  const failures = {
    400: (response, id) => reply(response, 400, rpcError(id, "No valid session in the browser")),
    404: (response, id) => reply(response, 404, rpcError(id, "No such page")),
    plain: (response) => reply(response, 400, "The browser's session crashed"),
    "bare 404": (response) => reply(response, 404, ""),
    detail: (response) => reply(response, 404, { detail: "Invoice 7 not found" }),
    "no valid session": (response) => reply(response, 400, "No valid session in the browser"),
    reset: (response) => response.destroy(),
    "lost while running"(response) {
      server.sessions.clear();
      openStream(response).end("id: 1\nretry: 1\ndata:\n\n");
    },
  };
  const server = await sessionServer(box, {
    intercept({ id, method, params }, response) {
      if (method === "tools/call") failures[params.name](response, id);
      return method === "tools/call";
    },
  });
  const client = await greeted(box, server.url);
  for (const name of Object.keys(failures)) assert.ok((await call(client, name)).error, name);
  assert.deepEqual([server.calls, server.opened], [Object.keys(failures), 1]);
});

test("a call that fails as its session ends is not repeated, and the next one has a new session", async (t) => {
  const box = scratch(t);
  const server = await sessionServer(box, {
    intercept({ params }, response) {
      if (params?.name !== "erase") return false;
      server.sessions.clear();
      reply(response, 404, { detail: "Invoice 7 not found" });
      return true;
    },
  });
  const client = await greeted(box, server.url);
  assert.match(textOf(await call(client, "erase")), /HTTP 404/);
  assert.equal(textOf(await call(client)), GREETING);
  assert.deepEqual([server.calls, server.opened], [["erase", "hello"], 2]);
});

test("a call that a legacy server runs and then refuses is not sent again", async (t) => {
  const box = scratch(t);
  const [streams, calls] = [[], []];
  const { url } = await serve(box, (request, response) => {
    if (request.method === "GET") {
      streams.push(openStream(response));
      return response.write("event: endpoint\ndata: /message\n\n");
    }
    const message = JSON.parse(request.body);
    if (message.method === "tools/call") {
      calls.push(message.params.name);
      return reply(response, Number(message.params.name), "database session rolled back");
    }
    reply(response, 202, "");
    if (message.id) sendEvent(streams.at(-1), { ...answerTo(message), id: String(message.id) });
  });
  const client = await greeted(box, url, ["--transport", "sse"]);
  for (const status of ["400", "404"])
    assert.match(textOf(await call(client, status)), new RegExp(`HTTP ${status}`));
  await client.request("ping");
  assert.deepEqual([calls, streams.length, client.messages().length], [["400", "404"], 1, 5]);
});

for (const transport of ["http", "sse"]) {
  test(`a new session over ${transport} gets the log level and the subscriptions again`, async (t) => {
    const box = scratch(t);
    const heard = [];
    function intercept({ method, params }) {
      if (/^(logging|resources)/.test(method))
        heard.push(`${method} ${params.level ?? params.uri}`);
    }
    const server = await (transport === "sse"
      ? legacyServer(box, intercept)
      : sessionServer(box, { intercept }));
    const client = await greeted(box, server.url, ["--transport", transport]);
    for (const level of ["info", "debug"]) await client.request("logging/setLevel", { level });
    for (const uri of ["a:", "b:"]) await client.request("resources/subscribe", { uri });
    await client.request("resources/unsubscribe", { uri: "a:" });
    if (transport === "sse") server.streams[0].isForgotten = true;
    else server.sessions.clear();
    assert.equal(textOf(await call(client)), GREETING);
    assert.deepEqual(heard.slice(5), ["logging/setLevel debug", "resources/subscribe b:"]);
    assert.equal(client.messages().length, 8);
  });
}

for (const transport of ["streamableHttp", "sse"]) {
  test(`calls work again after a restart of server-everything over ${transport}`, async (t) => {
    const box = scratch(t);
    const server = await restartableEverything(box, transport);
    const client = await greeted(box, server.url);
    await server.restart();
    const answer = await client.request("tools/call", {
      name: "echo",
      arguments: { message: "hi" },
    });
    assert.equal(textOf(answer), "Echo: hi");
  });
}
