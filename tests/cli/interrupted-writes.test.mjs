// A kill or a full disk leaves every file whole.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  CLINE,
  CODEX,
  CURSOR,
  DATA,
  DESKTOP,
  killedAt,
  MCPLUMB,
  scratch,
} from "../support/scratch.mjs";

const STAGED = `${CURSOR}.mcplumb-new`;

test("a kill before any one rename leaves whole files, and the next run completes or rolls back", async (t) => {
  for (let rename = 1; rename <= 3; rename++) {
    const box = scratch(t);
    box.write(CODEX, "[mcp_servers.s]\ncommand = 'x'\n");
    const files = [".cursor/mcp.json", ".gemini/settings.json", DESKTOP];
    for (const file of files) box.write(file, "{}");
    // The first change also stores the key that History is sealed with.
    await box.ok("add first --client cline -- x");
    const inject = killedAt("/^rename", { count: rename });
    assert.equal(
      (
        await box.exec([
          ...inject,
          MCPLUMB,
          "copy",
          "codex/s",
          "--to",
          "cursor,gemini,claude-desktop",
        ])
      ).signal,
      "SIGKILL",
    );
    assert.equal(files.filter((file) => box.readJson(file).mcpServers).length, rename - 1);
    assert.equal((await box.json("history")).changes.length, 1);
    assert.deepEqual(files.map(box.read), ["{}", "{}", "{}"]);
  }
});

const names = async (box) => (await box.json("list")).servers.map(({ address }) => address).sort();

for (const [step, call, paths, lands] of [
  ["writes the journal", "pwrite64", [`${DATA}/user.sqlite-wal`], false],
  ["writes the new bytes", "write", [CURSOR, STAGED], false],
  ["syncs the new bytes", "fsync", [CURSOR, STAGED], false],
  ["replaces the file", "/^rename", [CURSOR, STAGED], false],
  ["syncs the folder", "fsync", [".cursor"], true],
]) {
  test(`a kill as a change ${step} leaves the ${lands ? "new" : "old"} file, and History agrees`, async (t) => {
    const box = scratch(t);
    box.write(CURSOR, { padding: "x".repeat(300_000), mcpServers: {} });
    await box.ok("add first --client cursor -- x");
    const wanted = box.readJson(CURSOR);
    if (lands) wanted.mcpServers.s = { command: "x" };

    const killer = killedAt(call, { paths: paths.map(box.path) });
    const { signal } = await box.exec([
      ...killer,
      MCPLUMB,
      ..."add s --client cursor -- x".split(" "),
    ]);
    assert.equal(signal, "SIGKILL");
    assert.deepEqual(box.readJson(CURSOR), wanted);
    assert.equal((await box.json("history")).changes.length, lands ? 2 : 1);
    assert.deepEqual(await names(box), lands ? ["cursor/first", "cursor/s"] : ["cursor/first"]);
    assert.deepEqual(fs.readdirSync(box.path(".cursor")), ["mcp.json"]);
  });
}

test("after a kill, the next run removes the staged copies that hold a key", async (t) => {
  for (let rename = 1; rename <= 3; rename++) {
    const box = scratch(t);
    box.write(CODEX, "model = 'mine'\n");
    box.write(".claude/settings.json", {});
    await box.ok("profile add p --base-url http://127.0.0.1:1 --model m --key-stdin", {
      input: "sk-planted",
    });
    await box.ok("add s --client cursor -- x");
    const inject = killedAt("/^rename", { count: rename });
    const use = [MCPLUMB, "profile", "use", "p", "--client", "codex,claude-code"];
    assert.equal((await box.exec([...inject, ...use])).signal, "SIGKILL");
    const holders = () =>
      [".codex", ".claude"].flatMap((folder) => box.holding(folder, "sk-planted"));
    assert.notDeepEqual(holders(), []);
    await box.ok("history");
    assert.deepEqual(holders(), []);
  }
});

test("on a full disk no file of a change is touched", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers: { s: { command: "x" } } });
  box.write(".cursor/mcp.json", "{}");
  box.write(".codex/.keep", "");
  const script =
    'mount -t tmpfs -o size=16k none ~/.codex; echo "# mine" > ~/.codex/config.toml; cat /dev/zero > ~/.codex/fill; "$0" copy cline/s --to cursor,codex; cat ~/.codex/config.toml; ls ~/.codex';
  const { out, err } = await box.exec([
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    script,
    MCPLUMB,
  ]);
  assert.match(err, /Free some disk space/);
  assert.deepEqual([out, box.read(".cursor/mcp.json")], ["# mine\nconfig.toml\nfill\n", "{}"]);
  assert.deepEqual((await box.json("history")).changes, []);
});
