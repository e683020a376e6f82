import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { request as httpRequest } from "node:http";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import {
  CLINE,
  CODEX,
  DATA,
  DESKTOP,
  eventually,
  isAlive,
  MCPLUMB,
  scratch,
  seeded,
} from "../support/scratch.mjs";
import {
  answerMcp,
  everythingOver,
  freePort,
  launch,
  odd,
  php,
  reply,
  serve,
  speakTo,
} from "../support/servers.mjs";

const tap = (box, command, options) =>
  box.start([MCPLUMB, "tap", "--name", "s", "--", ...command], options);
const bytesOf = (frame) =>
  frame.raw_base64 ? Buffer.from(frame.raw_base64, "base64") : Buffer.from(frame.raw);

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';

test("any bytes in any chunking come out the same, and are all in the log", async (t) => {
  for (let seed = 1; seed <= 6; seed++) {
    const box = scratch(t);
    const random = seeded(seed);
    const piece = () =>
      [
        Buffer.from(PING),
        Buffer.from("\r\n"),
        Buffer.from("你好"),
        Buffer.from(Array.from({ length: random(3000) }, () => random(256))),
      ][random(4)];
    const sent = Buffer.concat(Array.from({ length: 60 }, piece));
    const child = tap(box, ["cat"]);
    for (let from = 0, length = 0; from < sent.length; from += length) {
      length = 1 + random(random(2) ? 5 : 2000);
      child.stdin.write(sent.subarray(from, from + length));
      await tick();
    }
    child.stdin.end();
    await child.done;
    assert.deepEqual(child.bytes(), sent);
    const logged = (await box.frames()).filter(
      ({ direction, kind }) => direction === "to-client" && kind !== "exit",
    );
    assert.deepEqual(
      Buffer.concat(
        logged.flatMap((frame) => [
          bytesOf(frame),
          Buffer.from(frame.kind === "fragment" ? "" : "\n"),
        ]),
      ),
      sent,
    );
  }
});

test("half a line is forwarded at once", async (t) => {
  const box = scratch(t);
  const child = tap(box, ["cat"]);
  child.stdin.write("half");
  await eventually(() => child.out() === "half");
});

test("a 50 MB message passes and is stored", async (t) => {
  const box = scratch(t);
  const child = tap(box, ["cat"]);
  child.stdin.write("half");
  child.stdin.end(`\n{"jsonrpc":"2.0","id":1,"result":"${"x".repeat(50_000_000)}"}\n`);
  await child.done;
  assert.equal(child.bytes().length, 50_000_042);
  assert.equal(await box.sql("traffic", "SELECT max(length(raw)) FROM frames"), "50000036");
});

test("stderr and the exit status pass through, and are recorded with the masked command", async (t) => {
  const box = scratch(t);
  assert.deepEqual(
    await tap(box, ["sh", "-c", "echo oops >&2; exit 9", "--token", "hunter2"]).done,
    {
      status: 9,
      signal: null,
      out: "",
      err: "oops\n",
    },
  );
  const [start, stderr, exit] = await box.frames();
  assert.deepEqual(
    [JSON.parse(start.raw).cwd, JSON.parse(start.raw).path, stderr.raw, exit.raw],
    [box.path("project"), box.env.PATH, "oops", "exit status 9"],
  );
  assert.match(start.raw, /"--token","••••••"/);
  assert.deepEqual(box.holding(DATA, "hunter2"), []);
});

test("a signal passes through, and what came before it is recorded", async (t) => {
  const box = scratch(t);
  for (const signal of ["SIGTERM", "SIGINT"]) {
    const child = tap(box, ["cat"]);
    child.stdin.write(`${signal}\n`);
    await eventually(() => child.out());
    child.kill(signal);
    assert.equal((await child.done).signal, signal);
    assert.equal((await box.frames(`${signal} status:junk`)).length, 2);
  }
});

test("a failure to start exits with 127, and is recorded", async (t) => {
  const box = scratch(t);
  const missing = await tap(box, ["no-such-program"]).done;
  assert.deepEqual([missing.status, missing.out], [127, ""]);
  assert.match((await box.frames("status:failed")).at(-1).raw, /no-such-program was not found/);
});

test("a killed tap leaves no orphan, and what it left pending shows as never answered", async (t) => {
  const box = scratch(t);
  const child = tap(box, odd("hang"), { env: { PIDS: box.path("pids") } });
  child.stdin.write(PING);
  await eventually(
    async () => (await box.frames("status:pending")).length === 1 && box.read("pids"),
  );
  child.kill("SIGKILL");
  await eventually(() => !box.read("pids").split(" ").some(isAlive));
  assert.equal((await box.frames("status:unanswered")).length, 1);
});

