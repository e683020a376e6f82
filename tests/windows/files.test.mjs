import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { CLAUDE, CODEX, eventually, TESTS } from "../support/scratch.mjs";
import { entry } from "../support/servers.mjs";
import {
  callOver,
  DESKTOP,
  MCPLUMB,
  ONLY_ON_A_SPARE_MACHINE,
  startOf,
  windowsHome,
} from "./home.mjs";

const FORMER = "AppData/Local/mcplumb";

test("edits keep a file's form, and undo gives back its bytes", async (t) => {
  const box = windowsHome(t);
  const json = '\uFEFF{\r\n  "mcpServers": {}\r\n}\r\n';
  for (const [client, file, bytes] of [
    ["claude-desktop", DESKTOP, Buffer.from(json)],
    ["codex", CODEX, Buffer.from('\uFEFF# 注释\r\nmodel = "m"\r\n')],
  ]) {
    box.write(file, bytes);
    await box.ok(["add", "my-s", "--client", client, "--", "shim", "D:\\new\\t"]);
    await box.ok(["disable", `${client}/my-s`]);
    assert.match(box.read(file), /^\uFEFF([^\r\n]*\r\n)+$/);
    await box.ok("undo");
    assert.deepEqual(startOf(await box.json(["call", `${client}/my-s`, "start"])).args, [
      "D:\\new\\t",
    ]);
    await box.ok("undo");
    assert.deepEqual(fs.readFileSync(box.path(file)), bytes);
    assert.equal(fs.readdirSync(dirname(box.path(file))).length, 1);
  }
});

test("a deeply nested file does not overflow the stack", async (t) => {
  const box = windowsHome(t);
  box.write(CLAUDE, `{"deep": ${"[".repeat(62)}${"]".repeat(62)}}`);
  await box.ok("add s --client claude-code -- shim");
  assert.equal(box.readJson(CLAUDE).mcpServers.s.command, "shim");
});

test("a file that another program holds is named plainly, and stays as it is", async (t) => {
  const box = windowsHome(t);
  const file = box.write(DESKTOP, "{}");
  const holder = box.start([
    "python",
    "-c",
    "import sys; f = open(sys.argv[1]); print(flush=True); input()",
    file,
  ]);
  await eventually(() => holder.out());
  const { error } = await box.json("add s --client claude-desktop -- shim");
  assert.ok(error.message.includes(` ${file}`), error.message);
  assert.match(error.fix, /Close the program/);
  assert.equal(box.read(DESKTOP), "{}");
});

test("a pasted command keeps its backslashes", async (t) => {
  const box = windowsHome(t);
  const paths = ["\\\\nas\\share\\s.js", "C:\\tools\\new.js"];
  await box.ok("import --client cursor", {
    input: `claude mcp add s -e 'K=a b' -- node ${paths.join(" ")}`,
  });
  assert.deepEqual(box.readJson(".cursor/mcp.json").mcpServers.s.args, paths);
});

test("the editor may be a batch file, by its name or by its path", async (t) => {
  const box = windowsHome(t);
  box.write(DESKTOP, "{}");
  box.write("bin/ed.js", 'require("fs").appendFileSync(process.argv.at(-1), "\\n")');
  const editor = box.write("bin/ed.cmd", '@node "%~dp0ed.js" %*\r\n');
  for (const EDITOR of ["ed --wait", editor, `"${editor}" --wait`])
    await box.ok("edit-file --client claude-desktop", { env: { EDITOR } });
  assert.equal(box.read(DESKTOP), "{}\n\n\n");
});

