// Runs the commands that the manual shows, a page at a time, for a user with the three example servers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { BIN, CLINE, eventually, scratch, TESTS } from "../support/scratch.mjs";
import { greeting, newUser } from "../support/servers.mjs";
import { asking, standInClaude } from "../support/trace.mjs";

const ROOT = dirname(TESTS);
const pages = [
  "README.md",
  "README.zh-CN.md",
  ...fs.readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
];

function commandsIn(page) {
  const blocks = [...fs.readFileSync(join(ROOT, page), "utf8").matchAll(/^```sh\n(.*?)^```/gms)];
  return blocks
    .flatMap(([, block]) => block.split("\n"))
    .filter((line) => /(^|\| )mcplumb /.test(line));
}

test("the commands in the manual are found", () => {
  for (const page of ["README.md", "README.zh-CN.md", "docs/cli.md"])
    assert.notEqual(commandsIn(page).length, 0, page);
});

for (const page of pages.filter((name) => name.endsWith(".md"))) {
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
