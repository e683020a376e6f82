// A scratch home on Windows, for a user whose name has a space and Chinese in it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { BIN } from "../support/scratch.mjs";

export const MCPLUMB = resolve(BIN, "mcplumb.exe");
export const DESKTOP = "AppData/Roaming/Claude/claude_desktop_config.json";
export const SERVER = join(import.meta.dirname, "server.mjs");
export const installed = (path) => join(import.meta.dirname, "node_modules", path);

/** The registry and the credential store are not in the scratch home, and a client needs no network. */
export const ONLY_ON_A_SPARE_MACHINE = {
  skip:
    !process.env.MCPLUMB_TEST_SPARE_MACHINE && "it needs Wine, or a machine that is thrown away",
};

const { SystemDrive, SystemRoot, ComSpec, PATH, PATHEXT } = process.env;
// Not under the real home, whose files would be found as a project's.
const HOMES = `${SystemDrive}\\mcplumb-tests`;

export function windowsHome(t) {
  fs.mkdirSync(HOMES, { recursive: true });
  const home = fs.mkdtempSync(join(HOMES, "张 三 "));
  for (const folder of ["AppData/Local/Temp", "AppData/Roaming", "my project"])
    fs.mkdirSync(join(home, folder), { recursive: true });
  const cleanups = [];
  t.after(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 20 });
  });
  const box = {
    home,
    env: {
      SystemDrive,
      SystemRoot,
      ComSpec,
      PATHEXT,
      PATH: `${home}\\bin;${PATH}`,
      USERPROFILE: home,
      APPDATA: join(home, "AppData/Roaming"),
      LOCALAPPDATA: join(home, "AppData/Local"),
      TEMP: join(home, "AppData/Local/Temp"),
      LANG: "en_US",
      MCPLUMB_SECRETS: "file",
      npm_config_update_notifier: "false",
    },
    defer: (cleanup) => cleanups.push(cleanup),
    path: (file) => join(home, file),
    read: (file) => fs.readFileSync(join(home, file), "utf8"),
    readJson: (file) => JSON.parse(box.read(file)),
    write(file, content) {
      fs.mkdirSync(dirname(join(home, file)), { recursive: true });
      const isData = typeof content === "object" && !Buffer.isBuffer(content);
      fs.writeFileSync(join(home, file), isData ? JSON.stringify(content, null, 2) : content);
      return join(home, file);
    },
    start([command, ...args], options = {}) {
      const env = { ...box.env, ...options.env };
      const child = spawn(command, args, { cwd: join(home, "my project"), ...options, env });
      const printed = { out: "", err: "" };
      child.stdout.setEncoding("utf8").on("data", (text) => {
        printed.out += text;
      });
      child.stderr.setEncoding("utf8").on("data", (text) => {
        printed.err += text;
      });
      child.stdin.on("error", () => {});
      child.out = () => printed.out;
      child.done = new Promise((done) =>
        child.on("close", (status) => done({ status, ...printed })),
      );
      cleanups.push(() => child.kill());
      return child;
    },
    exec(words, { input = "", ...options } = {}) {
      const child = box.start(words, { timeout: 300_000, ...options });
      child.stdin.end(input);
      return child.done;
    },
    async output(words, options) {
      const { status, out, err } = await box.exec(words, options);
      assert.equal(status, 0, `${words.join(" ")}\n${out}${err}`);
      return out;
    },
    run: (args, options) => box.exec([MCPLUMB, ...split(args)], options),
    ok: (args, options) => box.output([MCPLUMB, ...split(args)], options),
    async json(args, options) {
      const { out, err } = await box.run(["--json", ...split(args)], options);
      assert.ok(out.startsWith("{"), `${out}${err}`);
      return JSON.parse(out);
    },
    async frames(filter) {
      const lines = (await box.ok(["log", "--json", "--", filter])).split("\n");
      return lines.filter(Boolean).map((line) => JSON.parse(line));
    },
    /** Runs a line as it would be typed into cmd. */
    typed: (line) =>
      box.output([ComSpec, "/d", "/s", "/c", `"${line}"`], {
        windowsVerbatimArguments: true,
        env: { PATH: `${dirname(MCPLUMB)};${box.env.PATH}` },
      }),
  };
  // As npm installs a command: a batch file, and beside it a script for Git Bash.
  box.write("bin/shim.cmd", `@node "${SERVER}" %*\r\n`);
  box.write("bin/shim", "#!/bin/sh\n");
  return box;
}

const split = (args) => (typeof args === "string" ? args.split(" ") : args);

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** What the server's tool says of its own start. */
export const startOf = (result) => JSON.parse(result.content[0].text);

/** Calls that tool over a child's streams. */
export async function callOver(child) {
  const answer = new Promise((done, fail) => {
    child.stdout.on("data", () => child.out().endsWith("\n") && done());
    child.done.then(({ err }) => fail(new Error(`it has ended: ${err}`)));
  });
  child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"start"}}\n');
  await answer;
  return startOf(JSON.parse(child.out()).result);
}
