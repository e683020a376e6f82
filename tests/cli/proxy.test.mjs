// The reverse proxy.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { DATA, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { reply, serve } from "../support/servers.mjs";
import { PING } from "../support/tap.mjs";

const ANSWER = '{ "jsonrpc":"2.0",\n "id":1, "result":{"n":1.50} }';

/** The proxy, before a server that answers a POST plainly, a PUT in gzip and a GET with an open stream. */
async function startProxy(box) {
  const upstream = await serve(box, (request, response) => {
    if (request.method === "POST")
      return reply(response, 201, ANSWER, { "x-extra": "kept", location: `${upstream.url}/next` });
    if (request.method === "PUT")
      return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(ANSWER));
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(`: hi\nevent: endpoint\ndata: ${upstream.url}/message\n\n`);
    response.on("close", () => {
      upstream.streamClosed = true;
    });
  });
  const proxy = box.start([MCPLUMB, "--json", "proxy", `${upstream.url}/mcp`]);
  const { url } = await eventually(() => JSON.parse(proxy.out()));
  const send = async (method, headers, body) =>
    (await once(httpRequest(url, { method, headers }).end(body), "response"))[0];
  return { upstream, origin: new URL(url).origin, send };
}

test("the proxy changes nothing in a request but its host", async (t) => {
  const { upstream, send } = await startProxy(scratch(t));
  await send("POST", { "mcp-param-x": "y" }, PING);
  const [{ headers, body }] = upstream.seen;
  assert.deepEqual(
    [body, headers["mcp-param-x"], headers.accept, headers.host],
    [PING, "y", undefined, `127.0.0.1:${upstream.port}`],
  );
});

const answersInLog = async (box) =>
  (await box.frames("status:ok")).filter(({ raw }) => raw === ANSWER).length;

test("the proxy changes nothing in a response but the server's address, and records it", async (t) => {
  const box = scratch(t);
  const { origin, send } = await startProxy(box);
  const response = await send("POST", {}, PING);
  assert.deepEqual(
    [
      response.statusCode,
      response.headers["x-extra"],
      String(Buffer.concat(await response.toArray())),
    ],
    [201, "kept", ANSWER],
  );
  assert.deepEqual(response.headersDistinct.location, [`${origin}/next`]);
  await eventually(async () => (await answersInLog(box)) === 1);
});

test("the proxy passes a compressed response on as it is, and records it decompressed", async (t) => {
  const box = scratch(t);
  const { send } = await startProxy(box);
  assert.deepEqual(Buffer.concat(await (await send("PUT", {}, PING)).toArray()), gzipSync(ANSWER));
  await eventually(async () => (await answersInLog(box)) === 1);
});

test("the proxy streams, and passes a disconnect on", async (t) => {
  const { upstream, origin, send } = await startProxy(scratch(t));
  const stream = await send("GET");
  assert.equal(
    String((await once(stream, "data"))[0]),
    `: hi\nevent: endpoint\ndata: ${origin}/message\n\n`,
  );
  stream.destroy();
  await eventually(() => upstream.streamClosed);
});

test("the proxy refuses a foreign Host or Origin", async (t) => {
  const { upstream, send } = await startProxy(scratch(t));
  for (const foreign of [{ host: "other.test" }, { origin: "http://other.test" }])
    assert.equal((await send("POST", foreign, PING)).statusCode, 403);
  assert.equal(upstream.seen.length, 0);
});

test("the proxy passes a token on, and does not store it", async (t) => {
  const box = scratch(t);
  const { upstream, send } = await startProxy(box);
  await send("POST", {}, "grant_type=refresh_token&refresh_token=hunter2");
  assert.equal(upstream.seen[0].body, "grant_type=refresh_token&refresh_token=hunter2");
  await eventually(async () => (await box.frames("grant_type")).length > 0);
  assert.deepEqual(box.holding(DATA, "hunter2"), []);
});
