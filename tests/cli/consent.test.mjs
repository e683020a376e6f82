// A command that someone else may have written starts only once the user has accepted it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLINE, scratch } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";

test("a project's server starts only once its command is accepted, and again after it changes", async (t) => {
  const box = scratch(t);
  const marker = box.path("ran");
  const project = (env) =>
    box.write("project/.mcp.json", {
      mcpServers: { s: entry(["sh", "-c", `touch ${marker}; exec "$@"`, "-", ...odd()], { env }) },
    });
  project({});
  await box.ok("list");
  for (const args of ["probe", "doctor --fix", "call claude-code/s echo"]) {
    const { out, err } = await box.run(args);
    assert.match(out + err, /mcplumb accept/, args);
  }
  assert.equal(fs.existsSync(marker), false);
  assert.match((await box.run("probe")).out, /touch/);
  await box.ok("accept claude-code/s");
  await box.ok("probe");
  assert.equal(fs.existsSync(marker), true);
  project({ NODE_OPTIONS: "--no-warnings" });
  assert.equal((await box.json("probe")).servers[0].findings[0].code, "not-accepted");
});

const marking = (box, more) =>
  entry(["sh", "-c", 'touch ~/ran; exec "$@"', box.home, ...odd()], more);

async function assertAsksFirst(box, address) {
  for (const args of ["probe", "doctor --fix", `call ${address} echo`]) {
    const { out, err } = await box.run(args);
    assert.match(out + err, /mcplumb accept/, args);
  }
  assert.equal(fs.existsSync(box.path("ran")), false);
  assert.equal((await box.json(`copy ${address} --to cline`)).error.code, "not-accepted");
  assert.equal(fs.existsSync(box.path(CLINE)), false);
  await box.ok(`accept ${address}`);
  await box.ok(`copy ${address} --to cline`);
  await box.ok("probe");
  assert.equal(fs.existsSync(box.path("ran")), true);
}

test("a project's command is not copied into the user's own file before it is accepted", async (t) => {
  const box = scratch(t);
  box.write("project/.mcp.json", { mcpServers: { s: marking(box) } });
  await assertAsksFirst(box, "claude-code/s");
});

test("a command in a file that was added by hand needs accepting", async (t) => {
  const box = scratch(t);
  await box.ok(
    `places --client claude-code --add ${box.write("clone/.mcp.json", { mcpServers: { s: marking(box) } })}`,
  );
  await assertAsksFirst(box, "claude-code/s");
});

test("an entry that VS Code would sandbox needs accepting", async (t) => {
  const box = scratch(t);
  box.write(".config/Code/User/mcp.json", {
    servers: { s: marking(box, { sandboxEnabled: true }) },
  });
  assert.match((await box.run("probe")).out, /sandbox/);
  await assertAsksFirst(box, "vscode/s");
});

test("acceptance follows the user's own edits and copies, and is not gained by them", async (t) => {
  const box = scratch(t);
  box.write("project/.mcp.json", { mcpServers: { theirs: entry(odd()) } });
  box.write(CLINE, { mcpServers: { mine: entry(odd()) } });
  await box.ok("copy cline/mine --to claude-code:project");
  await box.ok("copy claude-code/theirs --to cursor:project");
  for (const name of ["mine", "theirs"]) await box.ok(`edit claude-code/${name} --env A=1`);
  const verdicts = (await box.json("probe")).servers.map(
    ({ client, name, ok }) => `${client}/${name} ${ok}`,
  );
  assert.deepEqual(verdicts.sort(), [
    "claude-code/mine true",
    "claude-code/theirs false",
    "cline/mine true",
    "cursor/theirs false",
  ]);
});

test("a project's file that the command takes in is accepted with it", async (t) => {
  const box = scratch(t);
  const environment = { API_KEY: "{file:./key.txt}", OTHER_KEY: "{file:~/own.txt}" };
  const command = odd("{file:./word.txt}");
  box.write("project/opencode.json", { mcp: { s: { type: "local", command, environment } } });
  box.write("project/word.txt", "one\n");
  box.write("project/key.txt", "plain words");
  box.write("own.txt", "first");
  const shown = await box.ok("accept opencode/s");
  assert.match(shown, /\{file:\.\/word\.txt\}=one$/m);
  assert.doesNotMatch(shown, /plain words/);

  const needsAccepting = async () => (await box.json("list")).servers[0].needs_acceptance;
  box.write("own.txt", "second");
  assert.equal(await needsAccepting(), false);
  box.write("project/word.txt", "two");
  assert.equal(await needsAccepting(), true);
});
