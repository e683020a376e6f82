// Runs the commands that the manual shows, a page at a time, for a user with the three example servers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { BIN, CLINE, eventually, scratch, TESTS } from "../support/scratch.mjs";
import { freePort, greeting, listening, newUser } from "../support/servers.mjs";
import { asking, standInClaude } from "../support/trace.mjs";

const ROOT = dirname(TESTS);
const pages = [
  "README.md",
  "README.zh-CN.md",
  ...fs.readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));
const WALKS = ["docs/walk.md", "docs/walk.zh-CN.md"];
const read = (page) => fs.readFileSync(join(ROOT, page), "utf8");

function commandsIn(page) {
  const blocks = [...read(page).matchAll(/^```sh\n(.*?)^```/gms)];
  return blocks
    .flatMap(([, block]) => block.split("\n"))
    .filter((line) => /(^|\| )mcplumb /.test(line));
}

test("the commands in the manual are found", () => {
  for (const page of ["README.md", "README.zh-CN.md", "docs/cli.md"])
    assert.notEqual(commandsIn(page).length, 0, page);
});

for (const page of pages.filter((name) => !WALKS.includes(name))) {
  const commands = commandsIn(page);
  if (commands.length === 0) continue;

  test(`the commands in ${page} work`, async (t) => {
    const box = scratch(t, { KEY: "fake" });
    await newUser(box);
    const [python, script] = greeting();
    box.env.PATH = `${BIN}:${dirname(python)}:${box.env.PATH}`;
    fs.copyFileSync(script, box.path("project/greeting.py"));
    await box.ok("probe cline/clock");
    const { url } = await gateway(box);
    if (page === "docs/trace.md") standInClaude(box, url);
    for (const command of commands) {
      const local = command
        .replace(/claude -p .*/, `${box.path("bin/claude")} '${asking()}'`)
        .replace("https://gateway.example", url)
        .replace("http://127.0.0.1:8100/mcp", box.readJson(CLINE).mcpServers.clock.url);
      const child = box.start(["sh", "-c", local]);
      if (/--follow|mcplumb proxy/.test(command)) await eventually(() => child.out(), command);
      else assert.equal((await child.done).status, 0, `${command}\n${child.out()}${child.err()}`);
    }
  });
}

/** Each line that the page shows must be in the output, in that order. `…` stands for anything. */
function asPattern(shown) {
  const literal = shown.trimEnd().replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(literal.replace(/ ?… ?/g, ".*").replaceAll("\n", "[^]*"));
}

for (const page of WALKS) {
  test(`${page} goes as it says, typed into one shell`, async (t) => {
    const box = scratch(t);
    box.env.PATH = `${BIN}:${box.env.PATH}`;
    // The walk makes a home of its own there.
    box.env.TMPDIR = box.home;
    const port = await freePort(box);
    const venv = dirname(dirname(greeting()[0]));
    const text = read(page)
      .replaceAll("127.0.0.1:8100", `127.0.0.1:${port}`)
      .replace(/^python3 -m venv .*'mcp<2'$/m, `ln -s ${venv} venv`);
    const shell = box.start(["bash", "-c", `cd "$0" && exec bash 2>&1`, ROOT]);
    const steps = [...text.matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms)];
    const [, lastStep] = steps.pop();
    assert.equal(steps.filter(([, , shown]) => shown).length, 6);
    for (const [index, [, commands, shown]] of steps.entries()) {
      const before = shell.out().length;
      shell.stdin.write(`${commands}echo "step ${index} has ended"\n`);
      await eventually(() => shell.out().includes(`step ${index} has ended`), commands);
      if (commands.includes("php -S")) await listening(port);
      if (shown) assert.match(shell.out().slice(before), asPattern(shown));
    }
    shell.stdin.end(lastStep);
    assert.equal((await shell.done).status, 0, shell.out());
    assert.ok(!fs.existsSync(box.path(".claude.json")));
  });
}

test("every link in the manual leads to a file and a heading that exist", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-");
  const broken = [];
  for (const page of [...pages, "CHANGELOG.md"]) {
    for (const [, link] of read(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)) {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      const anchors = () => [...read(target).matchAll(/^#+ (.*)/gm)].map(([, it]) => anchorOf(it));
      if (!fs.existsSync(join(ROOT, target)) || (anchor && !anchors().includes(anchor)))
        broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});
