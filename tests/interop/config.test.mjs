import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { CLAUDE, CLINE, CODEX } from "../support/scratch.mjs";
import { everythingOver, odd, php, toml } from "../support/servers.mjs";
import { clientHome } from "./clients.mjs";

test("Codex, Claude Code, Cline and Gemini CLI read what was added, copied, renamed, switched off and recorded", async (t) => {
  const box = clientHome(t);
  await box.ok(["add", "first", "--client", "cline", "--env", 'PATHS=C:\\新 "a"', "--", ...odd()]);
  await box.ok([
    "add",
    "web",
    "--client",
    "cline",
    "--url",
    await php(box),
    "--header",
    "X-Key: k",
  ]);
  await box.ok(["add", "legacy", "--client", "cline", "--url", await everythingOver(box, "sse")]);
  await box.ok("edit cline/first --timeout 90");
  for (const name of ["first", "web", "legacy"])
    await box.ok(`copy cline/${name} --to codex,claude-code,gemini`);
  for (const client of ["cline", "codex", "claude-code", "gemini"]) {
    await box.ok(`rename ${client}/first local`);
    await box.ok(`copy ${client}/local --to ${client} --name resting`);
    await box.ok(`disable ${client}/resting`);
  }

  for (const state of ["off", "on"]) {
    await box.ok(`record ${state} --all`);
    const codex = JSON.parse((await box.client("codex", "mcp", "list", "--json")).out);
    assert.deepEqual(
      codex.map(({ name, enabled }) => [name, enabled]),
      [
        ["legacy", true],
        ["local", true],
        ["resting", false],
        ["web", true],
      ],
    );
    assert.deepEqual(
      [codex[1].transport.env, codex[1].tool_timeout_sec],
      [{ PATHS: 'C:\\新 "a"' }, 90],
    );

    const cline = JSON.parse((await box.client("cline", "config", "mcp", "--json")).out);
    assert.deepEqual(
      cline.map(({ name, disabled }) => [name, disabled]),
      [
        ["legacy", false],
        ["local", false],
        ["resting", true],
        ["web", false],
      ],
    );

    for (const { all } of [
      await box.client("claude", "mcp", "list"),
      await box.client("gemini", "mcp", "list"),
    ]) {
      for (const name of ["local", "web", "legacy"])
        assert.match(all, new RegExp(`${name}.*- (. )?Connected`));
      assert.doesNotMatch(all, /resting.*- (. )?Connected|Invalid|Unrecognized/);
    }
  }
});

test("their own switches in the narrower scopes are the ones that we set", async (t) => {
  const box = clientHome(t);
  box.write("project/.claude/settings.local.json", { enableAllProjectMcpServers: true });
  // The last stays on, which shows that the client still lists its servers.
  for (const scope of ["local", "project", "user"])
    await box.ok(["add", scope, "--client", "claude-code", "--scope", scope, "--", ...odd()]);
  const connected = async () =>
    [...(await box.client("claude", "mcp", "list")).all.matchAll(/^(\w+):.*Connected/gm)]
      .map(([, name]) => name)
      .sort();
  assert.deepEqual(await connected(), ["local", "project", "user"]);
  for (const scope of ["local", "project"]) await box.ok(`disable claude-code/${scope}`);
  assert.deepEqual(await connected(), ["user"]);
});

test("we read what their own add commands write", async (t) => {
  const box = clientHome(t);
  await box.output(["git", "init", box.path("project")]);
  await box.client("codex", "mcp", "add", "s", "--env", "A=1", "--", "tool", "x");
  await box.client("claude", "mcp", "add", "s", "-e", "A=1", "--", "tool", "x");
  await box.client("gemini", "mcp", "add", "s", "tool", "x");
  await box.client("cline", "mcp", "add", "s", "--yes", "--", "tool", "x");
  const { servers, findings } = await box.json("list");
  assert.deepEqual(
    [servers.map(({ client, summary }) => `${client} ${summary}`), findings],
    [["cline", "codex", "claude-code", "gemini"].map((client) => `${client} tool x`), []],
  );
});

/** A client that hung or crashed must not pass for one that refused a file. */
function hasRefused({ status, signal, all }) {
  assert.equal(signal, null, all);
  return status !== 0;
}