test("sixteen taps at full speed on a new database lose nothing", async (t) => {
  const box = scratch(t);
  const taps = Array.from({ length: 16 }, () => tap(box, ["cat"]));
  for (const child of taps) child.stdin.end(PING.repeat(1500));
  for (const { status, out, err } of await Promise.all(taps.map((child) => child.done)))
    assert.deepEqual([status, out.length, err], [0, PING.length * 1500, ""]);
  assert.equal(
    await box.sql("traffic", "SELECT count(*) FROM frames WHERE kind = 'request'"),
    String(16 * 3000),
  );
});

test("with the database locked, traffic flows, the user is told, and the loss shows as a gap", async (t) => {
  const box = scratch(t);
  await box.ok("log");
  const holder = box.start(["sqlite3", box.path(`${DATA}/traffic.sqlite`)]);
  holder.stdin.write("BEGIN IMMEDIATE; SELECT 'held';\n");
  await eventually(() => holder.out());
  const child = tap(box, ["cat"]);
  child.stdin.write(PING);
  await eventually(() => child.out() === PING && /not being stored.*locked/.test(child.err()));
  child.stdin.end();
  assert.equal((await child.done).status, 0);
  holder.stdin.end();
  await holder.done;
  assert.deepEqual(
    (await box.frames()).map(({ server, kind, raw }) => [server, kind, raw]),
    [["s", "gap", "4 frames could not be stored"]],
  );
});

test("a tap ends with its server's status while another writer keeps its turn", async (t) => {
  const box = scratch(t);
  await box.ok("log");
  const holder = box.start([
    "flock",
    box.path(`${DATA}/traffic.lock`),
    "sh",
    "-c",
    "echo held; cat",
  ]);
  await eventually(() => holder.out());
  const { status, err } = await tap(box, ["sh", "-c", "exit 9"]).done;
  assert.deepEqual([status, err], [9, "mcplumb: 2 frames could not be stored.\n"]);
});

test("past its bound the queue counts what it drops, and storing resumes", async (t) => {
  const box = scratch(t);
  await box.ok("log");
  const holder = box.start(["sqlite3", box.path(`${DATA}/traffic.sqlite`)]);
  holder.stdin.write("BEGIN IMMEDIATE; SELECT 'held';\n");
  await eventually(() => holder.out());
  const child = tap(box, ["sh", "-c", "head -n 130 > /dev/null; echo read"]);
  child.stdin.write(`${"x".repeat(1 << 20)}\n`.repeat(130));
  await eventually(() => child.out());
  holder.stdin.end();
  await child.done;
  const gaps = await box.sql(
    "traffic",
    "SELECT sum(CAST(CAST(raw AS TEXT) AS INTEGER)) FROM frames WHERE kind = 'gap'",
  );
  assert.ok(Number(gaps) > 0);
  assert.equal(
    Number(gaps) +
      Number(await box.sql("traffic", "SELECT count(*) FROM frames WHERE kind != 'gap'")),
    133,
  );
});

test("with the database damaged, traffic flows and the user is told", async (t) => {
  const box = scratch(t);
  const garbage = "not a database ".repeat(500);
  box.write(`${DATA}/traffic.sqlite`, garbage);
  const damaged = await box.run("tap -- cat", { input: PING });
  assert.deepEqual(
    [damaged.status, damaged.out, box.read(`${DATA}/traffic.sqlite`)],
    [0, PING, garbage],
  );
  assert.match(damaged.err, /is damaged/);
  assert.match((await box.fails("log")).err, /is damaged.*Move it away/s);
});

test("with the disk full, traffic flows and the user is told", async (t) => {
  const box = scratch(t);
  box.write("small/.keep", "");
  const script =
    'mount -t tmpfs -o size=8k none ~/small; cat /dev/zero > ~/small/fill 2> /dev/null; exec "$0" --data-dir ~/small tap -- cat';
  const full = await box.exec(
    ["unshare", "--map-root-user", "--mount", "sh", "-c", script, MCPLUMB],
    { input: PING },
  );
  assert.deepEqual([full.status, full.out], [0, PING]);
  assert.match(full.err, /disk may be full/);
});

test("the log keeps to its limit with no window open, oldest first, sparing what is pinned", async (t) => {
  const box = scratch(t);
  await box.ok("log --max-size 2");
  await box.ok("tap -- cat", { input: "pinned\nunpinned\n" });
  await box.sql("traffic", "UPDATE exchanges SET pinned = 1 WHERE subject = 'pinned'");
  await box.ok("tap -- cat", { input: `${`${"x".repeat(10_000)}\n`.repeat(400)}newest\n` });
  assert.ok(fs.statSync(box.path(`${DATA}/traffic.sqlite`)).size < 2.2 * 2 ** 20);
  const texts = async () => [
    ...new Set((await box.frames("status:junk !xxx")).map(({ raw }) => raw)),
  ];
  assert.deepEqual(await texts(), ["pinned", "newest"]);
  await box.ok("log --clear");
  assert.deepEqual(await texts(), ["pinned"]);
});

