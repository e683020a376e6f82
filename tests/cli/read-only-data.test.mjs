// A data folder that cannot be written, as in Codex's sandbox.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CLINE, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { entry, launch, odd, speakTo } from "../support/servers.mjs";

const READERS = [
  "list",
  "places",
  "diff",
  "history",
  "tools",
  "probe",
  "doctor",
  "show cline/s",
  "log",
  "log --stats",
  "set list",
  "secret list",
  "profile list",
  "saved list",
  "setup export -",
  "remove cline/s --dry-run",
];

function sandboxed(box, command) {
  const script = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && exec "$@"';
  const sandbox = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"];
  return box.exec([...sandbox, MCPLUMB, ...command.split(" ")]);
}

async function allRead(box) {
  const said = {};
  for (const command of READERS) {
    const { status, out, err } = await sandboxed(box, command);
    assert.equal(status, 0, `${command}\n${out}${err}`);
    said[command] = out;
  }
  return said;
}

test("commands that read work where there is no data yet", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers: { s: entry(odd()) } });
  assert.match((await allRead(box)).probe, /✓ cline\/s/);
});

test("they show what is stored, also while a tap is writing, and a change is refused", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers: { s: entry(odd()) } });
  await box.ok("record on cline/s");
  await box.ok("set save lean s");
  await box.ok("probe");
  const said = await allRead(box);
  assert.match(said.history, /Start recording/);
  assert.match(said["set list"], /lean/);
  assert.match(said.log, /tools\/list/);

  const session = speakTo(launch(box, box.readJson(CLINE).mcpServers.s));
  await session.greet();
  await session.request("ping");
  await eventually(async () => (await sandboxed(box, "log method:ping")).out.includes("ping"));

  const { status, err } = await sandboxed(box, "remove cline/s");
  assert.deepEqual([status, /is read-only here/.test(err)], [1, true], err);
});