test("the commands that are printed or documented work in cmd", async (t) => {
  const box = windowsHome(t);
  box.write("my project/.mcp.json", { mcpServers: { "a b&c": entry(["shim"]) } });
  const [{ findings }] = (await box.json(["probe", "claude-code/a b&c"])).servers;
  await box.typed(findings[0].fix.match(/`(mcplumb accept.*?)`/)[1]);
  assert.equal((await box.json(["probe", "claude-code/a b&c"])).servers[0].ok, true);

  box.write(CLAUDE, { mcpServers: { greeting: entry(["shim"]) } });
  const page = fs.readFileSync(join(TESTS, "../docs/windows.md"), "utf8");
  const [, line] = page.match(/```bat\r?\n(.*)/);
  const printed = await box.typed(line.replace("mcplumb", "mcplumb --json"));
  assert.deepEqual(startOf(JSON.parse(printed)).given, { language: "en", name: "Ada" });
});

test("data under AppData is moved whole, once no tap has it open", async (t) => {
  const box = windowsHome(t);
  box.write(DESKTOP, { mcpServers: { on: entry(["shim"]), off: entry(["shim"]) } });
  // To this mcplumb, the former folder is then one like any other.
  const earlier = { env: { MCPLUMB_DATA_DIR: box.path(FORMER), LOCALAPPDATA: box.env.TEMP } };
  await box.ok("profile add p --base-url http://127.0.0.1:9 --key-stdin", {
    ...earlier,
    input: "key-12345",
  });
  await box.ok("record on claude-desktop/on", earlier);
  await box.ok("disable claude-desktop/off", earlier);
  const { command, args } = box.readJson(DESKTOP).mcpServers.on;
  async function session(meanwhile) {
    const tap = box.start([command, ...args]);
    await callOver(tap);
    await meanwhile();
    tap.stdin.end();
    await tap.done;
  }
  await session(async () => {
    await eventually(() => fs.existsSync(box.path(`${FORMER}/traffic.sqlite-wal`)));
    assert.equal((await box.json("profile list")).profiles.length, 1);
    assert.equal(fs.existsSync(box.path(".mcplumb")), false);
  });
  await box.ok("undo");
  assert.deepEqual(box.readJson(DESKTOP).mcpServers.off, entry(["shim"]));
  await box.ok("profile use p --client codex");
  assert.match(box.read(CODEX), /key-12345/);
  await session(() => {});
  assert.equal((await box.frames("tool:start")).length, 4);
  assert.deepEqual(
    fs.readdirSync(box.path(FORMER)).filter((name) => /sqlite|json/.test(name)),
    [],
  );
  assert.equal((await box.json("list")).servers.length, 2);
});

test("the first release's data opens after the move", async (t) => {
  const box = windowsHome(t);
  const sample = join(TESTS, "samples/format-1");
  for (const file of ["traffic.sqlite", "user.sqlite"])
    box.write(`${FORMER}/${file}`, fs.readFileSync(join(sample, file)));
  const exported = fs.readFileSync(join(sample, "export.jsonl"), "utf8").trim().split("\n");
  assert.equal((await box.frames("")).length, exported.length - 1);
  assert.ok(fs.existsSync(box.path(".mcplumb/user.sqlite")));
});

test("a key goes into the credential store, and comes back", ONLY_ON_A_SPARE_MACHINE, async (t) => {
  const box = windowsHome(t);
  delete box.env.MCPLUMB_SECRETS;
  await box.ok("profile add p --base-url http://127.0.0.1:9 --key-stdin", {
    input: "key-12345\r\n",
  });
  assert.equal((await box.json("profile list")).profiles[0].key_store, "keychain");
  await box.ok("profile use p --client codex");
  assert.match(box.read(CODEX), /"key-12345"/);
  await box.ok("profile remove p");
});

test(
  "the user's PATH gains the program's folder, and loses nothing",
  ONLY_ON_A_SPARE_MACHINE,
  async (t) => {
    const box = windowsHome(t);
    const registry = (code) =>
      box.output([
        "python",
        "-X",
        "utf8",
        "-c",
        `import winreg as w; k = w.CreateKey(w.HKEY_CURRENT_USER, "Environment"); ${code}`,
      ]);
    const stored = async () => (await registry('print(*w.QueryValueEx(k, "Path"))')).trim();
    const own = `%USERPROFILE%/工具;${"C:/long;".repeat(400)}`;
    await registry(`w.SetValueEx(k, "Path", 0, w.REG_EXPAND_SZ, "${own}")`);
    box.defer(() => registry('w.DeleteValue(k, "Path")'));
    for (const _ of ["first", "again"]) await box.ok("path add");
    assert.equal(await stored(), `${own};${dirname(MCPLUMB)} 2`);
    await box.ok("path remove");
    assert.equal(await stored(), `${own} 2`);

    // As after `cargo install`, whose folder has Rust's own programs too.
    for (const theirs of [dirname(MCPLUMB), "%TOOLS%"]) {
      await registry(`w.SetValueEx(k, "Path", 0, w.REG_EXPAND_SZ, r"${theirs}")`);
      for (const job of ["path add", "path remove"])
        await box.ok(job, { env: { TOOLS: dirname(MCPLUMB) } });
      assert.equal(await stored(), `${theirs} 2`);
    }
  },
);

test("a pasted %APPDATA% becomes that folder for a client without variables", async (t) => {
  const box = windowsHome(t);
  const input = "claude mcp add s -- cmd /c node %APPDATA%\\npm\\s.js";
  await box.ok("import --client claude-desktop", { input });
  assert.equal(box.readJson(DESKTOP).mcpServers.s.args.at(-1), `${box.env.APPDATA}\\npm\\s.js`);
});
