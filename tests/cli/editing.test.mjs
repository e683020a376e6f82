// Editing clients' files, and History.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CLINE, DATA, DESKTOP, scratch } from "../support/scratch.mjs";

const TOKEN = "fake-7f3k2m9q1x";

test("a running Claude Desktop stops a write until the user insists", async (t) => {
  const box = scratch(t);
  fs.copyFileSync("/bin/sleep", box.path("claude-desktop"));
  box.start([box.path("claude-desktop"), "60"]);
  const refused = await box.run("add s --client claude-desktop -- x");
  assert.deepEqual([refused.status, fs.existsSync(box.path(DESKTOP))], [1, false]);
  assert.match(refused.err, /Claude Desktop is running/);
  assert.match(await box.ok("add s --client claude-desktop --force -- x"), /quit it fully/);
});

const names = async (box) => (await box.json("list")).servers.map(({ address }) => address).sort();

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

test("History holds no secret in the clear, and still undoes", async (t) => {
  const box = scratch(t);
  const before = fs.readFileSync(
    box.write(CLINE, { mcpServers: { s: { command: "x", env: { API_KEY: TOKEN } } } }),
  );
  await box.ok("edit cline/s --env A=1");
  await box.ok("remove cline/s");
  assert.deepEqual(box.holding(DATA, TOKEN), []);
  await box.ok("undo");
  await box.ok("undo");
  assert.equal(box.read(CLINE), before.toString());
});

test("a command that becomes a bridged address loses the variables that are unset", async (t) => {
  const box = scratch(t);
  box.write(DESKTOP, { mcpServers: { s: { command: "x", env: { KEPT: "1", GONE: "2" } } } });

  await box.ok("edit claude-desktop/s --url http://127.0.0.1:1/mcp --unset GONE");
  const { env } = box.readJson(DESKTOP).mcpServers.s;
  assert.deepEqual([env.KEPT, env.GONE], ["1", undefined]);
});

const ADDRESS = "http://127.0.0.1:1/mcp";

test("a bridged entry's variables are set and unset, also in the edit that bridges it", async (t) => {
  const box = scratch(t);
  const env = { API_KEY: TOKEN, MCPLUMB_URL: "http://127.0.0.1:1/left-behind" };
  box.write(DESKTOP, { mcpServers: { s: { url: ADDRESS, env } } });
  const variables = () => box.readJson(DESKTOP).mcpServers.s.env;

  await box.ok("edit claude-desktop/s --unset API_KEY --env A=1");
  assert.deepEqual(variables(), { MCPLUMB_URL: ADDRESS, A: "1" });
  await box.ok("edit claude-desktop/s --unset A --env B=2");
  assert.deepEqual(variables(), { MCPLUMB_URL: ADDRESS, B: "2" });
  assert.equal((await box.json("edit claude-desktop/s --env MCPLUMB_URL=x")).error.code, "usage");
});

test("a variable or a header that has no place is refused, and not dropped", async (t) => {
  const box = scratch(t);
  const mcpServers = { remote: { type: "streamableHttp", url: ADDRESS }, local: { command: "x" } };
  box.write(CLINE, { mcpServers });
  const shared = `[mcp_servers.s]\nurl = "${ADDRESS}"\n`;
  box.write("project/.codex/config.toml", shared);

  for (const edit of [
    "cline/remote --env A=1",
    "cline/local --header A:1",
    `codex/s --transport sse --force --env API_KEY=${TOKEN}`,
  ]) {
    assert.equal((await box.json(`edit ${edit}`)).error.code, "usage", edit);
  }
  assert.deepEqual(box.readJson(CLINE), { mcpServers });
  assert.equal(box.read("project/.codex/config.toml"), shared);
});

test("a login stays when its server becomes local, and goes when it gets another host", async (t) => {
  const box = scratch(t);
  const oauth = { tokens: { access_token: TOKEN } };
  box.write(CLINE, { mcpServers: { s: { type: "streamableHttp", url: ADDRESS, oauth } } });

  await box.ok("edit cline/s -- node x");
  assert.deepEqual(box.readJson(CLINE).mcpServers.s.oauth, oauth);
  await box.ok("edit cline/s --url http://127.0.0.2:1/mcp");
  assert.equal(box.readJson(CLINE).mcpServers.s.oauth, undefined);
});

for (const [command, name] of [
  ["edit claude-desktop/s --timeout 7", "s"],
  ["rename claude-desktop/s t", "t"],
]) {
  test(`${command} keeps the headers of an address that it bridges`, async (t) => {
    const box = scratch(t);
    const headers = { Authorization: `Bearer ${TOKEN}` };
    box.write(DESKTOP, { mcpServers: { s: { type: "http", url: ADDRESS, headers } } });

    await box.ok(command);
    const { env } = box.readJson(DESKTOP).mcpServers[name];
    assert.equal(env.MCPLUMB_HEADER_AUTHORIZATION, headers.Authorization);
  });
}

test("a recorded command that becomes a bridged address keeps its variables", async (t) => {
  const box = scratch(t);
  box.write(DESKTOP, { mcpServers: { s: { command: "x", env: { A: "1" } } } });

  await box.ok("record on claude-desktop/s");
  await box.ok(`edit claude-desktop/s --url ${ADDRESS}`);
  assert.deepEqual(box.readJson(DESKTOP).mcpServers.s.env, { MCPLUMB_URL: ADDRESS, A: "1" });
});
