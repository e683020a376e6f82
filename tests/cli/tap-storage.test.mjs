// Storing never holds up the tap, and what is not stored shows as a gap.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { DATA, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { odd, speakTo } from "../support/servers.mjs";
import { PING, tap } from "../support/tap.mjs";

/** As another mcplumb would that is stuck in a write. It lets go when its input ends. */
async function holdLogLock(box) {
  const holder = box.start([
    "flock",
    box.path(`${DATA}/traffic.lock`),
    "sh",
    "-c",
    "echo held; cat",
  ]);
  await eventually(() => holder.out());
  return holder;
}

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
  await holdLogLock(box);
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

test("a message too large for the log shows as a gap, and pushes nothing out", async (t) => {
  const box = scratch(t);
  await box.ok("log --max-size 2");
  await box.ok(["call", "echo", "--", ...odd()]);
  const before = await box.frames();
  assert.notEqual(before.length, 0);
  const input = `${JSON.stringify({ jsonrpc: "2.0", method: "large", params: "y".repeat(3 << 20) })}\n`;
  await box.ok(["tap", "--name", "large", "--", "sh", "-c", "cat > /dev/null"], { input });
  assert.deepEqual(await box.frames("-server:large"), before);
  for (const filter of ["status:gap", "method:large"]) {
    const [frame, ...others] = await box.frames(filter);
    assert.deepEqual(
      [frame.raw.split(":")[0], others],
      [`A frame of ${input.length - 1} bytes was not stored`, []],
    );
  }
  assert.equal((await box.json("log --export all.jsonl")).gaps, 1);
});

for (const deleted of [DATA, `${DATA}/traffic.sqlite`]) {
  test(`a tap and a follower go on in a new log, after a gap, when ${deleted} is deleted`, async (t) => {
    const box = scratch(t);
    const tap = box.start([MCPLUMB, "tap", "--name", "live", "--", ...odd()]);
    const client = speakTo(tap);
    await client.greet();
    await client.request("tools/call", { name: "echo", arguments: { text: "early" } });
    const follower = box.start([MCPLUMB, "log", "--follow"]);
    await eventually(() => /response.*early/.test(follower.out()));

    // In one step, since a reader may start a new log at any moment.
    fs.renameSync(box.path(deleted), box.path("deleted"));
    fs.rmSync(box.path("deleted"), { recursive: true });
    // Its rows take the numbers that the tap's had.
    await box.ok("tap --name other -- cat", { input: "theirs\n" });
    await client.request("tools/call", { name: "echo", arguments: { text: "late" } });
    await eventually(
      () => /response.*late/.test(follower.out()) && follower.out().includes("theirs"),
    );
    tap.stdin.end();
    await tap.done;

    const kinds = async (filter) => (await box.frames(filter)).map(({ kind }) => kind);
    assert.deepEqual(await kinds("server:live"), ["gap", "request", "response", "exit"]);
    assert.deepEqual(await kinds("server:other"), ["start", "junk", "junk", "exit"]);
  });
}

test("while another process holds the log's lock, reading goes on and writing gives up", async (t) => {
  const box = scratch(t);
  await box.ok("tap -- cat", { input: "stored\n" });
  const holder = await holdLogLock(box);
  const [read, cleared] = await Promise.all([box.run("log"), box.json("log --clear")]);
  assert.deepEqual([read.status, read.out.includes("stored")], [0, true]);
  assert.equal(cleared.error.code, "database-locked");
  holder.stdin.end();
  await holder.done;
  await box.ok("log --clear");
});
