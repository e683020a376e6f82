// What the command line shows of itself: its tables, its language and its own log.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLINE, DATA, scratch } from "../support/scratch.mjs";

test("columns line up after Chinese, emoji and combining marks", async (t) => {
  const box = scratch(t);
  // Each takes four columns.
  const names = ["abcd", "时钟", "⌚ab", "cafe\u0301"];
  box.write(CLINE, {
    mcpServers: Object.fromEntries(names.map((name) => [name, { command: "x" }])),
  });

  const rows = (await box.ok("list")).split("\n").filter((line) => line.includes("stdio"));
  assert.deepEqual(
    rows,
    names.map((name) => `  cline/${name}  stdio  on  x`),
  );
});

for (const [variables, expected] of [
  [{ LANG: "zh_CN.UTF-8" }, /没有找到服务器/],
  [{ LANG: "zh_CN.UTF-8", LC_ALL: "C" }, /No servers were found/],
  [{ LANG: "", LANGUAGE: "zh_CN" }, /没有找到服务器/],
]) {
  test(`the language follows ${JSON.stringify(variables)}`, async (t) => {
    assert.match(await scratch(t, variables).ok("list"), expected);
  });
}

for (const [level, isLogged] of [
  ["", false],
  ["debug", true],
]) {
  test(`an error that was worked around is logged with MCPLUMB_LOG="${level}": ${isLogged}`, async (t) => {
    const box = scratch(t, { MCPLUMB_LOG: level });
    box.write(`${DATA}/user.sqlite`, "not a database, and long enough for SQLite to read a header");
    box.write(`${DATA}/mcplumb.log`, "");

    assert.match((await box.run("list")).out, /database-damaged/);
    assert.equal(/the added places are left out/.test(box.read(`${DATA}/mcplumb.log`)), isLogged);
  });
}

test("a command that only looks creates no data folder, even to log", async (t) => {
  const box = scratch(t, { MCPLUMB_LOG: "debug" });
  box.write(CLINE, { mcpServers: { a: { command: "x" } } });

  assert.match(await box.ok("list"), /cline\/a/);
  assert.equal(fs.existsSync(box.path(DATA)), false);
});

test("a tap that cannot store its traffic says so in mcplumb's own log", async (t) => {
  const box = scratch(t);
  fs.mkdirSync(box.path(`${DATA}/traffic.sqlite`), { recursive: true });

  assert.equal(await box.ok("tap -- echo hello"), "hello\n");
  assert.match(box.read(`${DATA}/mcplumb.log`), /frames could not be stored/);
});
