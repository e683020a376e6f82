// A stdio server that misbehaves on request: node odd.mjs [FAULT]. TOOLS and RESULT replace its tools and its result.
import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const fault = process.argv[2];
const { TOOLS, RESULT, NEEDS, PIDS, DELAY } = process.env;
const write = (text) => process.stdout.write(text);
const forever = () => setInterval(() => {}, 1000);

function send(message) {
  const json = JSON.stringify(
    { ...(fault !== "no-version" && { jsonrpc: "2.0" }), ...message },
    null,
    fault === "pretty" ? 2 : 0,
  );
  if (fault === "gbk") write(Buffer.from(`${json.replace("odd", "\xc4\xe3")}\n`, "latin1"));
  else
    write(`${fault === "glued" ? "loading..." : ""}${json}${fault === "no-newline" ? "" : "\n"}`);
}

if (fault === "crash" || (NEEDS && !process.env[NEEDS])) {
  console.error(NEEDS ? `${NEEDS} is not set` : "boom: 配置缺失");
  process.exit(3);
}
if (fault === "banner") write("\x1b[31m[env] loaded 2 values\n");
if (fault === "noisy") process.stderr.write("x".repeat(200).concat("\n").repeat(2000));
if (PIDS) {
  const child = (detached) => spawn("sleep", ["300"], { detached, stdio: "ignore" }).pid;
  writeFileSync(
    PIDS,
    [process.pid, child(false), ...(fault === "daemon" ? [child(true)] : [])].join(" "),
  );
  process.on("SIGTERM", () => {});
  forever();
}
if (DELAY && !(fault === "slow-once" && existsSync(`${process.env.HOME}/warm`))) {
  await new Promise((resolve) => setTimeout(resolve, Number(DELAY)));
  writeFileSync(`${process.env.HOME}/warm`, "");
}

const plain = (name) => ({
  name,
  description: `The ${name} tool`,
  inputSchema: { type: "object", properties: {} },
});
const tools = () =>
  TOOLS
    ? JSON.parse(TOOLS.startsWith("/") ? readFileSync(TOOLS) : TOOLS)
    : ["echo", "hang", "die", "big", "deep", "flood", "fail"].map(plain);
const text = (content) => ({ content: [{ type: "text", text: content }] });

function call({ id, params }, line) {
  const results = {
    hang() {},
    die: () => process.exit(7),
    big: () => send({ id, result: text("x".repeat(params.arguments.bytes)) }),
    deep: () =>
      write(
        `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"deep":${"[".repeat(50_000)}${"]".repeat(50_000)}}}\n`,
      ),
    flood: () =>
      setInterval(
        () =>
          write(
            '{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"x"}}\n'.repeat(
              100,
            ),
          ),
        5,
      ).unref(),
    fail: () => send({ id, result: { ...text("it failed"), isError: true } }),
  };
  (
    results[params.name] ?? (() => send({ id, result: RESULT ? JSON.parse(RESULT) : text(line) }))
  )();
}

function modern({ id, method, params }) {
  const complete = (result) => send({ id, result: { resultType: "complete", ...result } });
  const task = (status, more) => ({ taskId: "t1", status, pollIntervalMs: 50, ...more });
  if (method === "server/discover")
    complete({ supportedVersions: ["2026-07-28"], capabilities: { tools: {} } });
  else if (method === "tools/list") complete({ tools: tools() });
  else if (method === "tools/call")
    send({ id, result: { resultType: "task", ...task("working") } });
  else if (method === "tasks/get")
    complete(task("completed", { result: text(`task ${params.taskId} is done`) }));
  else
    send({
      id,
      error: {
        code: -32022,
        message: "Unsupported protocol version",
        data: { supported: ["2026-07-28"] },
      },
    });
}

let isFramed = false;
for await (const line of createInterface({ input: process.stdin })) {
  if (fault === "hang") continue;
  if (fault === "lsp") {
    isFramed ||= line.startsWith("Content-Length");
    if (isFramed && line.startsWith("{")) write("Content-Length: 2\r\n\r\n{}");
    continue;
  }
  const message = JSON.parse(line);
  const { method } = message;
  const id = fault === "string-id" ? String(message.id) : message.id;
  if (message.id === undefined) continue;
  if (fault === "modern") modern(message);
  else if (method === "initialize")
    send({
      id,
      result: {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "odd", version: "1" },
      },
    });
  else if (method === "tools/list")
    send({
      id,
      result: { tools: tools(), nextCursor: fault === "pages" ? String(id) : undefined },
    });
  else if (method === "tools/call") call(message, line);
  else if (fault === "exits-on-unknown") process.exit(1);
  else if (fault !== "ignores-unknown")
    send({ id, error: { code: -32601, message: "Method not found" } });
}