test("Codex does not start a server whose name our rule refuses", async (t) => {
  for (const [name, codes] of [
    ["a.b@c:d/e", []],
    ["my files", ["bad-name"]],
    ["问候", ["bad-name"]],
  ]) {
    const box = clientHome(t);
    await box.ok(`profile add local --base-url ${(await gateway(box)).url} --model m`);
    await box.ok("profile use local --client codex");
    box.write(CODEX, `${box.read(CODEX)}\n${toml(`"${name}"`, odd(), "required = true")}`);
    const found = (await box.json("list")).findings.map(({ code }) => code);
    assert.deepEqual(
      [found, hasRefused(await box.prompt("codex"))],
      [codes, codes.length > 0],
      name,
    );
  }
});

const REFUSES = {
  codex: async (box) => hasRefused(await box.client("codex", "mcp", "list", "--json")),
  cline: async (box) => hasRefused(await box.client("cline", "config", "mcp", "--json")),
  async "claude-code"(box) {
    const { signal, all } = await box.client("claude", "mcp", "list");
    assert.equal(signal, null, all);
    assert.notEqual(all.trim(), "");
    return !/^s: /m.test(all);
  },
};
const json = (server) => `{"mcpServers": {"s": ${server}}}`;
const URL = '"url": "http://127.0.0.1:1/mcp"';

for (const [client, file, cases] of [
  [
    "codex",
    CODEX,
    [
      [null, '\uFEFF[mcp_servers.s] # fine\ncommand = "x"\nunknown = 1\nargs = ["a",]'],
      ["syntax", '[mcp_servers.s]\ncommand = "D:\\work"'],
      [null, '[mcp_servers.s]\ncommand = "x"\nenv_vars = ["A", { name = "B", source = "local" }]'],
      ["utf-16", Buffer.from('\uFEFF[mcp_servers.s]\ncommand = "x"', "utf16le")],
      ["no-command", "[mcp_servers.s]\nenabled = true"],
      ["value-type", '[mcp_servers.s]\ncommand = "x"\nenv = { A = 1 }'],
      ["mixed-transports", '[mcp_servers.s]\nurl = "http://127.0.0.1:1"\nenv = { A = "1" }'],
      ["fatal-setting", '[mcp_servers.s]\nurl = "http://127.0.0.1:1"\nbearer_token = "x"'],
      ["fatal-setting", 'profile = "p"'],
      ["fatal-setting", '[model_providers.x]\nname = "x"\nwire_api = "chat"'],
      ["fatal-setting", '[model_providers.openai]\nname = "x"'],
    ],
  ],
  [
    "cline",
    CLINE,
    [
      [null, json('{"command": "x", "unknown": 1}')],
      ["bom", `\uFEFF${json('{"command": "x"}')}`],
      ["comment", json('{"command": "x" /* c */}')],
      ["trailing-comma", json('{"command": "x",}')],
      ["type-spelling", json(`{"type": "http", ${URL}}`)],
      ["type-missing", json('{"transport": {"command": "x"}}')],
      ["bad-url", json('{"type": "sse", "url": "/mcp"}')],
      ["bad-url", json('{"type": "sse", "url": "$URL"}')],
      ["no-command", json("{}")],
      ["value-type", json('{"command": "x", "env": {"A": 1}}')],
    ],
  ],
  [
    "claude-code",
    CLAUDE,
    [
      [null, `\uFEFF${json(`{"type": "streamable-http", ${URL}, "unknown": 1}`)}`],
      ["comment", json(`{"type": "http", ${URL} /* c */}`)],
      ["trailing-comma", json(`{"type": "http", ${URL},}`)],
      ["type-spelling", json(`{"type": "streamableHttp", ${URL}}`)],
      ["type-missing", json(`{${URL}}`)],
      ["value-type", json(`{"type": "http", ${URL}, "timeout": 0}`)],
      ["value-type", json(`{"type": "http", ${URL}, "timeout": 1000.5}`)],
      ["value-type", json(`{"type": "http", ${URL}, "headers": {"A": 1}}`)],
    ],
  ],
]) {
  test(`${client} refuses what our rules say that it refuses, and nothing else`, async (t) => {
    for (const [code, content] of cases) {
      const box = clientHome(t);
      box.write(file, content);
      const errors = (await box.json("list")).findings.filter(
        ({ severity }) => severity === "error",
      );
      assert.deepEqual(
        [errors[0]?.code ?? null, await REFUSES[client](box)],
        [code, code !== null],
        String(content),
      );
    }
  });
}
