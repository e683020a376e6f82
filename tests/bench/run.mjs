// Each benchmark sets its subjects side by side in one run, and prints the ratios. None is a test.
import { cpus } from "node:os";
import { scratch } from "../support/scratch.mjs";
import { growth } from "./growth.mjs";
import { edit, manyServers, probe } from "./jobs.mjs";
import { liveWindow, log } from "./log.mjs";
import { tap } from "./tap.mjs";

const BENCHMARKS = { tap, probe, "many-servers": manyServers, growth, edit, log, live: liveWindow };
const wanted = process.argv.slice(2);

console.log(`${cpus().length} × ${cpus()[0].model}`);
for (const name of wanted.length > 0 ? wanted : Object.keys(BENCHMARKS)) {
  console.log(`\n${name}`);
  let cleanUp;
  const box = scratch({
    after(hook) {
      cleanUp = hook;
    },
  });
  await BENCHMARKS[name](box).finally(cleanUp);
}
