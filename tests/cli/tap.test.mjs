// The stdio tap with real shells and signals. What needs neither is in tests/portable.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { DATA, eventually, isAlive, scratch, seeded } from "../support/scratch.mjs";
import { odd } from "../support/servers.mjs";
import { PING, tap } from "../support/tap.mjs";

const bytesOf = (frame) =>
  frame.raw_base64 ? Buffer.from(frame.raw_base64, "base64") : Buffer.from(frame.raw);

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
