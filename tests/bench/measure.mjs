import fs from "node:fs";

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = (values) => percentile(values, 0.5);

/** Milliseconds. */
export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export async function repeat(times, work) {
  const results = [];
  for (let index = 0; index < times; index++) results.push(await work(index));
  return results;
}

export function report(name, value, unit, most) {
  const verdict =
    most === undefined ? "" : `  (target ${most}: ${value <= most ? "met" : "MISSED"})`;
  console.log(
    `  ${name.padEnd(58)}${value.toFixed(value < 10 ? 2 : 0).padStart(8)} ${unit}${verdict}`,
  );
}

const proc = (pid, file) => fs.readFileSync(`/proc/${pid}/${file}`, "utf8");

export function descendants(pid) {
  const children = fs
    .readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => proc(pid, `task/${task}/children`).split(" ").filter(Boolean));
  return children.flatMap((child) => [child, ...descendants(child)]);
}

/** Proportional set size, in MB. `Pss_Anon` leaves out the pages of programs' files. */
export function memory(pids, field = "Pss") {
  const kibibytes = (pid) =>
    Number(proc(pid, "smaps_rollup").match(new RegExp(`^${field}:\\s+(\\d+)`, "m"))[1]);
  return pids.reduce((total, pid) => total + kibibytes(pid) * 0.001024, 0);
}

export function processorSeconds(pids) {
  const threads = pids.flatMap((pid) =>
    fs.readdirSync(`/proc/${pid}/task`).map((task) => proc(pid, `task/${task}/schedstat`)),
  );
  return threads.reduce((total, line) => total + Number.parseInt(line, 10) / 1e9, 0);
}
