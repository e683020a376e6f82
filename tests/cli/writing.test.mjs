import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  CLAUDE,
  CLINE,
  CODEX,
  DATA,
  DESKTOP,
  killedAt,
  MCPLUMB,
  scratch,
} from "../support/scratch.mjs";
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

const CURSOR = ".cursor/mcp.json";
const STAGED = `${CURSOR}.mcplumb-new`;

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

test("a running Claude Desktop stops a write until the user insists", async (t) => {
  const box = scratch(t);
  fs.copyFileSync("/bin/sleep", box.path("claude-desktop"));
  box.start([box.path("claude-desktop"), "60"]);
  const refused = await box.run("add s --client claude-desktop -- x");
  assert.deepEqual([refused.status, fs.existsSync(box.path(DESKTOP))], [1, false]);
  assert.match(refused.err, /Claude Desktop is running/);
  assert.match(await box.ok("add s --client claude-desktop --force -- x"), /quit it fully/);
});

test("History brings back a server that its client dropped, and not one that the user removed", async (t) => {
  const box = scratch(t);
  await box.ok("add s --client claude-desktop --force -- x");
  box.write(DESKTOP, { preferences: {} });
  const [change] = (await box.json("history")).changes;
  assert.deepEqual(change.dropped, ["s"]);
  await box.ok(`bring-back ${change.id} --force`);
  assert.deepEqual(await names(box), ["claude-desktop/s"]);
  await box.ok("remove claude-desktop/s --force");
  assert.deepEqual(
    (await box.json("history")).changes.flatMap(({ dropped }) => dropped),
    [],
  );
});

const SNIPPET = Buffer.from(
  '\uFEFF```json\r\n{"mcpServers": {"文件": {"command": "x", "env": {"TOKEN": "hunter2"},}}}\r\n```',
  "utf16le",
);

test("a README's snippet is imported, and its secret is masked in the diff and in History", async (t) => {
  const box = scratch(t);
  const diff = await box.ok("import --client claude-code", { input: SNIPPET });
  assert.deepEqual(await names(box), ["claude-code/文件"]);
  for (const text of [diff, await box.ok("history")]) {
    assert.match(text, /"TOKEN": "••••••"/);
    assert.doesNotMatch(text, /hunter2/);
  }
});

async function inTwoScopes(box) {
  await box.ok("import --client claude-code", { input: SNIPPET });
  await box.ok("add 文件 --client claude-code --scope local -- y");
}

test("a name that two scopes share is refused, with the address of each", async (t) => {
  const box = scratch(t);
  await inTwoScopes(box);
  assert.match(
    (await box.fails("remove claude-code/文件")).err,
    /claude-code:user\/文件, claude-code:local@project\/文件/,
  );
});

test("a server is renamed in its own scope only", async (t) => {
  const box = scratch(t);
  await inTwoScopes(box);
  await box.ok("rename claude-code:local/文件 other");
  assert.equal(box.readJson(CLAUDE).projects[box.path("project")].mcpServers.other.command, "y");
  assert.deepEqual(await names(box), ["claude-code/other", "claude-code/文件"]);
});

test("the servers of an added file and an added project are listed", async (t) => {
  const box = scratch(t);
  const file = box.write("elsewhere.json", { mcpServers: { far: { command: "z" } } });
  await box.ok(`places --add ${file} --client cursor`);
  box.write("second/.vscode/mcp.json", { servers: { near: { command: "z" } } });
  await box.ok("places --add ~/second");
  assert.deepEqual(await names(box), ["cursor/far", "vscode/near"]);
});

test("a file that does not parse is mended in the user's editor", async (t) => {
  const box = scratch(t);
  box.write(CLINE, '{"mcpServers": {BROKEN}}');
  await box.ok("edit-file --client cline", { env: { EDITOR: "sed -i s/BROKEN//" } });
  assert.equal(box.read(CLINE), '{"mcpServers": {}}');
});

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
