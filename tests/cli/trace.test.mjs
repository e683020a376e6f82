import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { events, gateway, stream } from "../support/gateway.mjs";
import { CLAUDE, DATA, eventually, MCPLUMB, SETTINGS, scratch } from "../support/scratch.mjs";
import { entry, freePort, odd, reply, serve } from "../support/servers.mjs";
import { asking, standInClaude } from "../support/trace.mjs";

const SSE = { "content-type": "text/event-stream" };
const requests = async (box) => (await box.json("log --models")).requests;
const codes = async (box) => (await box.json("doctor")).findings.map(({ code }) => code);

test("a request and its response pass unchanged, and its credentials are not stored", async (t) => {
  const box = scratch(t);
  const secrets = ["bearer-0123456789", "plain-0123456789", "query-0123456789"];
  const { url, seen } = await serve(box, (_, response) =>
    reply(response, 401, { error: { message: `Invalid API key: ${secrets.join(" ")}` } }),
  );
  const trace = standInClaude(box, `${url}/api`);
  const headers = { authorization: `Bearer ${secrets[0]}`, "x-team": secrets[1], accept: "a/b" };
  const body = { model: "m", messages: [{ content: `env says ${secrets[0]}` }] };
  const path = `/v1/messages?beta=true&k=${secrets[2]}`;
  const { out, err } = await box.run(trace(asking(body, headers, path)));
  const { host: _, "content-length": __, ...passed } = seen[0].headers;
  assert.deepEqual(
    [seen[0].url, passed, seen[0].body],
    [`/api${path}`, headers, JSON.stringify(body)],
  );
  assert.ok(JSON.parse(out).error.message.endsWith(secrets.join(" ")));
  assert.match(err, /1, of which 1 failed/);
  assert.doesNotMatch(err, /0123456789/);
  assert.deepEqual(box.holding(DATA, "0123456789"), []);
  const [{ status, http_status, problem }] = await requests(box);
  assert.deepEqual([status, http_status, problem.code], ["failed", 401, "bad-key"]);
});

test("each piece of a stream reaches the client before the next is sent", async (t) => {
  const box = scratch(t);
  let child;
  const { url } = await serve(box, async (request, response) => {
    response.writeHead(200, SSE);
    for (const piece of events(request)) {
      response.write(piece);
      await eventually(() => child.out().endsWith(piece));
    }
    response.end();
  });
  child = box.start([MCPLUMB, ...standInClaude(box, url)(asking())]);
  assert.equal((await child.done).status, 0);
  const kinds = (await box.frames("via:trace")).map(({ kind }) => kind);
  assert.deepEqual(kinds, ["model-request", "first-token", "model-reply"]);
});

for (const [encoding, pack] of [
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
]) {
  test(`a response in ${encoding} stays packed for the client, and is read for the log`, async (t) => {
    const box = scratch(t);
    let packed;
    const { url } = await serve(box, (request, response) => {
      packed = pack(events(request, { call: { name: "t", arguments: "{}" } }).join(""));
      response.writeHead(200, { ...SSE, "content-encoding": encoding }).end(packed);
    });
    const child = box.start([MCPLUMB, ...standInClaude(box, url)(asking())]);
    await child.done;
    assert.deepEqual(child.bytes(), packed);
    const [{ status, picked, tokens }] = await requests(box);
    assert.deepEqual([status, picked[0].name, tokens.output], ["ok", "t", 1]);
  });
}

test("the relay serves only its client, and follows no redirect itself", async (t) => {
  const box = scratch(t);
  const other = await gateway(box);
  const { url, seen } = await serve(box, (request, response) => {
    const location =
      { "/v1/messages": "/moved/messages" }[request.url] ?? `${other.url}/v1/messages`;
    response.writeHead(307, { location }).end();
  });
  const out = await box.ok(
    standInClaude(
      box,
      url,
    )(`
      const first = await post("/v1/messages", "{}");
      const second = await post(first.headers.location, "{}");
      const bare = await post(new URL("/v1/messages", settings.env.ANTHROPIC_BASE_URL).href, "{}");
      console.log(second.headers.location, bare.statusCode);
      process.exit(0)`),
  );
  assert.equal(out, `${other.url}/v1/messages 404\n`);
  assert.deepEqual(
    [seen.map((it) => it.url), other.seen],
    [["/v1/messages", "/moved/messages"], []],
  );
});

test("a reply that breaks off is told from one that the client left", async (t) => {
  const box = scratch(t);
  const { url } = await serve(box, (request, response) => {
    response.writeHead(200, SSE).write(events(request).slice(0, 3).join(""));
    if (request.body.includes("cut")) response.end();
  });
  const trace = standInClaude(box, url);
  await box.ok(trace(asking({ model: "cut" })));
  await box.ok(trace(`(await post("/v1/messages", "{}")).on("data", () => process.exit(0))`));
  assert.deepEqual(
    (await requests(box)).map(({ status, problem }) => [status, problem?.code]),
    [
      ["failed", "model-stream-cut"],
      ["cancelled", undefined],
    ],
  );
});

test("the terminal, the exit status and signals are the client's", async (t) => {
  const box = scratch(t);
  const trace = standInClaude(box, "http://127.0.0.1:9");
  const echo = await box.run(trace("process.stdin.pipe(process.stdout); process.exitCode = 7"), {
    input: "typed",
  });
  assert.deepEqual([echo.status, echo.out], [7, "typed"]);
  assert.equal((await box.run(trace("process.kill(process.pid, 'SIGHUP')"))).signal, "SIGHUP");
  const waits =
    "process.on('SIGTERM', () => process.exit(3)); console.log('up'); process.stdin.resume()";
  const child = box.start([MCPLUMB, ...trace(waits)]);
  await eventually(() => child.out());
  child.kill("SIGTERM");
  assert.equal((await child.done).status, 3);
  assert.equal((await box.run("trace -- ./nowhere/codex")).status, 127);
  assert.match((await box.fails("trace -- node")).err, /one of: codex, claude/);
});

