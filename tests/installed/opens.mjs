// Opens an installed window once, on any system, and fails unless its page runs.
// Usage: node tests/installed/opens.mjs PATH-OF-mcplumb-app
import { spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const KEPT =
  /^(DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|NO_AT_BRIDGE|PATH|SystemRoot|SystemDrive|ProgramFiles.*)$/i;
const LIMIT = 120_000;

const home = fs.mkdtempSync(join(tmpdir(), "mcplumb-"));
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT.test(name)));
Object.assign(env, { HOME: home, USERPROFILE: home, TEMP: home, MCPLUMB_SECRETS: "file" });
for (const [name, folder] of [
  ["APPDATA", "AppData/Roaming"],
  ["LOCALAPPDATA", "AppData/Local"],
  ["MCPLUMB_DATA_DIR", "data"],
]) {
  env[name] = join(home, folder);
  fs.mkdirSync(env[name], { recursive: true });
}
const file = join(home, "data/mcplumb.log");
const log = () => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");
const isRunning = () => log().includes("the window's page is running");

const app = spawn(process.argv[2], { env, cwd: home, stdio: "ignore" });
const deadline = Date.now() + LIMIT;
while (!isRunning() && app.exitCode === null && Date.now() < deadline) await sleep(100);
console.log(log());
process.exitCode = isRunning() ? 0 : 1;
app.kill();
