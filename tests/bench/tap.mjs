import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { MCPLUMB, TOOLS } from "../support/scratch.mjs";
import { descendants, median, memory, percentile, repeat, report } from "./measure.mjs";

const message = (id) =>
  Buffer.from(
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"echo","arguments":{"text":"${"x".repeat(110)}"}}}\n`,
  );
const pause = new Int32Array(new SharedArrayBuffer(4));

/** Blocking pipes, so that Node's event loop is not in the measurement. */
function connect(box, words) {
  const [inner, outer] = [0, 1].map(() => []);
  for (const name of ["in", "out"]) {
    fs.rmSync(box.path(name), { force: true });
    execFileSync("mkfifo", [box.path(name)]);
    const holder = fs.openSync(box.path(name), "r+");
    const [reader, writer] = [fs.openSync(box.path(name), "r"), fs.openSync(box.path(name), "w")];
    inner.push(name === "in" ? reader : writer);
    outer.push(name === "in" ? writer : reader);
    fs.closeSync(holder);
  }
  const started = performance.now();
  const child = box.start(words, { stdio: [...inner, "ignore"] });
  for (const end of inner) fs.closeSync(end);
  const answer = Buffer.alloc(1024);
  function roundTrip(id) {
    const bytes = message(id);
    const sent = performance.now();
    fs.writeSync(outer[0], bytes);
    for (let read = 0; read < bytes.length; )
      read += fs.readSync(outer[1], answer) || Number.POSITIVE_INFINITY;
    return (performance.now() - sent) * 1000;
  }
  roundTrip(0);
  const close = () => {
    fs.closeSync(outer[0]);
    return child.done.then(() => fs.closeSync(outer[1]));
  };
  return { child, roundTrip, close, startup: performance.now() - started };
}

/** Left alone, the time that an idle core takes to wake decides the result, so each run is either paced or pinned. */
export async function tap(box) {
  console.log("  a message every millisecond, on any core:");
  const samples = await compare(box, 1);
  reportFootprint(samples);

  console.log("  back to back, all on one core:");
  const taskset = (...args) =>
    String(execFileSync("taskset", ["--cpu-list", "--pid", ...args, process.pid]));
  const cores = taskset().split(":")[1].trim();
  taskset(Number.parseInt(cores, 10));
  await compare(box, 0).finally(() => taskset(cores));
}

async function compare(box, gap) {
  const relays = {
    direct: ["cat"],
    tee: ["sh", "-c", "tee requests.log | cat | tee answers.log"],
    "mcplumb tap": [MCPLUMB, "tap", "--", "cat"],
    MCPHawk: [`${TOOLS}/mcphawk/bin/mcphawk`, "wrap", "--", "cat"],
  };
  const samples = Object.fromEntries(
    Object.keys(relays).map((name) => [name, { trips: [], starts: [] }]),
  );
  // Taking turns spreads the machine's noise over all of them.
  for (let round = 0; round < 7; round++) {
    for (const [name, words] of Object.entries(relays)) {
      const { child, roundTrip, close, startup } = connect(box, words);
      samples[name].starts.push(startup);
      await sleep(200);
      samples[name].trips.push(
        ...(await repeat(1000, (id) => Atomics.wait(pause, 0, 0, gap) && roundTrip(id + 1))),
      );
      const pids = [child.pid, ...descendants(child.pid)];
      Object.assign(samples[name], { megabytes: memory(pids), own: memory(pids, "Pss_Anon") });
      await close();
    }
  }
  const trip = (name) => median(samples[name].trips);
  for (const [name, { trips }] of Object.entries(samples))
    report(
      `${name}: round trip, median (p99 ${percentile(trips, 0.99).toFixed(0)})`,
      trip(name),
      "µs",
    );
  report("tap ÷ tee", trip("mcplumb tap") / trip("tee"), "×", 1.5);
  report(
    "added by the tap ÷ added by MCPHawk",
    (trip("mcplumb tap") - trip("direct")) / (trip("MCPHawk") - trip("direct")),
    "×",
    0.1,
  );
  return samples;
}

function reportFootprint(samples) {
  for (const name of ["mcplumb tap", "MCPHawk"]) {
    const isOurs = name !== "MCPHawk" || undefined;
    report(
      `${name}: start to first answer, beyond direct`,
      median(samples[name].starts) - median(samples.direct.starts),
      "ms",
      isOurs && 10,
    );
    report(
      `${name}: memory, beyond direct`,
      samples[name].megabytes - samples.direct.megabytes,
      "MB",
      isOurs && 10,
    );
    report(
      "  of which is not pages of program files",
      samples[name].own - samples.direct.own,
      "MB",
    );
  }
}
