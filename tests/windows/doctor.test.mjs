import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CLINE, CODEX, CURSOR } from "../support/scratch.mjs";
import { entry } from "../support/servers.mjs";
import { DESKTOP, SERVER, windowsHome } from "./home.mjs";

const codes = async (box) => (await box.json("doctor")).findings.map(({ code }) => code);

for (const [code, file, wrong, right] of [
  ["percent-variable", CURSOR, () => ["node", "%USERPROFILE%\\s.mjs"]],
  [
    "unix-path",
    CURSOR,
    (script) => ["node", `/${script[0]}${script.slice(2).replaceAll("\\", "/")}`],
  ],
  ["packed-command", DESKTOP, (script) => [`"${process.execPath}"`, script]],
  ["cut-by-cmd", CLINE, (script) => ["node", script], (script) => [`"${script}"`]],
]) {
  test(`${code} is named, and its fix works`, async (t) => {
    const box = windowsHome(t);
    const script = box.write("s.mjs", fs.readFileSync(SERVER));
    box.write(file, { mcpServers: { s: entry(wrong(script)) } });
    assert.deepEqual(await codes(box), [code]);
    await box.ok(`doctor --fix --pick ${code}`);
    assert.deepEqual(box.readJson(file).mcpServers.s.args, right?.(script) ?? [script]);
    assert.deepEqual(await codes(box), []);
  });
}

test("a Python file as the command gets its interpreter", async (t) => {
  const box = windowsHome(t);
  const script = box.write("s.py", `import subprocess\nsubprocess.run(["node", r"${SERVER}"])\n`);
  box.write(CURSOR, { mcpServers: { s: entry([script]) } });
  assert.deepEqual(await codes(box), ["script-as-command"]);
  await box.ok("doctor --fix --pick script-as-command");
  assert.deepEqual(box.readJson(CURSOR).mcpServers.s, entry(["python", script]));
});

test("a batch file in Claude Code is left alone, and an address behind cmd is named", async (t) => {
  const box = windowsHome(t);
  box.write("bin/npx.cmd", box.read("bin/shim.cmd"));
  const url = "postgres://localhost/db?a=1&b=2";
  box.write(CLAUDE, {
    mcpServers: { plain: entry(["npx", url]), cut: entry(["cmd", "/c", "npx", url]) },
  });
  const before = box.read(CLAUDE);
  const { findings } = await box.json("doctor --fix");
  assert.deepEqual(
    findings.map(({ server, code }) => [server, code]),
    [["cut", "cut-by-cmd"]],
  );
  assert.equal(box.read(CLAUDE), before);
});

test("every escape that a path in TOML has lost is restored", async (t) => {
  const box = windowsHome(t);
  box.write(CODEX, '[mcp_servers.s]\ncommand = "node"\nargs = ["C:\\t\\echo.cjs"]\n');
  await box.run("doctor --fix --pick control-character");
  assert.match(box.read(CODEX), /C:\\{1,2}t\\{1,2}echo\.cjs/);
  assert.ok(!(await codes(box)).includes("control-character"));
});

test("Codex's trust in a project holds in another letter case", async (t) => {
  const box = windowsHome(t);
  box.write(
    CODEX,
    `[projects.'${box.path("my project").toUpperCase()}']\ntrust_level = "trusted"\n`,
  );
  box.write("my project/.codex/config.toml", '[mcp_servers.s]\ncommand = "shim"\n');
  assert.deepEqual(
    (await box.json("list")).servers.map(({ enabled }) => enabled),
    [true],
  );
});

test("text in the system's code page is readable and searchable, and keeps its bytes", async (t) => {
  const box = windowsHome(t);
  const python = async (code) => (await box.output(["python", "-c", code])).trim();
  const isChinese = (await python("import locale; print(locale.getencoding())")) === "cp936";
  const word = isChinese ? "找不到配置文件" : "fichier égaré";
  const bytes = await python(
    `import base64; print(base64.b64encode("${word}\\r".encode("mbcs")).decode())`,
  );
  const script = box.write("s.py", `import sys\nsys.exit("${word}")\n`);
  assert.ok((await box.run(["probe", "--", "python", script])).out.includes(word));
  assert.ok((await box.ok(["log", `"${word}"`])).includes(word));
  const [{ raw_base64 }] = await box.frames(`status:stderr "${word}"`);
  assert.equal(raw_base64, bytes);
  if (!isChinese) return;
  await box.typed("echo claude mcp add s -- node D:\\文档\\s.js| mcplumb import --client cursor");
  assert.deepEqual(box.readJson(CURSOR).mcpServers.s.args, ["D:\\文档\\s.js"]);
  delete box.env.LANG;
  assert.match((await box.run("remove cursor/none")).err, /没有/);
});

test("a secret is masked in a line that is partly in the code page", async (t) => {
  const box = windowsHome(t);
  const key = "sk-ant-api03-AbCdEfGhIjKlMnOpQrStUvWxYz0123456789";
  const parts = `Buffer.from("密钥：${key} "), Buffer.from("b4edcef30a", "hex")`;
  const script = box.write("s.cjs", `process.stderr.write(Buffer.concat([${parts}]))`);
  const { out } = await box.run(["probe", "--", "node", script]);
  await box.ok(["log", "--export", box.path("log.jsonl")]);
  const rows = box
    .read("log.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const exported = rows
    .map((row) => row.raw + Buffer.from(row.raw_base64 ?? "", "base64"))
    .join("");
  for (const shown of [out, await box.ok("log"), exported]) {
    assert.match(shown, /密钥：/);
    assert.ok(!shown.includes(key.slice(13, -4)), shown);
  }
});
