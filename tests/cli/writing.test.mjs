// How files are written: side by side, through links and mounts, and for their owner.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CLINE, DATA, MCPLUMB, scratch } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";

const names = async (box) => (await box.json("list")).servers.map(({ address }) => address).sort();

test("twelve adds at once all land, in files with and without a lock of their client's", async (t) => {
  const box = scratch(t);
  const wanted = ["cline", "codex", "claude-code"].flatMap((client) =>
    Array.from({ length: 12 }, (_, index) => [client, `s${index}`]),
  );
  await Promise.all(wanted.map(([client, name]) => box.ok(`add ${name} --client ${client} -- x`)));
  assert.deepEqual(await names(box), wanted.map((parts) => parts.join("/")).sort());
  assert.equal((await box.json("history")).changes.length, 36);
});

test("a hard-linked file changes under both its names, and undo restores both", async (t) => {
  const box = scratch(t);
  const original = '{"mcpServers": {}}';
  fs.linkSync(box.write(".cursor/mcp.json", original), box.path("dotfile.json"));
  await box.ok("add s --client cursor -- x");
  assert.deepEqual(box.readJson("dotfile.json").mcpServers, { s: { command: "x" } });
  await box.ok("undo");
  assert.deepEqual(
    [box.read("dotfile.json"), fs.statSync(box.path(".cursor/mcp.json")).nlink],
    [original, 2],
  );
  assert.deepEqual(fs.readdirSync(box.path(".cursor")), ["mcp.json"]);
});

test("a file that two clients share through a hard link is changed once, and undone", async (t) => {
  const box = scratch(t);
  const original = fs.readFileSync(
    box.write(CLINE, { mcpServers: { s: { command: "x" } } }),
    "utf8",
  );
  box.write(".cursor/.keep", "");
  fs.linkSync(box.path(CLINE), box.path(".cursor/mcp.json"));
  await box.ok("record on --all");
  assert.equal(box.read(".cursor/mcp.json").match(/"tap"/g).length, 1);
  await box.ok("undo");
  assert.equal(box.read(".cursor/mcp.json"), original);
});

test("a file that is mounted into a container is edited", async (t) => {
  const box = scratch(t);
  box.write("host.json", { mcpServers: { old: { command: "a-rather-long-command" } } });
  box.write(CLAUDE, "");
  const script =
    'mount --bind ~/host.json ~/.claude.json && "$0" add s --client claude-code -- x && "$0" remove claude-code/old';
  const { status, err } = await box.exec([
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    script,
    MCPLUMB,
  ]);
  assert.equal(status, 0, err);
  assert.deepEqual(box.readJson("host.json"), {
    mcpServers: { s: { type: "stdio", command: "x" } },
  });
});

test("our own files are for the owner alone", async (t) => {
  const box = scratch(t);
  await box.ok(["add", "s", "--client", "claude-desktop", "--", ...odd()]);
  await box.ok("probe");
  await box.ok("disable claude-desktop/s");
  await box.ok("profile add p --base-url http://127.0.0.1:1 --model m --key-stdin", {
    input: "key",
  });
  assert.equal(await box.output(["find", box.path(DATA), "-perm", "/077"]), "");
});

test("root changes nothing in another user's home", { skip: process.getuid() !== 0 }, async (t) => {
  const box = scratch(t);
  const before = fs.readFileSync(
    box.write(".cursor/mcp.json", { mcpServers: { s: entry(odd()) } }),
    "utf8",
  );
  await box.output(["chown", "-R", "1234:1234", box.home]);
  for (const args of ["record on cursor/s", "disable cursor/s", "add b --client cline -- x"])
    assert.equal((await box.json(args)).error.code, "other-users-home");
  await box.ok("probe");
  assert.equal(box.read(".cursor/mcp.json"), before);
  assert.deepEqual(fs.readdirSync(box.home).sort(), [".cursor", ".mcplumb-root", "project"]);
});

test("a file that root adds to someone's project is theirs", {
  skip: process.getuid() !== 0,
}, async (t) => {
  const box = scratch(t);
  fs.chownSync(box.path("project"), 1234, 1234);
  await box.ok("add s --client cursor --scope project -- x");
  assert.ok(box.readJson("project/.cursor/mcp.json").mcpServers.s);
  assert.equal(await box.output(["find", box.path("project"), "-not", "-user", "1234"]), "");
});
