// A server whose one tool tells how it was started. With --stubborn it outlives its input, and with
// --daemon it detaches a process.
import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";

const LIFETIME = 300_000;
const start = { args: process.argv.slice(2), pid: process.pid };
if (start.args.includes("--stubborn")) setTimeout(() => {}, LIFETIME);
if (start.args.includes("--daemon")) {
  const options = { detached: true, stdio: "ignore", cwd: tmpdir().slice(0, 3) };
  const daemon = spawn(process.execPath, ["-e", `setTimeout(() => {}, ${LIFETIME})`], options);
  daemon.unref();
  start.daemon = daemon.pid;
}
const results = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "s", version: "1" },
  },
  "tools/list": { tools: [{ name: "start", inputSchema: { type: "object", properties: {} } }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const text = JSON.stringify({ ...start, given: params?.arguments });
  const result = method === "tools/call" ? { content: [{ type: "text", text }] } : results[method];
  const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
