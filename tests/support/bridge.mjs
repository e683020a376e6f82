// A client that talks to a remote server through the bridge.
import assert from "node:assert/strict";
import { eventually, MCPLUMB } from "./scratch.mjs";
import { reply, speakTo } from "./servers.mjs";

export const bridge = (box, url, args = [], env = {}) =>
  speakTo(box.start([MCPLUMB, "tap", "--url", url, ...args], { env }));

export const call = (client, name = "hello") => client.request("tools/call", { name });

export const textOf = (answer) => answer.result?.content[0].text ?? answer.error.message;

export const hears = (client, method) =>
  eventually(() => client.messages().some((message) => message.method === method));

export async function greeted(box, url, args) {
  const client = bridge(box, url, args);
  assert.ok((await client.greet()).result);
  assert.ok((await client.request("ping")).result);
  return client;
}

/** Answers 503 to the next `times` messages of a method. */
export function outage(method) {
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
