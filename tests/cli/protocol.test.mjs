import assert from "node:assert/strict";
import { test } from "node:test";
import { agreeableBrowser, protectedServer } from "../support/authorization.mjs";
import { CLINE, DATA, eventually, isAlive, MCPLUMB, scratch } from "../support/scratch.mjs";
import {
  answerMcp,
  everythingOver,
  greeting,
  launch,
  odd,
  official,
  python,
  reply,
  serve,
  speakTo,
} from "../support/servers.mjs";

const probe = async (box, args, options) =>
  (await box.json(["probe", ...args], options)).servers[0];
const GREET = ["get_greeting", "--args", '{"language":"zh","name":"小明"}'];

for (const [pin, revision] of [
  ["mcp-1.6", "2024-11-05"],
  ["mcp-1.9", "2025-03-26"],
  ["mcp-1.12", "2025-06-18"],
  ["mcp-1", "2025-11-25"],
]) {
  test(`the greeting server on ${pin} speaks ${revision}`, async (t) => {
    const box = scratch(t);
    assert.equal((await probe(box, ["--", ...greeting(pin)])).protocol, revision);
    assert.equal(await box.ok(["call", ...GREET, "--", ...greeting(pin)]), "你好，小明\n");
  });
}

test("a dual-era server is met in the modern era, or in the one that is forced", async (t) => {
  const box = scratch(t);
  const time = ["--", ...python("mcp-2", "-m", "mcp_server_time", "--local-timezone", "UTC")];
  assert.match(
    await box.ok(["call", "get_current_time", "--args", '{"timezone":"UTC"}', ...time]),
    /datetime/,
  );
  // A slow start makes both openings wait in its input, so only what follows the first answer is certain.
  const frames = await box.frames();
  const answered = frames.findIndex(({ kind }) => kind === "response");
  assert.equal(frames[answered].method, "server/discover");
  const sentLater = frames.slice(answered).filter(({ direction }) => direction === "to-server");
  assert.deepEqual(
    sentLater.map(({ method }) => method),
    ["tools/list", "tools/call"],
  );
  assert.equal((await probe(box, time)).protocol, "2026-07-28");
  assert.equal((await probe(box, ["--protocol", "2025-03-26", ...time])).protocol, "2025-03-26");
});

test("the era is found after an error, after silence and after an exit", async (t) => {
  for (const [fault, starts] of [
    ["none", 1],
    ["ignores-unknown", 1],
    ["exits-on-unknown", 2],
  ]) {
    const box = scratch(t);
    assert.equal((await probe(box, ["--", ...odd(fault)])).protocol, "2025-06-18");
    assert.equal((await box.frames()).filter(({ kind }) => kind === "start").length, starts, fault);
  }
});

for (const transport of ["streamableHttp", "sse"]) {
  test(`server-everything over ${transport}`, async (t) => {
    const box = scratch(t);
    const url = await everythingOver(box, transport);

    await t.test("is found when it is in no file, whatever transport is named", async () => {
      assert.equal(
        (await probe(box, ["--url", url, "--transport", "http"])).transport,
        transport === "sse" ? "sse" : "http",
      );
    });

    await t.test("runs a tool, with its progress in the log", async () => {
      assert.match(
        await box.ok([
          "call",
          "--url",
          url,
          "trigger-long-running-operation",
          "--args",
          '{"duration":0.2,"steps":2}',
        ]),
        /completed/,
      );
      assert.equal(
        (await box.frames("tool:trigger-long*")).filter(
          ({ method }) => method === "notifications/progress",
        ).length,
        2,
      );
    });

    await t.test("gives a resource", async () => {
      const { resources } = await box.json(["show", "--url", url]);
      assert.match(await box.ok(["read", "--url", url, resources[0].uri]), /Everything/);
    });

    await t.test("gives a prompt", async () => {
      assert.match(
        await box.ok(["prompt", "--url", url, "args-prompt", "--args", '{"city":"杭州"}']),
        /杭州/,
      );
    });
  });
}

test("a task of the modern era is followed to its result", async (t) => {
  const box = scratch(t);
  assert.equal(await box.ok(["call", "echo", "--", ...odd("modern")]), "task t1 is done\n");
});

test("a task of the legacy era is followed to its result", async (t) => {
  const box = scratch(t);
  assert.match(
    await box.ok([
      "call",
      "simulate-research-query",
      "--args",
      '{"topic":"pipes"}',
      "--",
      ...official("everything", "stdio"),
    ]),
    /Research Report: pipes/,
  );
});

