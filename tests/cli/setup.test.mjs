import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  CLAUDE,
  CLINE,
  CODEX,
  CURSOR,
  DESKTOP,
  scratch,
  TESTS,
  VSCODE,
} from "../support/scratch.mjs";
import { ref } from "../support/servers.mjs";

const [TOKEN, PASSWORD, KEY] = ["tok-4f9a2c77e1B0", "p@ss/W0rd77", "sk-Relay9f8e7d6c"];
const ANSWERS = ["GITHUB_TOKEN=TOKEN", "db.password=PASSWORD", "relay.key=KEY"].flatMap((it) => [
  "--value-env",
  it,
]);
const GIVEN = { env: { TOKEN, PASSWORD, KEY } };

function files(box) {
  const github = { command: "one", args: [box.path("notes")], env: { GITHUB_TOKEN: TOKEN } };
  const db = { command: "one", args: [`postgres://me:${encodeURIComponent(PASSWORD)}@db/app`] };
  const api = {
    type: "http",
    url: "http://127.0.0.1:9/mcp",
    headers: { Authorization: `Bearer ${TOKEN}` },
  };
  return {
    [CLAUDE]: { mcpServers: { api, github: { type: "stdio", ...github } } },
    [CURSOR]: {
      mcpServers: { db, github, shell: { command: "one", args: [ref("workspaceFolder")] } },
    },
    [VSCODE]: {
      inputs: [{ type: "promptString", id: "k", description: "Yours", password: true }],
      servers: { asks: { type: "stdio", command: "one", env: { K: ref("input:k") } } },
    },
  };
}

async function exported(t) {
  const box = scratch(t);
  for (const [file, content] of Object.entries(files(box))) box.write(file, content);
  box.write(CLINE, { mcpServers: { idle: { command: "one", disabled: true } } });
  await box.ok("record on cursor/db");
  await box.ok("set save lean github db");
  await box.ok("profile add relay --base-url http://127.0.0.1:9 --model m --key-stdin", {
    input: KEY,
  });
  await box.ok("setup export setup.json");
  return { from: box, file: box.path("project/setup.json") };
}

const on = async (box) =>
  (await box.json("list")).servers
    .filter((it) => it.enabled)
    .map((it) => it.address)
    .sort();

test("a setup has no secret and no home in it, and arrives as it was", async (t) => {
  const { from, file } = await exported(t);
  const text = fs.readFileSync(file, "utf8");
  for (const hidden of [TOKEN, "W0rd77", KEY, from.home, '"tap"'])
    assert.ok(!text.includes(hidden), text);
  const box = scratch(t);
  const said = await box.ok(["setup", "import", file, ...ANSWERS], GIVEN);
  assert.match(said, /github → .*\n +one .*notes\n +GITHUB_TOKEN=<secret-GITHUB_TOKEN>/);
  assert.doesNotMatch(said, /4f9a2c|W0rd77|Relay9f/);
  for (const [name, content] of Object.entries(files(box)))
    assert.deepEqual(box.readJson(name), content);
  assert.deepEqual(await on(box), await on(from));
  assert.deepEqual(JSON.parse(await box.ok("setup export -")), JSON.parse(text));
  assert.match(await box.ok(["setup", "import", file]), /^Nothing needs to change/);

  await box.ok("undo");
  assert.deepEqual(JSON.parse(await box.ok("setup export -")), {
    mcplumbSetup: 1,
    servers: [],
    sets: {},
    profiles: [],
  });
});

test("what lacks a secret stays off, until a second import fills it in", async (t) => {
  const { from, file } = await exported(t);
  const box = scratch(t);
  const first = await box.json(["setup", "import", file]);
  assert.deepEqual(first.missing.sort(), ["GITHUB_TOKEN", "db.password", "relay.key"]);
  assert.deepEqual(await on(box), ["cursor/shell", "vscode/asks"]);
  assert.equal((await box.json("profile list")).profiles[0].key_store, null);
  await box.ok(["setup", "import", file, ...ANSWERS], GIVEN);
  assert.deepEqual(await on(box), await on(from));
  assert.deepEqual(box.readJson(CURSOR), files(box)[CURSOR]);
  assert.equal((await box.json("profile list")).profiles[0].key_store, "file");
});

