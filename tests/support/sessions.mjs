// Remote servers that keep sessions, and can be made to lose them.
import assert from "node:assert/strict";
import { createServer as createTlsServer } from "node:https";
import { reply, serve } from "./servers.mjs";

export const GREETING = "hello from the server";
export const LIST_CHANGED = { method: "notifications/tools/list_changed" };

export const rpcError = (id, message, code = -32000) => ({
  jsonrpc: "2.0",
  id,
  error: { code, message },
});

export function answerTo({ id, method }) {
  const result = {
    initialize: {
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "s", version: "1" },
    },
    ping: {},
    "tools/list": {
      tools: ["hello", "erase"].map((name) => ({
        name,
        inputSchema: { type: "object", properties: {} },
      })),
    },
    "tools/call": { content: [{ type: "text", text: GREETING }] },
  }[method];
  return result ? { jsonrpc: "2.0", id, result } : rpcError(id, "Method not found", -32601);
}

export function openStream(response) {
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  return response;
}

export function sendEvent(stream, message, id) {
  stream.write(
    `${id ? `id: ${id}\n` : ""}data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`,
  );
}

/**
 * Streamable HTTP. `intercept` sees what arrives in a known session and each `initialize`; a GET comes as the method
 * "GET". If it returns true, it has answered. `refuse` answers an unknown session.
 */
export async function sessionServer(box, { intercept, refuse, tls } = {}) {
  const server = { sessions: new Set(), opened: 0, calls: [], answers: [], streams: [] };
  function handle(request, response) {
    if (request.method === "DELETE") return reply(response, 200, "");
    const message = request.method === "GET" ? { method: "GET" } : JSON.parse(request.body);
    if (
      message.method !== "initialize" &&
      !server.sessions.has(request.headers["mcp-session-id"])
    ) {
      return refuse
        ? refuse(response, message)
        : reply(response, 404, rpcError(null, "Session not found"));
    }
    const parts = [message].flat();
    server.calls.push(
      ...parts.filter(({ method }) => method === "tools/call").map(({ params }) => params.name),
    );
    server.answers.push(...parts.filter(({ method }) => !method));
    if (intercept?.(message, response, request)) return;
    if (message.method === "GET") return server.streams.push(openStream(response));
    if (Array.isArray(message)) return reply(response, 200, message.map(answerTo));
    if (message.id === undefined || !message.method) return reply(response, 202, "");
    if (message.method !== "initialize") return reply(response, 200, answerTo(message));
    const session = `session-${++server.opened}`;
    server.sessions.add(session);
    reply(response, 200, answerTo(message), { "mcp-session-id": session });
  }
  const { url, seen } = await serve(
    box,
    handle,
    tls && ((handler) => createTlsServer(tls, handler)),
  );
  return Object.assign(server, { url: `${tls ? url.replace("http", "https") : url}/mcp`, seen });
}

/** Legacy SSE, which takes no request before the handshake. `intercept` is as above, and gets the stream. */
export async function legacyServer(box, intercept) {
  const server = { streams: [], calls: [], answers: [] };
  const { url } = await serve(box, (request, response) => {
    if (request.method === "GET") {
      if (intercept?.({ method: "GET" }, response)) return;
      const number = server.streams.push(openStream(response)) - 1;
      return response.write(`event: endpoint\ndata: /message?session=${number}\n\n`);
    }
    const stream = server.streams[request.url.split("=")[1]];
    if (!stream || stream.isForgotten || stream.writableEnded)
      return reply(response, 404, "Session not found");
    reply(response, 202, "");
    const message = JSON.parse(request.body);
    if (!message.method) return server.answers.push(message);
    if (message.method === "notifications/initialized") stream.isReady = true;
    if (message.method === "tools/call") server.calls.push(message.params.name);
    if (message.id === undefined || intercept?.(message, stream)) return;
    const isAllowed = stream.isReady || message.method === "initialize";
    sendEvent(stream, isAllowed ? answerTo(message) : rpcError(message.id, "Not initialized"));
  });
  return Object.assign(server, { url: `${url}/sse` });
}

/** A key and a certificate, with their files. Without an `issuer` it is self-signed, and can be one. */
export async function certificate(box, name, { issuer, address = "127.0.0.1" } = {}) {
  const [keyFile, certFile] = [box.path(`${name}.key`), box.path(`${name}.pem`)];
  const words =
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ");
  words.push(
    "-subj",
    `/CN=${name}`,
    "-addext",
    `subjectAltName=IP:${address}`,
    "-keyout",
    keyFile,
    "-out",
    certFile,
  );
  if (issuer)
    words.push(
      "-CA",
      issuer.certFile,
      "-CAkey",
      issuer.keyFile,
      "-addext",
      "basicConstraints=CA:FALSE",
    );
  const { status, err } = await box.exec(words);
  assert.equal(status, 0, err);
  return { keyFile, certFile, key: box.read(`${name}.key`), cert: box.read(`${name}.pem`) };
}
