import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CLAUDE, CLINE, TOOLS } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";
import { median, repeat, report, timed } from "./measure.mjs";

/** A server that takes no time of its own. */
export const TRIVIAL = `#!/bin/sh
while read -r line; do
  case $line in *'"id":'*) id=\${line#*\\"id\\":}; id=\${id%%[,\\}]*};; *) continue;; esac
  case $line in
    *'"initialize"'*) body='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"t","version":"1"}}';;
    *'"tools/list"'*) body='"result":{"tools":[{"name":"only","inputSchema":{"type":"object","properties":{}}}]}';;
    *) body='"error":{"code":-32601,"message":"no"}';;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\\n' "$id" "$body"
done
`;

export async function probe(box) {
  const server = box.write("trivial", TRIVIAL, 0o755);
  const node = [join(TOOLS, "node/bin/node"), process.execPath].find(existsSync);
  const inspector = [
    node,
    join(import.meta.dirname, "node_modules/.bin/mcp-inspector"),
    "--cli",
    server,
    "--method",
    "tools/list",
  ];
  const pairs = await repeat(11, async () => [
    await timed(async () => assert.match(await box.ok(["probe", "--", server]), /only/)),
    await timed(async () => assert.match((await box.exec(inspector)).out, /only/)),
  ]);
  const [ours, theirs] = [0, 1].map((index) => median(pairs.map((pair) => pair[index])));
  report("mcplumb probe", ours, "ms");
  report("Inspector CLI, tools/list", theirs, "ms");
  report("probe ÷ Inspector", ours / theirs, "×", 0.1);
}

export async function manyServers(box) {
  const delays = Array.from({ length: 30 }, (_, index) => 1000 + Math.round((index * 4000) / 29));
  box.write(CLINE, {
    mcpServers: Object.fromEntries(
      delays.map((delay, index) => [`s${index}`, entry(odd(), { env: { DELAY: String(delay) } })]),
    ),
  });
  const slowest = await timed(() => box.ok("probe cline/s29"));
  const all = await timed(() => box.ok("probe"));
  report("the slowest of thirty Node servers (1 to 5 s), alone", slowest, "ms");
  report("all thirty", all, "ms");
  report("all ÷ slowest", all / slowest, "×", 1.5);
}

export async function edit(box) {
  const project = (index) => [
    `/work/project-${index}`,
    {
      allowedTools: [],
      mcpServers: {},
      history: Array.from({ length: 40 }, (_, turn) => ({
        display: `提示 ${turn} ${"words ".repeat(25)}`,
        pastedContents: {},
      })),
    },
  ];
  box.write(CLAUDE, {
    mcpServers: {},
    projects: Object.fromEntries(Array.from({ length: 2000 }, (_, index) => project(index))),
  });
  const megabytes = (Buffer.byteLength(box.read(CLAUDE)) / 1e6).toFixed(0);
  const rewrite = median(
    await repeat(5, () => timed(() => box.write("copy.json", box.readJson(CLAUDE)))),
  );
  const added = median(
    await repeat(5, (index) => timed(() => box.ok(`add s${index} --client claude-code -- x`))),
  );
  report(`add a server to a ${megabytes} MB .claude.json`, added, "ms", 1000);
  report(
    "record on",
    median(await repeat(5, (index) => timed(() => box.ok(`record on claude-code/s${index}`)))),
    "ms",
    1000,
  );
  report("undo", median(await repeat(5, () => timed(() => box.ok("undo")))), "ms", 1000);
  report("add ÷ Node parsing and rewriting the file", added / rewrite, "×");
}