test("numbers and key order arrive as they were typed", async (t) => {
  const box = scratch(t);
  const typed = '{"z":9007199254740995,"a":1.50,"n":null}';
  assert.ok(
    (await box.ok(["call", "echo", "--args", "-", "--", ...odd()], { input: typed })).includes(
      typed,
    ),
  );
});

for (const [fault, server, code, evidence] of [
  ["is missing", ["no-such-program"], "command-not-found", /PATH=/],
  ["crashes", odd("crash"), "exited", /boom: 配置缺失/],
  ["hangs", odd("hang"), "no-answer"],
  ["glues text to its reply", odd("glued"), "reply-garbled", /^loading\.\.\./],
  ["turns an id into a string", odd("string-id"), "reply-id-type", /"id":"\d"/],
  ["replies in GBK", odd("gbk"), "reply-not-utf8"],
  ["spreads a reply over lines", odd("pretty"), "stdout-junk"],
  ["ends no line", odd("no-newline"), "stdout-junk"],
  ["has pages without end", odd("pages"), "endless-pages"],
]) {
  test(`a server that ${fault} gives ${code}`, async (t) => {
    const box = scratch(t);
    const timeout = code === "no-answer" || code === "stdout-junk" ? "2" : "20";
    const { ok, findings } = await probe(box, ["--timeout", timeout, "--", ...server]);
    assert.deepEqual([ok, findings[0].code], [false, code]);
    if (evidence) assert.match(findings[0].evidence, evidence);
  });
}

test("a crash is reported with its exit status", async (t) => {
  const box = scratch(t);
  assert.match((await box.fails(["probe", "--", ...odd("crash")])).out, /exit status 3/);
});

test("junk is reported and logged without stopping the probe, and cannot drive the terminal", async (t) => {
  const box = scratch(t);
  const printed = await box.ok(["probe", "--", ...odd("banner")]);
  for (const text of [printed, await box.ok("log")])
    assert.ok(text.includes("[env] loaded 2 values") && !text.includes("\x1b"), text);
  assert.equal((await box.frames("status:junk"))[0].raw, "\x1b[31m[env] loaded 2 values");
});

test("a flood on stderr does not stop the probe", async (t) => {
  const box = scratch(t);
  assert.equal((await probe(box, ["--", ...odd("noisy")])).ok, true);
});

const callOdd = (box, tool, ...more) => box.json(["call", tool, ...more, "--", ...odd()]);

test("a call that hangs is cancelled at its time limit", async (t) => {
  const box = scratch(t);

  assert.equal((await callOdd(box, "hang", "--timeout", "1.5")).error.code, "no-answer");
  assert.equal(
    (await box.frames("tool:hang status:cancelled")).at(-1).method,
    "notifications/cancelled",
  );
});

test("a flood of notifications does not extend a call's time limit", async (t) => {
  const box = scratch(t);
  assert.equal((await callOdd(box, "flood", "--timeout", "1.5")).error.code, "no-answer");
});

test("a call whose server dies gives the exit status, and shows as unanswered", async (t) => {
  const box = scratch(t);
  assert.match((await callOdd(box, "die")).error.message, /exit status 7/);
  assert.equal((await box.frames("tool:die status:unanswered")).length, 1);
});

test("a result that is too large is refused", async (t) => {
  const box = scratch(t);
  assert.equal(
    (await callOdd(box, "big", "--args", '{"bytes":140000000}')).error.code,
    "message-too-large",
  );
});

test("a deeply nested result is printed whole", async (t) => {
  const box = scratch(t);
  assert.ok(
    (await box.ok(["--json", "call", "deep", "--", ...odd()])).includes("[".repeat(50_000)),
  );
});

test("a tool's error exits with 1", async (t) => {
  const box = scratch(t);
  assert.equal((await box.run(["call", "fail", "--", ...odd()])).status, 1);
});

const pids = (box, file) => box.read(file).split(" ");

test("no process outlives a probe that ends", async (t) => {
  const box = scratch(t);

  await box.ok(["probe", "--env", `PIDS=${box.path("ended")}`, "--", ...odd("daemon")]);
  assert.equal(pids(box, "ended").length, 3);
  await eventually(() => !pids(box, "ended").some(isAlive));
});

