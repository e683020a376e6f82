// The bridge from stdio to a remote server: what it passes on, and how it reports a failure.
import assert from "node:assert/strict";
import { test } from "node:test";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { call, greeted, hears, textOf } from "../support/bridge.mjs";
import { DESKTOP, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import {
  answerMcp,
  everythingOver,
  freePort,
  launch,
  php,
  reply,
  serve,
  speakTo,
} from "../support/servers.mjs";
import { answerTo, GREETING, openStream, sendEvent, sessionServer } from "../support/sessions.mjs";

for (const [name, start, tool, wanted] of [
  ["the PHP server", php, "echo", /你说的是：hi/],
  [
    "Streamable HTTP with a session",
    (box) => everythingOver(box, "streamableHttp"),
    "echo",
    /Echo: hi/,
  ],
  ["legacy SSE", (box) => everythingOver(box, "sse"), "echo", /Echo: hi/],
]) {
  test(`the bridge gives Claude Desktop ${name}`, async (t) => {
    const box = scratch(t);
    await box.ok([
      "add",
      "s",
      "--client",
      "claude-desktop",
      "--url",
      await start(box),
      "--transport",
      "http",
      "--header",
      "Authorization: Bearer hunter2hunter2",
    ]);
    const written = box.readJson(DESKTOP).mcpServers.s;
    assert.doesNotMatch(written.args.join(" "), /hunter2/);
    const child = launch(box, written);
    const client = speakTo(child);
    assert.ok((await client.request("server/discover", {})).error);
    await client.greet();
    assert.match(
      (await client.request("tools/call", { name: tool, arguments: { message: "hi" } })).result
        .content[0].text,
      wanted,
    );
    child.stdin.end();
    assert.equal((await child.done).status, 0);
    const frames = await box.frames("tool:echo");
    assert.ok(child.out().includes(`${frames.find(({ kind }) => kind === "response").raw}\n`));
    assert.deepEqual(
      frames[0].http.headers.find(([header]) => header === "authorization"),
      ["authorization", "Bearer ••••••"],
    );
    assert.ok(frames.some(({ http }) => http?.status >= 200));
  });
}

test("the bridge turns an HTTP failure into that request's error, and the next request still works", async (t) => {
  const box = scratch(t);
  let session = "first";
  const server = await serve(box, (request, response) => {
    if (request.body.includes("broken")) return reply(response, 500, "<h1>oops</h1>");
    if (!request.body.includes('"initialize"') && request.headers["mcp-session-id"] !== session)
      return reply(response, 404, "");
    answerMcp(request, response, { "mcp-session-id": session });
  });
  const client = speakTo(box.start([MCPLUMB, "tap", "--url", server.url]));
  await client.greet();
  assert.match((await client.request("broken")).error.message, /HTTP 500/);
  session = "second";
  assert.equal((await client.request("tools/list")).result.tools.length, 1);
  assert.equal(client.messages().length, 3);
});

test("the bridge says when nothing answers", async (t) => {
  const box = scratch(t);
  const dead = speakTo(
    box.start([MCPLUMB, "tap", "--url", `http://127.0.0.1:${await freePort(box)}`]),
  );
  assert.match((await dead.greet()).error.message, /Nothing answers/);
});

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
