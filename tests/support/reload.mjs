// A server whose author is still at work on it.
import fs from "node:fs";

/** It notes all that it is sent in `heard.log`, beside its code. */
const code = ({ answer, tools, start }) => `
import fs from "node:fs";
import { createInterface } from "node:readline";
${start}
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });
let asker;
createInterface({ input: process.stdin }).on("line", (line) => {
  fs.appendFileSync(new URL("heard.log", import.meta.url), line + "\\n");
  const { id, method, params, result: answered } = JSON.parse(line);
  if (!method) return send({ id: asker, result: text(JSON.stringify([id, answered])) });
  if (id === undefined || params?.name === "hang") return;
  if (params?.name === "crash") return console.error("out of luck") ?? process.exit(3);
  if (params?.name === "ask") return (asker = id), send({ id: 0, method: "roots/list" });
  if (method === "server/discover") return send({ id, error: { code: -32601, message: "no" } });
  const results = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {}, logging: {} },
      serverInfo: { name: "draft", version: "1" },
    },
    "tools/list": {
      tools: ${JSON.stringify(tools)}.map((name) => ({ name, inputSchema: { type: "object" } })),
    },
    "tools/call": text(${JSON.stringify(answer)}),
  };
  send({ id, result: results[method] ?? {} });
});
`;

export function draftServer(box) {
  const save = (answer, { tools = ["run"], start = "" } = {}) =>
    box.write("project/src/server.mjs", code({ answer, tools, start }));
  const log = box.path("project/src/heard.log");
  const heard = () =>
    fs
      .readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { file: save("first-code"), save, heard };
}
