import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { BIN, scratch } from "../support/scratch.mjs";

const LINK = ".local/bin/mcplumb";

test("the program is put on the PATH, and taken off again", async (t) => {
  const box = scratch(t);
  assert.match(await box.ok("path add --dry-run"), /is not on your PATH.*not on your PATH yet/s);
  box.env.PATH += `:${box.path(".local/bin")}`;
  assert.equal((await box.json("path add")).standing, "added");
  assert.match(await box.output(["sh", "-c", "mcplumb path"]), /has been added/);
  assert.equal((await box.json("path remove")).standing, "absent");
  assert.equal(fs.existsSync(box.path(LINK)), false);
  assert.equal((await box.json("path add", { env: { PATH: BIN } })).standing, "present");
});

test("another file of its name is left alone", async (t) => {
  const box = scratch(t);
  box.write(LINK, "mine");
  assert.match((await box.fails("path add")).err, /there already/);
  await box.ok("path remove");
  assert.equal(box.read(LINK), "mine");
});