test("a recorded entry finds its data folder in a bare environment, and goes back without our data", async (t) => {
  const box = scratch(t);
  await box.ok(["add", "s", "--client", "cline", "--", ...odd()]);
  const before = box.read(CLINE);
  const elsewhere = ["--data-dir", box.path("my data")];
  await box.ok([...elsewhere, "record", "on", "--all"]);
  const { command, args } = box.readJson(CLINE).mcpServers.s;
  assert.equal(command, box.path("my data/bin/mcplumb"));
  await box.output([command, ...args], {
    input: PING,
    env: { HOME: box.path("project"), PATH: "" },
  });
  assert.match(await box.ok([...elsewhere, "log"]), /cline\/s → request/);
  fs.rmSync(box.path("my data"), { recursive: true });
  await box.ok("record off --all");
  assert.equal(box.read(CLINE), before);
});

test("a project's shared file is not recorded unasked", async (t) => {
  const box = scratch(t);
  await box.ok("add s --client cline -- x");
  box.write("project/.mcp.json", { mcpServers: { shared: { command: "x" } } });
  assert.match(await box.ok("record on --all"), /claude-code\/shared was left as it is/);
  assert.equal((await box.json("record on claude-code/shared")).error.code, "shared-file");
});

for (const [name, start, tool, wanted] of [
  ["the PHP server", php, "echo", /你说的是：hi/],
  [
    "Streamable HTTP with a session",
    (box) => everythingOver(box, "streamableHttp"),
    "echo",
    /Echo: hi/,
  ],
  ["legacy SSE", (box) => everythingOver(box, "sse"), "echo", /Echo: hi/],
]) {
  test(`the bridge gives Claude Desktop ${name}`, async (t) => {
    const box = scratch(t);
    await box.ok([
      "add",
      "s",
      "--client",
      "claude-desktop",
      "--url",
      await start(box),
      "--transport",
      "http",
      "--header",
      "Authorization: Bearer hunter2hunter2",
    ]);
    const written = box.readJson(DESKTOP).mcpServers.s;
    assert.doesNotMatch(written.args.join(" "), /hunter2/);
    const child = launch(box, written);
    const client = speakTo(child);
    assert.ok((await client.request("server/discover", {})).error);
    await client.greet();
    assert.match(
      (await client.request("tools/call", { name: tool, arguments: { message: "hi" } })).result
        .content[0].text,
      wanted,
    );
    child.stdin.end();
    assert.equal((await child.done).status, 0);
    const frames = await box.frames("tool:echo");
    assert.ok(child.out().includes(`${frames.find(({ kind }) => kind === "response").raw}\n`));
    assert.deepEqual(
      frames[0].http.headers.find(([header]) => header === "authorization"),
      ["authorization", "Bearer ••••••"],
    );
    assert.ok(frames.some(({ http }) => http?.status >= 200));
  });
}

test("the bridge turns an HTTP failure into that request's error, and the next request still works", async (t) => {
  const box = scratch(t);
  let session = "first";
  const server = await serve(box, (request, response) => {
    if (request.body.includes("broken")) return reply(response, 500, "<h1>oops</h1>");
    if (!request.body.includes('"initialize"') && request.headers["mcp-session-id"] !== session)
      return reply(response, 404, "");
    answerMcp(request, response, { "mcp-session-id": session });
  });
  const client = speakTo(box.start([MCPLUMB, "tap", "--url", server.url]));
  await client.greet();
  assert.match((await client.request("broken")).error.message, /HTTP 500/);
  session = "second";
  assert.equal((await client.request("tools/list")).result.tools.length, 1);
  assert.equal(client.messages().length, 3);
});

test("the bridge says when nothing answers", async (t) => {
  const box = scratch(t);
  const dead = speakTo(
    box.start([MCPLUMB, "tap", "--url", `http://127.0.0.1:${await freePort(box)}`]),
  );
  assert.match((await dead.greet()).error.message, /Nothing answers/);
});

async function addWithToolOff(box, client) {
  await box.ok(["add", "s", "--client", client, "--", ...odd()]);
  await box.ok(`disable ${client}/s --tool die`);
}

test("a tool is switched off with the client's own setting, where it has one", async (t) => {
  const box = scratch(t);
  await addWithToolOff(box, "codex");
  assert.match(box.read(CODEX), /^disabled_tools = \["die"\]$/m);
});

