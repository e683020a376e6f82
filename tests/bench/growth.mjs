import { CLINE, CODEX, MCPLUMB } from "../support/scratch.mjs";
import { TRIVIAL } from "./jobs.mjs";
import { median, repeat, report } from "./measure.mjs";

const JOBS = ["probe", "record on --all", "record off --all"];

/** Processor time with that of the servers, and the peak memory of the largest process. */
async function cost(box, job) {
  const script = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)`;
  const { status, out, err } = await box.exec([
    "python3",
    "-c",
    script,
    MCPLUMB,
    ...job.split(" "),
  ]);
  if (status !== 0) throw new Error(err);
  const [seconds, megabytes] = out.split(" ").map(Number);
  return { seconds, megabytes };
}

export async function growth(box) {
  const command = box.write("trivial", TRIVIAL, 0o755);
  const files = {
    [CLINE]: (names) => ({
      mcpServers: Object.fromEntries(names.map((name) => [name, { command, args: [name] }])),
    }),
    [CODEX]: (names) =>
      names
        .map((name) => `[mcp_servers.${name}]\ncommand = "${command}"\nargs = ["${name}"]\n`)
        .join("\n"),
  };
  for (const [file, content] of Object.entries(files)) {
    const measure = async (count) => {
      box.write(file, content(Array.from({ length: count }, (_, index) => `s${index}`)));
      const rounds = await repeat(5, () => repeat(JOBS.length, (job) => cost(box, JOBS[job])));
      return JOBS.map((_, job) => ({
        seconds: median(rounds.map((round) => round[job].seconds)),
        megabytes: Math.max(...rounds.map((round) => round[job].megabytes)),
      }));
    };
    const [few, many] = [await measure(60), await measure(600)];
    const format = file.split(".").at(-1);
    for (const [index, job] of JOBS.entries()) {
      report(`${format}: ${job}, processor time of 600 servers`, many[index].seconds * 1000, "ms");
      report(
        `${format}: ${job}, 600 servers ÷ 60`,
        many[index].seconds / few[index].seconds,
        "×",
        12,
      );
    }
    report(`${format}: probe, memory with 600 servers`, many[0].megabytes, "MB", 150);
    box.write(file, content([]));
  }
}
