// The bridge keeps event streams open, and takes them up again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { call, greeted, hears, outage, textOf } from "../support/bridge.mjs";
import { eventually, scratch } from "../support/scratch.mjs";
import { reply } from "../support/servers.mjs";
import {
  answerTo,
  GREETING,
  LIST_CHANGED,
  legacyServer,
  openStream,
  sendEvent,
  sessionServer,
} from "../support/sessions.mjs";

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