test("the tap keeps a switched-off tool out of the list, and says so", async (t) => {
  const box = scratch(t);
  await addWithToolOff(box, "cline");
  const child = launch(box, box.readJson(CLINE).mcpServers.s);
  assert.deepEqual(
    (await speakTo(child).request("tools/list")).result.tools.map(({ name }) => name),
    ["echo", "hang", "big", "deep", "flood", "fail"],
  );
  child.stdin.end();
  await child.done;
  assert.equal((await box.frames("Hidden"))[0].raw, "Hidden from the client: die");
});

test("each tool is listed with its cost, its calls and whether it is on", async (t) => {
  const box = scratch(t);
  for (const client of ["codex", "cline"]) await addWithToolOff(box, client);
  const child = launch(box, box.readJson(CLINE).mcpServers.s);
  await speakTo(child).request("tools/call", { name: "echo" });
  child.stdin.end();
  await child.done;
  await box.ok("probe");
  const costs = (await box.json("tools")).tools.filter(({ tool }) =>
    ["echo", "die"].includes(tool),
  );
  assert.deepEqual(
    costs.map(({ client, tool, calls, enabled }) => `${client} ${tool} ${calls} ${enabled}`),
    ["cline die 0 false", "cline echo 1 true", "codex die null false", "codex echo null true"],
  );
  assert.ok(costs.every(({ tokens }) => tokens > 15 && tokens < 40));
});

const ANSWER = '{ "jsonrpc":"2.0",\n "id":1, "result":{"n":1.50} }';

/** The proxy, before a server that answers a POST plainly, a PUT in gzip and a GET with an open stream. */
async function startProxy(box) {
  const upstream = await serve(box, (request, response) => {
    if (request.method === "POST")
      return reply(response, 201, ANSWER, { "x-extra": "kept", location: `${upstream.url}/next` });
    if (request.method === "PUT")
      return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(ANSWER));
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(`: hi\nevent: endpoint\ndata: ${upstream.url}/message\n\n`);
    response.on("close", () => {
      upstream.streamClosed = true;
    });
  });
  const proxy = box.start([MCPLUMB, "--json", "proxy", `${upstream.url}/mcp`]);
  const { url } = await eventually(() => JSON.parse(proxy.out()));
  const send = async (method, headers, body) =>
    (await once(httpRequest(url, { method, headers }).end(body), "response"))[0];
  return { upstream, origin: new URL(url).origin, send };
}

const answersInLog = async (box) =>
  (await box.frames("status:ok")).filter(({ raw }) => raw === ANSWER).length;

test("the proxy changes nothing in a request but its host", async (t) => {
  const { upstream, send } = await startProxy(scratch(t));
  await send("POST", { "mcp-param-x": "y" }, PING);
  const [{ headers, body }] = upstream.seen;
  assert.deepEqual(
    [body, headers["mcp-param-x"], headers.accept, headers.host],
    [PING, "y", undefined, `127.0.0.1:${upstream.port}`],
  );
});

test("the proxy changes nothing in a response but the server's address, and records it", async (t) => {
  const box = scratch(t);
  const { origin, send } = await startProxy(box);
  const response = await send("POST", {}, PING);
  assert.deepEqual(
    [
      response.statusCode,
      response.headers["x-extra"],
      String(Buffer.concat(await response.toArray())),
    ],
    [201, "kept", ANSWER],
  );
  assert.deepEqual(response.headersDistinct.location, [`${origin}/next`]);
  await eventually(async () => (await answersInLog(box)) === 1);
});

test("the proxy passes a compressed response on as it is, and records it decompressed", async (t) => {
  const box = scratch(t);
  const { send } = await startProxy(box);
  assert.deepEqual(Buffer.concat(await (await send("PUT", {}, PING)).toArray()), gzipSync(ANSWER));
  await eventually(async () => (await answersInLog(box)) === 1);
});

test("the proxy streams, and passes a disconnect on", async (t) => {
  const { upstream, origin, send } = await startProxy(scratch(t));
  const stream = await send("GET");
  assert.equal(
    String((await once(stream, "data"))[0]),
    `: hi\nevent: endpoint\ndata: ${origin}/message\n\n`,
  );
  stream.destroy();
  await eventually(() => upstream.streamClosed);
});

test("the proxy refuses a foreign Host or Origin", async (t) => {
  const { upstream, send } = await startProxy(scratch(t));
  for (const foreign of [{ host: "other.test" }, { origin: "http://other.test" }])
    assert.equal((await send("POST", foreign, PING)).statusCode, 403);
  assert.equal(upstream.seen.length, 0);
});

test("the proxy passes a token on, and does not store it", async (t) => {
  const box = scratch(t);
  const { upstream, send } = await startProxy(box);
  await send("POST", {}, "grant_type=refresh_token&refresh_token=hunter2");
  assert.equal(upstream.seen[0].body, "grant_type=refresh_token&refresh_token=hunter2");
  await eventually(async () => (await box.frames("grant_type")).length > 0);
  assert.deepEqual(box.holding(DATA, "hunter2"), []);
});
