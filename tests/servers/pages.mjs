// A stdio server whose tools have pages: node pages.mjs FILE. FILE has its tools and resources, and is read for each
// request. What the server hears is added to FILE.heard.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const file = process.argv[2];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

/** Answers the call that waits. */
let release;

createInterface({ input: process.stdin }).on("line", (line) => {
  appendFileSync(`${file}.heard`, `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const { tools, resources, listed = [] } = JSON.parse(readFileSync(file, "utf8"));
  const answer = (result) => send({ id, result });
  const refuse = (code, message) => send({ id, error: { code, message } });

  if (method === "initialize") {
    const capabilities = { tools: {}, resources: {} };
    const serverInfo = { name: "pages", version: "1" };
    return answer({ protocolVersion: params.protocolVersion, capabilities, serverInfo });
  }
  if (method === "tools/list") return answer({ tools });
  if (method === "resources/list") return answer({ resources: listed });
  if (method === "resources/read") {
    const resource = resources[params.uri];
    if (resource === "die") process.exit(3);
    if (resource === "hang") return;
    if (!resource) return refuse(-32002, "Resource not found");
    return answer({ contents: [{ uri: params.uri, ...resource }] });
  }
  if (method !== "tools/call") return refuse(-32601, "Method not found");
  if (params.arguments?.hangs) return;
  if (params.arguments?.fails) return refuse(-32603, "It broke");
  if (params.arguments?.reports) {
    const { progressToken } = params._meta;
    send({ method: "notifications/progress", params: { progressToken, progress: 1, total: 2 } });
  }
  const result = params.arguments?.result ?? {
    content: [{ type: "text", text: `${params.name} has run` }],
  };
  if (params.arguments?.waits) release = () => answer(result);
  else answer(result);
  if (params.arguments?.releases) release();
});