test("a server's secret is in no argument, and not even a crash leaves a file behind", async (t) => {
  const box = scratch(t);
  box.env.TMPDIR = box.path("tmp");
  fs.mkdirSync(box.env.TMPDIR);
  box.write(CLAUDE, { mcpServers: { s: entry(odd(), { env: { TOKEN: "server-0123456789" } }) } });
  const trace = standInClaude(box, "http://127.0.0.1:9");
  const before = [box.read(CLAUDE), box.read(SETTINGS)];
  const { out, signal } = await box.run(
    trace(
      `
      console.log(JSON.stringify([process.argv.slice(0, -1), settings, config.mcpServers.s]));
      process.kill(process.ppid, "SIGKILL")`,
      "--settings",
      '{"env":{"MINE":"1"}}',
    ),
  );
  const [words, settings, server] = JSON.parse(out);
  assert.doesNotMatch(words.join(" "), /0123456789|MINE/);
  assert.deepEqual(
    [settings.env.MINE, server.args[0], server.env.TOKEN],
    ["1", "tap", "server-0123456789"],
  );
  assert.deepEqual([signal, fs.readdirSync(box.env.TMPDIR)], ["SIGKILL", []]);
  assert.deepEqual([box.read(CLAUDE), box.read(SETTINGS)], before);
});

test("what a run must not be given is left as it is, and named", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { web: { type: "http", url: "https://mcp.example/mcp" } } });
  box.write("project/.mcp.json", { mcpServers: { theirs: entry(odd()) } });
  box.write("project/.claude/settings.json", {
    enableAllProjectMcpServers: true,
    env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:10" },
  });
  const trace = standInClaude(box, "http://127.0.0.1:9");
  const { out, err } = await box.run(trace("console.log(JSON.stringify([settings, config]))"));
  assert.deepEqual(JSON.parse(out), [{ env: {} }, null]);
  assert.match(err, /model are not recorded.*not trusted that folder/);
  assert.match(err, /claude-code\/web is not recorded.*signed in/);
});

test("a proxy is kept away from the relay, and still used for the gateway", async (t) => {
  const box = scratch(t);
  const proxy = await serve(box, (request, response) => stream(response, events(request)));
  Object.assign(box.env, { HTTP_PROXY: proxy.url, NO_PROXY: "intra.test" });
  const trace = standInClaude(box, "http://gateway.test");
  const out = await box.ok(trace(`console.log(settings.env.NO_PROXY); ${asking()}`));
  assert.match(out, /^intra\.test,127\.0\.0\.1\nevent: message_start/);
  assert.equal(proxy.seen[0].url, "http://gateway.test/v1/messages");
});

test("the doctor reports a run's findings until what they rest on changes", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { seen: entry(odd()), unseen: entry(odd()) } });
  const trace = standInClaude(box, `http://127.0.0.1:${await freePort(box)}`);
  await box.ok(trace(asking({ model: "m", tools: [{ name: "mcp__seen__echo" }] })));
  const ofModel = (await box.json("doctor")).findings.filter(({ layer }) => layer === "model");
  assert.deepEqual(
    ofModel.map(({ code }) => code),
    ["not-offered", "unreachable"],
  );
  assert.match(ofModel[0].message, /claude-code\/unseen/);
  standInClaude(box, "http://127.0.0.1:9");
  assert.ok(!(await codes(box)).includes("unreachable"));
  await box.ok("disable claude-code/unseen");
  assert.ok(!(await codes(box)).includes("not-offered"));
});

test("a traced run survives an export, and is whole in a HAR file", async (t) => {
  const box = scratch(t);
  const { url } = await gateway(box, { call: () => ({ name: "t", arguments: '{"a":1}' }) });
  const out = await box.ok(standInClaude(box, url)(asking()));
  const [{ exchange: _, ...before }] = await requests(box);
  await box.ok("log --export run.har");
  assert.equal(box.readJson("project/run.har").log.entries[0].response.content.text, out);
  await box.ok("log --export run.jsonl");
  await box.ok("log --clear");
  await box.ok("log --import run.jsonl");
  const [{ exchange: __, ...after }] = await requests(box);
  assert.deepEqual(after, before);
});

test("after a switch, a running trace sends nothing more to the old gateway", async (t) => {
  const box = scratch(t);
  const { url, seen } = await gateway(box);
  const script = `console.log("up");
    await new Promise((go) => process.stdin.once("data", go));
    process.stdin.destroy();
    ${asking({ model: "m" }, { authorization: "Bearer key-of-the-other" })}`;
  const child = box.start([MCPLUMB, ...standInClaude(box, url)(script)]);
  await eventually(() => child.out());
  await box.ok("profile add other --base-url http://127.0.0.1:9");
  await box.ok("profile use other --client claude-code");
  child.stdin.end("go");
  assert.match((await child.done).out, /has been changed during this trace/);
  assert.deepEqual(seen, []);
});

test("a run with options of its own leaves the doctor no finding, and names their servers", async (t) => {
  const box = scratch(t);
  const trace = standInClaude(box, `http://127.0.0.1:${await freePort(box)}`);
  const { err } = await box.run(trace(asking(), "--model", "typo", "--mcp-config", "{}"));
  assert.match(err, /servers that --mcp-config gives are not recorded.*request for m failed/s);
  assert.deepEqual(await codes(box), []);
});
