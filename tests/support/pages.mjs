// Servers with pages of our own.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { TESTS } from "./scratch.mjs";
import { entry, NODE } from "./servers.mjs";

export const PAGE_TYPE = "text/html;profile=mcp-app";

/** Speaks the protocol by hand. A test makes it ask with `request`, and finds what it was sent in `heard`. */
const SCRIPT = `
  const waiting = new Map();
  window.heard = [];
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  window.request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(waiting.size + 1, resolve);
      send({ id: waiting.size, method, params });
    });
  addEventListener("message", ({ data }) => {
    if (!data.method) return waiting.get(data.id)?.(data.result ?? { error: data.error });
    heard.push(data);
    if (data.method === "ui/resource-teardown") send({ id: data.id, result: {} });
  });
  const appInfo = { name: "own", version: "1" };
  request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then((result) => {
    window.host = result;
    send({ method: "ui/notifications/initialized" });
  });
`;

/** `ui` is the resource's `_meta.ui`. */
export const page = (body, ui) => ({
  mimeType: PAGE_TYPE,
  text: `<!doctype html><script>${SCRIPT}</script><body>${body}</body>`,
  ...(ui && { _meta: { ui } }),
});

/** `ui` is the tool's `_meta.ui`. */
export const tool = (name, ui, annotations) => ({
  name,
  description: `The ${name} tool`,
  inputSchema: { type: "object", properties: {} },
  annotations,
  _meta: ui && { ui },
});

export function pageServer(box, name, offered) {
  const offer = (now) => box.write(`${name}.json`, now);
  const file = offer(offered);
  const heard = () =>
    existsSync(`${file}.heard`)
      ? readFileSync(`${file}.heard`, "utf8").trim().split("\n").map(JSON.parse)
      : [];
  return {
    entry: entry([NODE, join(TESTS, "servers/pages.mjs"), file]),
    offer,
    heard,
    called: () =>
      heard()
        .filter(({ method }) => method === "tools/call")
        .map(({ params }) => params.name),
  };
}
