import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { CLINE, CODEX, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import {
  freePort,
  launch,
  odd,
  reply,
  restartableEverything,
  serve,
  speakTo,
} from "../support/servers.mjs";
import {
  answerTo,
  certificate,
  GREETING,
  LIST_CHANGED,
  legacyServer,
  openStream,
  rpcError,
  sendEvent,
  sessionServer,
} from "../support/sessions.mjs";

const bridge = (box, url, args = [], env = {}) =>
  speakTo(box.start([MCPLUMB, "tap", "--url", url, ...args], { env }));
const call = (client, name = "hello") => client.request("tools/call", { name });
const textOf = (answer) => answer.result?.content[0].text ?? answer.error.message;
const hears = (client, method) =>
  eventually(() => client.messages().some((message) => message.method === method));

async function greeted(box, url, args) {
  const client = bridge(box, url, args);
  assert.ok((await client.greet()).result);
  assert.ok((await client.request("ping")).result);
  return client;
}

/** Answers 503 to the next `times` messages of a method. */
function outage(method) {
  const state = {
    times: 0,
    intercept(message, response) {
      if (message.method !== method || state.times === 0) return false;
      state.times--;
      reply(response, 503, "");
      return true;
    },
  };
  return state;
}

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

const encoded = (encoding, compress) => (response, answer) =>
  response
    .writeHead(200, { "content-type": "application/json", "content-encoding": encoding })
    .end(compress(JSON.stringify(answer)));
const withTextId = (answer) => ({ ...answer, id: String(answer.id) });

for (const [name, send] of Object.entries({
  async "on the GET stream after a 202"(response, answer, server, opened) {
    reply(response, 202, "");
    sendEvent(await eventually(() => server.streams[opened - 1]), answer);
  },
  "with its id as a string": (response, answer) => reply(response, 200, withTextId(answer)),
  "as an event with its id as a string": (response, answer) =>
    sendEvent(openStream(response), withTextId(answer)),
  "after a byte order mark": (response, answer) =>
    reply(response, 200, `\uFEFF${JSON.stringify(answer)}`),
  "in a list of one": (response, answer) => reply(response, 200, [answer]),
  "in gzip": encoded("gzip", gzipSync),
  "in deflate": encoded("deflate", deflateSync),
  "in brotli": encoded("br", brotliCompressSync),
})) {
  test(`an answer that comes ${name} reaches the client and a probe`, async (t) => {
    const box = scratch(t);
    const server = await sessionServer(box, {
      intercept(message, response) {
        if (!message.method.startsWith("tools/")) return false;
        send(response, answerTo(message), server, server.opened);
        return true;
      },
    });
    const client = await greeted(box, server.url);
    assert.equal(textOf(await call(client)), GREETING);
    await client.request("ping");
    assert.deepEqual([server.calls.length, client.messages().length], [1, 4]);
    await box.ok(["probe", "--url", server.url]);
  });
}

/** A server that answers a call on a stream, and leaves the stream open. */
async function leavingStreamsOpen(box) {
  const streams = [];
  const server = await sessionServer(box, {
    intercept(message, response) {
      if (message.method !== "tools/call") return false;
      streams.push(openStream(response));
      sendEvent(streams.at(-1), answerTo(message));
      return true;
    },
  });
  const client = await greeted(box, server.url);
  return { client, streams };
}

test("what follows the answer on a call's stream is passed on, though the stream stays open", async (t) => {
  const box = scratch(t);
  const { client, streams } = await leavingStreamsOpen(box);
  assert.equal(textOf(await call(client)), GREETING);
  sendEvent(streams[0], LIST_CHANGED);
  sendEvent(streams[0], { id: "p", method: "ping" });
  await hears(client, LIST_CHANGED.method);
  await hears(client, "ping");
});

test("the oldest of many streams that stay open is closed", async (t) => {
  const box = scratch(t);
  const { client, streams } = await leavingStreamsOpen(box);
  await call(client);

  await Promise.all(Array.from({ length: 40 }, () => call(client)));
  await eventually(() => streams[0].destroyed);
});

/** Answers with the status that the path names, and with a challenge if there is a query. */
const refusingServer = (box) =>
  serve(box, ({ url }, response) =>
    reply(
      response,
      Number.parseInt(url.slice(1), 10),
      "no",
      url.includes("?") ? { "www-authenticate": "Bearer" } : {},
    ),
  );

function writeRemote(box, url, key = "fake") {
  box.write(".cursor/mcp.json", {
    mcpServers: { s: { type: "http", url, headers: { "X-Api-Key": key } } },
  });
}

test("a server that turns the bridge away is not recorded", async (t) => {
  const box = scratch(t);
  const server = await refusingServer(box);
  for (const path of ["200", "400", "401", "401?challenge", "403", "404", "451"]) {
    writeRemote(box, `${server.url}/${path}`);
    const { err } = await box.fails("record on cursor/s");
    assert.deepEqual(
      [/mcplumb proxy/.test(err), /mcplumb login/.test(err)],
      [true, path.includes("?")],
      err,
    );
  }
  box.write(CLINE, { mcpServers: { local: { command: "x" } } });
  assert.match(await box.ok("record on --all"), /left as it is.*mcplumb proxy/s);
});

test("a server that is down or busy is recorded", async (t) => {
  const box = scratch(t);
  const server = await refusingServer(box);
  for (const url of [
    `${server.url}/429`,
    `${server.url}/503`,
    `http://127.0.0.1:${await freePort(box)}`,
  ]) {
    writeRemote(box, url);
    await box.ok("record on cursor/s");
  }
});

test("a server that refuses a key that only its client has is recorded", async (t) => {
  const box = scratch(t);
  const unknownHere = ["$", "{env:ONLY_THE_CLIENT_HAS_IT}"].join("");
  writeRemote(box, `${(await refusingServer(box)).url}/403`, unknownHere);
  await box.ok("record on cursor/s");
});

test("a call's stream is taken up again, also after a failed try", async (t) => {
  const box = scratch(t);
  let [running, resumptions] = [null, 0];
  const server = await sessionServer(box, {
    intercept(message, response, request) {
      if (message.method === "tools/call") {
        running = message;
        openStream(response).end("id: 1\nretry: 1\ndata:\n\n");
      } else if (request.headers["last-event-id"] !== "1") return false;
      else if (++resumptions === 1) reply(response, 502, "");
      else sendEvent(openStream(response), answerTo(running));
      return true;
    },
  });
  assert.deepEqual(
    [textOf(await call(await greeted(box, server.url))), server.calls.length],
    [GREETING, 1],
  );
});

test("the stream for notifications is reopened after an end, a failure and a lost session", async (t) => {
  const box = scratch(t);
  const down = outage("GET");
  const server = await sessionServer(box, down);
  const client = await greeted(box, server.url);
  const stream = (index) => eventually(() => server.streams[index]);
  (await stream(0)).end();
  sendEvent(await stream(1), LIST_CHANGED, "7");
  down.times = 1;
  server.streams[1].end();
  assert.equal((await stream(2)).req.headers["last-event-id"], "7");

  server.sessions.clear();
  server.streams[2].end();
  sendEvent(await stream(3), { method: "notifications/message" });
  await hears(client, "notifications/message");
  assert.deepEqual([server.opened, client.messages().length], [2, 4]);
});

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

test("a legacy stream is reopened unasked, and the call that it cut off fails and is not repeated", async (t) => {
  const box = scratch(t);
  const down = outage("GET");
  const server = await legacyServer(box, (message, stream) => {
    if (message.params?.name !== "erase") return down.intercept(message, stream);
    down.times = 1;
    stream.end();
    return true;
  });
  const client = await greeted(box, server.url, ["--transport", "sse"]);
  assert.match(textOf(await call(client, "erase")), /closed the event stream/);
  await eventually(() => server.streams[1].isReady);
  sendEvent(server.streams[1], LIST_CHANGED);
  await hears(client, LIST_CHANGED.method);

  server.streams[1].isForgotten = true;
  assert.deepEqual((await Promise.all([call(client), call(client)])).map(textOf), [
    GREETING,
    GREETING,
  ]);
  assert.deepEqual(
    [server.calls, server.streams.length, client.messages().length],
    [["erase", "hello", "hello"], 3, 6],
  );
});

test("a server's requests go to the client", async (t) => {
  const box = scratch(t);
  const server = await sessionServer(box);
  const claude = await greeted(box, server.url, ["--client", "claude-code"]);
  sendEvent(await eventually(() => server.streams[0]), { id: "a", method: "ping" });
  await hears(claude, "ping");
  claude.send({ id: "a", result: { from: "claude" } });
  await eventually(() => server.answers.length === 1);
  assert.deepEqual(
    server.answers.map(({ id, result }) => [id, result]),
    [["a", { from: "claude" }]],
  );
});

test("a server's requests are answered for a client that would ignore them", async (t) => {
  const box = scratch(t);
  const server = await sessionServer(box);
  const cline = await greeted(box, server.url, ["--client", "cline"]);
  for (const [id, method] of ["ping", "roots/list"].entries()) {
    sendEvent(await eventually(() => server.streams[0]), { id, method });
    await eventually(() => server.answers.length === id + 1);
  }
  assert.deepEqual(
    server.answers.map(({ id, result, error }) => [id, result ?? error.code]),
    [
      [0, {}],
      [1, -32601],
    ],
  );
  assert.equal(cline.messages().length, 2);
});

test("a notification that the server leaves hanging does not hold up calls", async (t) => {
  const box = scratch(t);
  const server = await sessionServer(box, {
    intercept: ({ method }) => method === "notifications/slow",
  });
  const client = await greeted(box, server.url);
  client.send({ method: "notifications/slow" });
  assert.equal(textOf(await call(client)), GREETING);
});

test("the certificates that clients are told to trust are trusted, and no others", async (t) => {
  const box = scratch(t);
  const authority = await certificate(box, "authority");
  const misnamed = await certificate(box, "misnamed", { address: "127.0.0.2" });
  const issued = await sessionServer(box, {
    tls: await certificate(box, "issued", { issuer: authority }),
  });
  const selfSigned = await sessionServer(box, { tls: authority });
  for (const [server, env, works] of [
    [issued, { NODE_EXTRA_CA_CERTS: authority.certFile }, true],
    [issued, { SSL_CERT_FILE: authority.certFile }, true],
    [
      issued,
      { CODEX_CA_CERTIFICATE: authority.certFile, NODE_EXTRA_CA_CERTS: box.path("missing") },
      true,
    ],
    [issued, { MCPLUMB_CLIENT_SSL_CERT_DIR: box.home }, true],
    [selfSigned, { NODE_EXTRA_CA_CERTS: authority.certFile }, true],
    [issued, {}, false],
    [selfSigned, { NODE_EXTRA_CA_CERTS: misnamed.certFile }, false],
    [
      await sessionServer(box, { tls: misnamed }),
      { NODE_EXTRA_CA_CERTS: misnamed.certFile },
      false,
    ],
  ]) {
    const { error } = await bridge(box, server.url, [], env).greet();
    assert.match(
      error?.message ?? "works",
      works ? /^works/ : /No secure connection/,
      JSON.stringify(env),
    );
  }
});

test("the client's own certificate is shown to a server that asks for it", async (t) => {
  const box = scratch(t);
  const authority = await certificate(box, "authority");
  const own = await certificate(box, "own", { issuer: authority });
  const asking = await sessionServer(box, {
    tls: { ...authority, ca: authority.cert, requestCert: true },
  });
  const env = {
    NODE_EXTRA_CA_CERTS: authority.certFile,
    CLAUDE_CODE_CLIENT_CERT: own.certFile,
    CLAUDE_CODE_CLIENT_KEY: own.keyFile,
  };
  assert.ok((await bridge(box, asking.url, [], env).greet()).result);
  assert.equal(asking.seen[0].socket.getPeerCertificate().subject.CN, "own");
});

test("the client's proxy is used, under any of its names", async (t) => {
  const box = scratch(t);
  const proxy = new URL((await sessionServer(box)).url).origin;
  const port = await freePort(box);
  const url = `http://mcp.localhost:${port}/mcp`;
  const unexpanded = ["$", "{env:HTTP_PROXY}"].join("");
  for (const [env, works] of [
    [{ http_proxy: proxy }, true],
    [{ MCPLUMB_CLIENT_ALL_PROXY: proxy }, true],
    [{ MCPLUMB_CLIENT_HTTP_PROXY: unexpanded, ALL_PROXY: proxy }, true],
    [{ HTTP_PROXY: proxy, MCPLUMB_CLIENT_NO_PROXY: `a.test mcp.localhost:${port}` }, false],
  ]) {
    assert.equal("result" in (await bridge(box, url, [], env).greet()), works, JSON.stringify(env));
  }
});

test("a recorded entry hands over the proxy that its client would keep back", async (t) => {
  const box = scratch(t);
  const proxy = new URL((await sessionServer(box)).url).origin;
  const url = `http://mcp.localhost:${await freePort(box)}/mcp`;
  const before = `[mcp_servers.s]\nurl = "${url}"\n`;
  box.write(CODEX, before);
  await box.ok("record on codex/s", { env: { HTTP_PROXY: proxy } });
  assert.match(box.read(CODEX), /^env_vars = .*"HTTP_PROXY"/m);
  await box.ok("record off codex/s");
  assert.equal(box.read(CODEX), before);
});

test("a SOCKS proxy is used too", async (t) => {
  const box = scratch(t);
  const server = new URL((await sessionServer(box)).url);
  const proxy = createServer(async (socket) => {
    socket.on("error", () => {});
    // The choice of no authentication, then success for whatever address is asked for.
    for (const answer of [Buffer.of(5, 0), Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0)]) {
      await once(socket, "data");
      socket.write(answer);
    }
    pipeline(socket, connect(server.port, server.hostname), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  box.defer(() => proxy.close());
  const env = { all_proxy: `socks5h://127.0.0.1:${proxy.address().port}` };
  assert.ok(
    (await bridge(box, `http://mcp.localhost:${await freePort(box)}`, [], env).greet()).result,
  );
});

test("a switched-off tool is refused by the bridge, alone or in a batch, and the log shows it", async (t) => {
  const box = scratch(t);
  const server = await sessionServer(box);
  const child = box.start([MCPLUMB, "tap", "--url", server.url, "--hide-tool", "erase"]);
  const client = speakTo(child);
  await client.greet();
  assert.match(textOf(await call(client, "erase")), /erase is switched off/);
  const batch = [
    { id: "a", method: "tools/call", params: { name: "erase" } },
    { id: "b", method: "tools/call", params: { name: "hello" } },
    { id: "c", method: "tools/list" },
  ];
  child.stdin.end(`${JSON.stringify(batch.map((part) => ({ jsonrpc: "2.0", ...part })))}\n`);
  await child.done;
  const [a, b, c] = client.messages().slice(2).flat();
  assert.deepEqual(
    [a.id, a.error.code, textOf(b), c.result.tools.length],
    ["a", -32602, GREETING, 1],
  );
  assert.deepEqual(server.calls, ["hello"]);
  assert.equal((await box.frames("tool:erase status:protocol-error")).length, 2);
});

test("a switched-off tool is refused by the tap, also once recording has stopped", async (t) => {
  const box = scratch(t);
  await box.ok(["add", "s", "--client", "cline", "--", ...odd()]);
  const before = box.read(CLINE);
  async function callBoth() {
    const child = launch(box, box.readJson(CLINE).mcpServers.s);
    const client = speakTo(child);
    assert.match(textOf(await call(client, "die")), /die is switched off/);
    assert.ok((await call(client, "echo")).result);
    child.stdin.end();
    assert.equal((await child.done).status, 0);
  }
  await box.ok("disable cline/s --tool die");
  await callBoth();
  assert.equal((await box.frames("tool:die status:protocol-error")).length, 2);

  const logged = await box.frames();
  assert.match(await box.ok("record off --all"), /keeps these tools off: die/);
  await callBoth();
  assert.deepEqual(await box.frames(), logged);
  assert.equal((await box.json("list")).servers[0].recording, false);
  await box.ok("enable cline/s --tool die");
  assert.equal(box.read(CLINE), before);
});

test("a tap that hides a tool passes on the rest of a batch, and a last line that has no end", async (t) => {
  const box = scratch(t);
  const calling = (id, name) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}"}}`;
  const input = `[${calling(1, "erase")},${calling(2, "hello")}]\nhalf`;
  const [refusal, ...echoed] = (await box.ok("tap --hide-tool erase -- cat", { input })).split(
    "\n",
  );
  assert.deepEqual(
    [JSON.parse(refusal)[0].error.code, echoed],
    [-32602, [`[${calling(2, "hello")}]`, "half"]],
  );
});