test("a teammate chooses the client, and keeps the servers that are there", async (t) => {
  const { file } = await exported(t);
  const box = scratch(t);
  const own = '[mcp_servers.github]\ncommand = "mine"\n';
  box.write(CODEX, own);
  const said = await box.ok(["setup", "import", file, "--to", "codex", ...ANSWERS], GIVEN);
  assert.match(said, /codex\/github is there already/);
  assert.ok(box.read(CODEX).startsWith(own) && box.read(CODEX).includes("[mcp_servers.db]"));
  assert.ok(!fs.existsSync(box.path(CURSOR)));
});

test("the sample of version 1, from Windows, is translated for this system", async (t) => {
  const box = scratch(t);
  const sample = join(TESTS, "samples/format-1/setup.json");
  const said = await box.ok(["setup", "import", sample, "--value", "API_KEY=k-12345678"]);
  assert.deepEqual(box.readJson(DESKTOP).mcpServers, {
    files: { command: "npx", args: ["-y", "files", box.path("My Documents")] },
    time: { command: "uvx", args: ["time"], env: { API_KEY: "k-12345678" } },
  });
  assert.match(said, /uvx is looked for on the PATH/);
  assert.deepEqual((await box.json("set list")).sets[0].servers, ["files"]);
  assert.equal((await box.json("profile list")).profiles[0].name, "relay");
});

test("a server that its client would refuse stops no other, and a comment or a BOM does no harm", async (t) => {
  const box = scratch(t);
  const servers = [
    { name: "bad", clients: ["codex"], url: "no address" },
    { name: "good", clients: ["codex", "future"], command: "one" },
  ];
  const file = box.write(
    "s.json",
    `\uFEFF// ours\r\n${JSON.stringify({ mcplumbSetup: 1, servers })}`,
  );
  const { out } = await box.run(["setup", "import", file]);
  assert.match(out, /does not know \(future\)[\s\S]*bad (was not added|is off)/);
  assert.deepEqual(await on(box), ["codex/good"]);
});

test("another file is neither read as a setup nor replaced by one", async (t) => {
  const box = scratch(t);
  const file = box.write(CURSOR, { mcpServers: { s: { command: "one" } } });
  assert.equal((await box.json(["setup", "import", file])).error.code, "bad-input");
  assert.equal((await box.json(["setup", "export", file])).error.code, "name-taken");
  const newer = box.write("newer.json", { mcplumbSetup: 2 });
  assert.equal((await box.json(["setup", "import", newer])).error.code, "newer-format");
});

test("a server that lacks its secret is switched on by nothing, and a profile is completed in steps", async (t) => {
  const box = scratch(t);
  const extras = [
    { client: "claude-code", name: "ANTHROPIC_CUSTOM_HEADERS", value: "<secret-HEADERS>" },
  ];
  const file = box.write("s.json", {
    mcplumbSetup: 1,
    servers: [{ name: "s", clients: ["codex"], command: "one", env: { TOKEN: "<secret-TOKEN>" } }],
    sets: { lean: ["s"] },
    profiles: [{ name: "p", baseUrl: "http://127.0.0.1:9", key: "<secret-KEY>", extras }],
  });
  await box.fails(["setup", "import", file, "--value", `KEY=${KEY}`]);
  assert.equal((await box.json("enable codex/s")).error.code, "placeholder");
  assert.match(await box.ok("set use lean --client codex"), /Not switched.*still needs: TOKEN/);
  await box.ok([
    "setup",
    "import",
    file,
    "--value",
    "HEADERS=X-Key: 1",
    "--value",
    `TOKEN=${TOKEN}`,
  ]);
  const [profile] = (await box.json("profile list")).profiles;
  assert.deepEqual(
    [profile.key_store, profile.extras.length, await on(box)],
    ["file", 1, ["codex/s"]],
  );
});

test("an export names a file that it cannot read, and takes out a key that has no name", async (t) => {
  const box = scratch(t);
  box.write(CURSOR, "{ broken");
  box.write(CLINE, {
    mcpServers: { s: { command: "one", args: ["-s", "Zx8Qw3Er5Ty7Ui9Op1As2Df4Gh6Jk0Lm"] } },
  });
  const { out, err } = await box.run("setup export -");
  assert.match(err, /mcp\.json cannot be read/);
  assert.deepEqual(JSON.parse(out).servers[0].args, ["-s", "<secret-s.s>"]);
});
