import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { DATA, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { odd, speakTo } from "../support/servers.mjs";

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
  const holder = box.start([
    "flock",
    box.path(`${DATA}/traffic.lock`),
    "sh",
    "-c",
    "echo held; cat",
  ]);
  await eventually(() => holder.out());
  const [read, cleared] = await Promise.all([box.run("log"), box.json("log --clear")]);
  assert.deepEqual([read.status, read.out.includes("stored")], [0, true]);
  assert.equal(cleared.error.code, "database-locked");
  holder.stdin.end();
  await holder.done;
  await box.ok("log --clear");
});
