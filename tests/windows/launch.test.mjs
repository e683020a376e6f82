// Entries start the same with the tap as without it, in each way that clients start them.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { CLINE, eventually } from "../support/scratch.mjs";
import { entry, serve } from "../support/servers.mjs";
import {
  callOver,
  DESKTOP,
  installed,
  isRunning,
  MCPLUMB,
  SERVER,
  startOf,
  windowsHome,
} from "./home.mjs";

const AWKWARD = ["a b", 'say "hi"', "u?a=1&b=2", "a^b", "%OS%", "中 文", "C:\\a b\\", "", "(x)|y"];

/** As Claude Desktop and Cline's extension do: by the official SDK, with its few variables. */
async function throughSdk(box, written, job = 'callTool({ name: "start" })') {
  const sdk = pathToFileURL(installed("@modelcontextprotocol/sdk/dist/esm/client"));
  const script = `
    import { Client } from "${sdk}/index.js";
    import { StdioClientTransport } from "${sdk}/stdio.js";
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport(${JSON.stringify(written)}));
    console.log(JSON.stringify(await client.${job}));
    await client.close();`;
  return JSON.parse(await box.output([process.execPath, box.write("client.mjs", script)]));
}

/** As Cline's CLI does. */
const throughCmd = (box, { command, args, env }) =>
  box.start([command, ...args], { shell: true, env });

test("each kind of command works behind the tap without PATHEXT", async (t) => {
  const box = windowsHome(t);
  const importing = `import(${JSON.stringify(pathToFileURL(SERVER))})`;
  box.write("my project/run.bat", `@node "${SERVER}" %*\r\n`);
  const servers = {
    shim: entry(["shim", ...AWKWARD]),
    program: entry(["node", SERVER, ...AWKWARD]),
    here: entry(["run.bat", "x"]),
    script: entry([box.write("s.cjs", `#!/usr/bin/env node\n${importing}`), ...AWKWARD]),
  };
  box.write(DESKTOP, { mcpServers: servers });
  const before = box.read(DESKTOP);
  await box.ok("record on --all");
  for (const [name, recorded] of Object.entries(box.readJson(DESKTOP).mcpServers)) {
    assert.equal(recorded.args[0], "tap");
    assert.deepEqual(
      startOf(await throughSdk(box, recorded)).args,
      name === "here" ? ["x"] : AWKWARD,
      name,
    );
  }
  assert.equal((await box.frames("via:tap tool:start status:ok")).length, 8);
  await box.ok("record off --all");
  assert.equal(box.read(DESKTOP), before);
});

test("the real npx starts a real server behind the tap", async (t) => {
  const box = windowsHome(t);
  const memory = installed("@modelcontextprotocol/server-memory/dist/index.js");
  box.write("my project/package.json", {});
  box.write("my project/node_modules/.bin/memory", "");
  box.write("my project/node_modules/.bin/memory.cmd", `@node "${memory}" %*\r\n`);
  box.write(DESKTOP, { mcpServers: { s: entry(["npx", "--offline", "memory"]) } });
  await box.ok("record on --all");
  const { tools } = await throughSdk(box, box.readJson(DESKTOP).mcpServers.s, "listTools()");
  assert.ok(tools.some(({ name }) => name === "read_graph"));
});

test("a call passes awkward arguments through a batch file", async (t) => {
  const box = windowsHome(t);
  assert.deepEqual(
    startOf(await box.json(["call", "start", "--", "shim", ...AWKWARD])).args,
    AWKWARD,
  );
});

test("a check does not take a project's batch file for a missing command", async (t) => {
  const box = windowsHome(t);
  box.write("my project/absent.cmd", `@node "${SERVER}"\r\n`);
  const [{ findings }] = (await box.json("probe -- absent")).servers;
  assert.equal(findings[0].code, "command-not-found");
});

test("a recorded Cline entry starts both in its CLI's way and in its extension's", async (t) => {
  const box = windowsHome(t);
  const name = "my files & 100%";
  box.write(CLINE, { mcpServers: { [name]: entry(["shim", "x"]) } });
  const before = box.read(CLINE);
  await box.ok("record on --all");
  const recorded = box.readJson(CLINE).mcpServers[name];
  const child = throughCmd(box, recorded);
  assert.deepEqual((await callOver(child)).args, ["x"]);
  child.stdin.end();
  await child.done;
  assert.deepEqual(startOf(await throughSdk(box, recorded)).args, ["x"]);
  assert.deepEqual(
    (await box.frames("tool:start")).map(({ server }) => server),
    Array(4).fill(name),
  );
  assert.deepEqual((await box.json("doctor")).findings, []);
  await box.ok("record off --all");
  assert.equal(box.read(CLINE), before);
});

test("so does one whose path needs quotes all the same", async (t) => {
  const box = windowsHome(t);
  // A short name keeps an ampersand.
  box.env.MCPLUMB_DATA_DIR = box.path("a&b");
  box.write(CLINE, { mcpServers: { s: entry(["shim", "x"]) } });
  await box.ok("record on --all");
  const recorded = box.readJson(CLINE).mcpServers.s;
  assert.match(recorded.command, /^".*"$/);
  const child = throughCmd(box, recorded);
  assert.deepEqual((await callOver(child)).args, ["x"]);
  child.stdin.end();
  await child.done;
  assert.deepEqual(startOf(await throughSdk(box, recorded)).args, ["x"]);
});

