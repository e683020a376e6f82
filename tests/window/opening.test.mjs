import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BIN, eventually, scratch, TESTS } from "../support/scratch.mjs";
import { desktop, openWindow } from "../support/window.mjs";

test("the check of an installed window tells one whose page runs from another program", async (t) => {
  const box = scratch(t);
  box.env.TMPDIR = box.home;
  await desktop(box);
  const check = (program) =>
    box.exec([process.execPath, join(TESTS, "installed/opens.mjs"), program]);
  assert.equal((await check(join(BIN, "mcplumb-app"))).status, 0);
  assert.equal((await check("/bin/true")).status, 1);
});

test("Settings puts the command line on the PATH, and takes it off", async (t) => {
  const box = scratch(t);
  const link = box.path(".local/bin/mcplumb");
  const window = await openWindow(box);
  await window.go("settings");
  await window.click("Put it on the PATH");
  await window.find("button", "Take it off the PATH");
  assert.equal(fs.realpathSync(link), fs.realpathSync(join(BIN, "mcplumb")));
  await window.screenshot("path");
  await window.click("Take it off the PATH");
  await eventually(() => !fs.existsSync(link));
});