test("no process outlives a probe that is killed", async (t) => {
  const box = scratch(t);
  const probing = box.start([
    MCPLUMB,
    "probe",
    "--env",
    `PIDS=${box.path("killed")}`,
    "--",
    ...odd("hang"),
  ]);
  await eventually(() => pids(box, "killed").length === 2);
  probing.kill("SIGKILL");
  await eventually(() => !pids(box, "killed").some(isAlive));
});

test("credentials follow a redirect only within their origin, and are never stored", async (t) => {
  const box = scratch(t);
  const elsewhere = await serve(box, answerMcp);
  const server = await serve(box, (request, response) => {
    const location = { "/away": `${elsewhere.url}/mcp`, "/near": "/mcp" }[
      request.url.split("?")[0]
    ];
    return location ? reply(response, 307, "", { location }) : answerMcp(request, response);
  });
  const at = (path) =>
    probe(box, [
      "--url",
      `${server.url}${path}?api_key=hunter3`,
      "--header",
      "X-Odd-Name: hunter2",
    ]);
  assert.equal((await at("/near")).ok, true);
  assert.equal((await at("/away")).findings[0].code, "http-redirect");
  assert.deepEqual(
    [elsewhere.seen, server.seen[1].headers["x-odd-name"], box.holding(DATA, "hunter")],
    [[], "hunter2", []],
  );
});

test("saved calls run together, from the store or from a file, with an exit status for CI", async (t) => {
  const box = scratch(t);
  const save = (name, text) =>
    box.ok([
      "call",
      ...GREET,
      "--save",
      name,
      "--expect",
      JSON.stringify({ content: [{ text }] }),
      "--",
      ...greeting(),
    ]);
  await save("right", "你好，小明");
  await save("wrong", "hello");
  await box.ok("saved run right");
  const failed = await box.run(
    `saved run --file ${box.write("calls.json", await box.ok("--json saved list"))} --data-dir ${box.path("other")}`,
  );
  assert.equal(failed.status, 1);
  assert.match(failed.out, /✓ right\n✗ wrong\n.*\/content\/0\/text/);
});

test("running a saved call that does not exist fails", async (t) => {
  const box = scratch(t);
  await box.ok(["call", "echo", "--save", "right", "--", ...odd()]);
  await box.fails("saved run typo");
});

async function addProtectedServer(box) {
  agreeableBrowser(box);
  const { url, state } = await protectedServer(box);
  await box.ok(`add s --client cline --url ${url}`);
  return state;
}

test("a server that wants a sign-in says so, and is not recorded", async (t) => {
  const box = scratch(t);
  await addProtectedServer(box);
  assert.equal((await probe(box, ["cline/s"])).findings[0].code, "needs-sign-in");
  assert.equal((await box.json("record on cline/s")).error.code, "not-recordable");
});

test("bridges that all need a new token at once renew it once", async (t) => {
  const box = scratch(t);
  const state = await addProtectedServer(box);
  await box.ok("login cline/s");
  await box.ok("record on cline/s");
  state.valid = "revoked";
  const bridges = Array.from({ length: 6 }, () =>
    speakTo(launch(box, box.readJson(CLINE).mcpServers.s)),
  );
  const answers = await Promise.all(bridges.map((bridge) => bridge.greet()));
  assert.deepEqual([answers.filter((answer) => answer.result).length, state.refreshes], [6, 1]);
  assertTokensOnlyInLogins(box);
});

test("each step of a sign-in is in the log, and no token is", async (t) => {
  const box = scratch(t);
  await addProtectedServer(box);
  await box.ok("login cline/s");
  const steps = (await box.frames("via:playground"))
    .map((frame) => `${frame.http?.url} ${frame.raw}`)
    .join("\n");
  for (const step of [
    "oauth-protected-resource",
    "/register",
    "Sign-in page",
    "came back",
    "/token",
  ])
    assert.ok(steps.includes(step), step);
  assertTokensOnlyInLogins(box);
});

function assertTokensOnlyInLogins(box) {
  assert.deepEqual(
    box.holding(DATA, "secret-").map((file) => file.split("/")[0]),
    ["logins"],
  );
}

test("signing out ends the access", async (t) => {
  const box = scratch(t);
  await addProtectedServer(box);
  await box.ok("login cline/s");
  assert.equal((await probe(box, ["cline/s"])).ok, true);
  await box.ok("logout cline/s");
  assert.equal((await probe(box, ["cline/s"])).ok, false);
});