test("a remote Cline server is bridged through cmd", async (t) => {
  const box = windowsHome(t);
  const { url, seen } = await serve(box, (request, response) => {
    const { id } = JSON.parse(request.body || "{}");
    const result = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      serverInfo: { name: "s", version: "1" },
      content: [{ text: "{}" }],
    };
    response.writeHead(id === undefined ? 202 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  box.write(CLINE, {
    mcpServers: { "my web": { type: "streamableHttp", url: `${url}/mcp?a=1&b=2` } },
  });
  await box.ok("record on --all");
  const child = throughCmd(box, box.readJson(CLINE).mcpServers["my web"]);
  await callOver(child);
  child.stdin.end();
  await child.done;
  assert.equal(seen.findLast(({ body }) => body.includes("tools/call")).url, "/mcp?a=1&b=2");
});

test("the tap ends with its server's status, whatever its size", async (t) => {
  const box = windowsHome(t);
  assert.equal((await box.run(["tap", "--", "node", "-e", "process.exit(9009)"])).status, 9009);
});

test("neither a call nor a killed tap leaves a process", async (t) => {
  const box = windowsHome(t);
  const server = ["shim", "--stubborn", "--daemon"];
  const called = startOf(await box.json(["call", "start", "--", ...server]));
  const tap = box.start([MCPLUMB, "tap", "--", ...server]);
  const tapped = await callOver(tap);
  tap.kill();
  await eventually(() => ![called.pid, called.daemon, tapped.pid].some(isRunning));
});

test("a daemon that a recorded server detaches outlives the tap", async (t) => {
  const box = windowsHome(t);
  const tap = box.start([MCPLUMB, "tap", "--", "shim", "--daemon"]);
  const { daemon } = await callOver(tap);
  box.defer(() => process.kill(daemon));
  tap.stdin.end();
  await new Promise((done) => tap.on("exit", done));
  await box.ok("list");
  assert.ok(isRunning(daemon));
});

test("the tap is upgraded while two older ones run", async (t) => {
  const box = windowsHome(t);
  box.write(DESKTOP, { mcpServers: { s: entry(["shim"]) } });
  const program = box.path("mcplumb.exe");
  fs.copyFileSync(MCPLUMB, program);
  const taps = [];
  for (const release of [1, 2, 3]) {
    fs.utimesSync(program, release * 1e8, release * 1e8);
    await box.output([program, "record", "on", "--all"]);
    const { command, args } = box.readJson(DESKTOP).mcpServers.s;
    assert.equal(fs.statSync(command).mtimeMs, release * 1e11);
    taps.push(box.start([command, ...args]));
    await callOver(taps.at(-1));
  }
  for (const tap of taps) tap.stdin.end();
  await Promise.all(taps.map(({ done }) => done));
  await box.output([program, "list"]);
  assert.deepEqual(fs.readdirSync(box.path(".mcplumb/bin")), ["mcplumb.exe"]);
});

test("arguments stay whole in a copy to Cline's CLI, and in one from there", async (t) => {
  const box = windowsHome(t);
  const args = ["D:\\my files\\", "u?a=1&b=2", "Name: two words"];
  box.write(CLINE, { mcpServers: {} });
  box.write(DESKTOP, { mcpServers: { s: entry(["node", SERVER, ...args]) } });
  await box.ok("copy claude-desktop/s --to cline");
  const child = throughCmd(box, box.readJson(CLINE).mcpServers.s);
  assert.deepEqual((await callOver(child)).args, args);
  child.stdin.end();
  await child.done;
  assert.deepEqual((await box.json("doctor cline/s")).findings, []);
  await box.ok("remove claude-desktop/s");
  await box.ok("copy cline/s --to claude-desktop");
  assert.deepEqual(box.readJson(DESKTOP).mcpServers.s.args, [SERVER, ...args]);
});

test("a script for cmd is neither recorded nor blamed", async (t) => {
  const box = windowsHome(t);
  const lines = [
    ["cmd", "/c", "cd /d C:\\&&shim x"],
    ["set", "A=1&&", "shim"],
    ["call", "shim"],
  ];
  for (const words of lines) {
    box.write(CLINE, { mcpServers: { s: entry(words) } });
    assert.equal((await box.json("record on cline/s")).error.code, "not-recordable");
    const { findings } = await box.json("doctor");
    assert.deepEqual(
      findings.filter(({ severity }) => severity === "error"),
      [],
    );
  }
});

test("the doctor mends a Cline entry whose tap has words that cmd cuts", async (t) => {
  const box = windowsHome(t);
  const tap = ["tap", "--client", "cline", "--name", "my files", "--", "shim", "x"];
  box.write(CLINE, { mcpServers: { "my files": entry([MCPLUMB, ...tap]) } });
  assert.deepEqual(
    (await box.json("doctor")).findings.map(({ code }) => code),
    ["stale-tap"],
  );
  await box.ok("doctor --fix --pick stale-tap");
  const child = throughCmd(box, box.readJson(CLINE).mcpServers["my files"]);
  assert.deepEqual((await callOver(child)).args, ["x"]);
  child.stdin.end();
  await child.done;
});
