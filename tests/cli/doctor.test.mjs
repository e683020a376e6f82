// Failures from the field, each with the finding that it must give.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { CLAUDE, CLINE, CODEX, DESKTOP, MCPLUMB, scratch, TOOLS } from "../support/scratch.mjs";
import {
  answerMcp,
  entry,
  everythingOver,
  greeting,
  launch,
  newUser,
  odd,
  official,
  php,
  python,
  reply,
  serve,
  speakTo,
  toml,
} from "../support/servers.mjs";

const [NODE, ODD] = odd();
const GOOD = JSON.stringify(entry(odd()));
const VSCODE = ".config/Code/User/mcp.json";
const SETTINGS = ".claude/settings.json";

const one = (file, server) => async (box) =>
  box.write(file, { mcpServers: { s: typeof server === "function" ? await server(box) : server } });
const text = (file, content) => (box) => box.write(file, content);
const withTools = (file, ...tools) =>
  one(
    file,
    entry(odd(), {
      env: {
        TOOLS: JSON.stringify(
          tools.map((tool) => ({
            name: "t",
            inputSchema: { type: "object", properties: {} },
            ...tool,
          })),
        ),
      },
    }),
  );
const withSchema = (file, schema) =>
  withTools(file, { inputSchema: { type: "object", properties: {}, ...schema } });
const remote = (handle, more, path = "/mcp") =>
  one(CLAUDE, async (box) => ({
    type: "http",
    url: (await serve(box, handle)).url + path,
    ...more,
  }));
const program = (box, file, script) => box.write(file, `#!/bin/sh\n${script}\n`, 0o755);
/** The login shell runs these lines first, as it would a version manager's. */
const loginShell = (box, lines) =>
  Object.assign(box.env, { SHELL: "/bin/sh" }) &&
  box.write(".profile", `PATH=${box.env.PATH}\n${lines}\n`);

/** A real client's session, seen by the tap. */
const recorded = (env, call) => async (box) => {
  await one(CLAUDE, entry(odd(), { env }))(box);
  await box.ok("record on claude-code/s");
  const tap = launch(box, box.readJson(CLAUDE).mcpServers.s);
  await speakTo(tap).request("tools/call", call);
  tap.stdin.end();
  await tap.done;
};
const OWNER = {
  type: "object",
  properties: { owner: { $ref: "#/$defs/User" } },
  $defs: { User: { type: "object" } },
};

/** `--fix` must leave these with a working server and nothing more to fix. */
const MENDED = [
  ["a BOM", "bom", text(DESKTOP, `\uFEFF{"mcpServers": {"s": ${GOOD}}}`)],
  ["UTF-16", "utf-16", text(CLINE, Buffer.from(`\uFEFF{"mcpServers": {"s": ${GOOD}}}`, "utf16le"))],
  ["a trailing comma", "trailing-comma", text(CLAUDE, `{"mcpServers": {"s": ${GOOD},},}`)],
  [
    "a snippet below the object",
    "syntax",
    text(DESKTOP, `{"theme":"dark"}\n{"mcpServers": {"s": ${GOOD}}}`),
  ],
  [
    "curly quotes, then a comma that they hid",
    "syntax",
    text(CLINE, `{“mcpServers”：{"s": ${GOOD},}}`),
  ],
  [
    "raw backslashes",
    "syntax",
    text(CODEX, `[mcp_servers.s]\ncommand = "${NODE}"\nargs = ["${ODD}", "D:\\work\\srv.js"]`),
  ],
  [
    "backslashes that parse",
    "control-character",
    (box) =>
      box.write("project/D:\\new\\bin.mjs", "") &&
      box.write(
        CODEX,
        `[mcp_servers.s]\ncommand = "${program(box, "run", `test -f "$1" && exec ${NODE} ${ODD}`)}"\nargs = ["D:\\new\\bin.mjs"]`,
      ),
  ],
  [
    "no type in Cline",
    "wrong-address",
    one(CLINE, async (box) => ({ url: (await serve(box, answerMcp)).url })),
  ],
  [
    "no type for the PHP server",
    "wrong-address",
    one(CLINE, async (box) => ({ url: await php(box) })),
  ],
  [
    "transport in place of type",
    "ignored-key",
    one(CLINE, async (box) => ({ url: await php(box), transport: "streamable-http" })),
  ],
  [
    "Cline's spelling in Claude Code",
    "type-spelling",
    remote(answerMcp, { type: "streamableHttp" }),
  ],
  ["a number in env", "value-type", one(CLINE, entry(odd(), { env: { PORT: 80 } }))],
  [
    "headers in Codex",
    "ignored-key",
    async (box) =>
      box.write(
        CODEX,
        `[mcp_servers.s]\nurl = "${(await serve(box, (q, r) => (q.headers.a ? answerMcp(q, r) : reply(r, 403, "")))).url}"\nheaders = { a = "b" }`,
      ),
  ],
  [
    "a URL in Claude Desktop",
    "remote-unsupported",
    one(DESKTOP, async (box) => ({ url: await php(box) })),
  ],
  ["servers in settings.json", "never-read", one(SETTINGS, entry(odd()))],
  ["mcpServers in VS Code", "never-read", one(VSCODE, entry(odd()))],
  [
    "mcpServers in Codex",
    "never-read",
    text(CODEX, toml("s", odd()).replace("mcp_servers", "mcpServers")),
  ],
  [
    "a snippet inside the table",
    "never-read",
    text(CLINE, `{"mcpServers": {"mcpServers": {"s": ${GOOD}}}}`),
  ],
  [
    "a launcher under a version manager",
    "command-off-path",
    (box) => {
      program(box, "nvm/my-node", `exec ${NODE} "$@"`);
      program(box, "nvm/my-npx", `exec my-node ${ODD}`);
      loginShell(box, "PATH=~/nvm:$PATH");
      return one(DESKTOP, { command: "my-npx" })(box);
    },
  ],
  [
    "an old Node first on the PATH",
    "wrong-interpreter",
    (box) => {
      program(box, "old/node", "echo 'SyntaxError: Unexpected token' >&2; exit 1");
      loginShell(box, "export UNRELATED=1");
      box.env.PATH = `${box.path("old")}:${box.env.PATH}`;
      return one(DESKTOP, { command: program(box, "npx", `exec node ${ODD}`) })(box);
    },
  ],
  ["cmd /c off Windows", "windows-wrapper", one(CLAUDE, entry(["cmd", "/c", ...odd()]))],
  [
    "a tilde",
    "literal-tilde",
    (box) =>
      box.write("srv/main.mjs", `import "${ODD}"`) &&
      one(CLAUDE, entry([NODE, "~/srv/main.mjs"]))(box),
  ],
  ["the whole line as the command", "packed-command", one(CLINE, { command: odd().join(" ") })],
  [
    "a flag and its value as one argument",
    "packed-command",
    one(CLINE, entry([NODE, `--no-warnings ${ODD}`])),
  ],
  [
    "another client's variable syntax",
    "unresolved-variable",
    (box) =>
      Object.assign(box.env, { SCRIPT: ODD }) &&
      one(CLAUDE, entry([NODE, "$".concat("{env:SCRIPT}")]))(box),
  ],
  [
    "a folder's variable that Codex does not pass on",
    "missing-variable",
    (box) =>
      Object.assign(box.env, { DEMO_HOME: box.home, A: box.home, Z: box.home }) &&
      box.write(CODEX, toml("s", odd(), 'env = { NEEDS = "DEMO_HOME" }')),
  ],
  [
    "a slow start",
    "slow-start",
    text(CODEX, toml("s", odd(), 'startup_timeout_sec = 1.5\nenv = { DELAY = "2500" }')),
  ],
  ["a list in place of env", "value-type", one(CLAUDE, entry(odd(), { env: ["NEEDS=A", "A=b"] }))],
  ["the command as a list", "value-type", one(CLAUDE, { command: odd() })],
  [
    "Windsurf's serverUrl in Cursor",
    "no-command",
    one(".cursor/mcp.json", async (box) => ({ serverUrl: await php(box) })),
  ],
  [
    "a remote key beside a command",
    "mixed-transports",
    text(CODEX, toml("s", odd(), 'http_headers = { a = "b" }')),
  ],
  [
    "uvx picking SDK 2",
    "python-sdk-2",
    (box) =>
      one(
        CLAUDE,
        entry([
          program(
            box,
            "uvx",
            `[ "$2" = "mcp<2" ] && exec ${greeting().join(" ")}; exec ${greeting("mcp-2").join(" ")}`,
          ),
          "greeting",
        ]),
      )(box),
  ],
  [
    "docker with -t and no -i",
    "docker-flags",
    (box) =>
      one(
        CLAUDE,
        entry([
          program(
            box,
            "docker",
            `[ "$*" = "run -i --rm -e A image -t" ] && exec ${odd().join(" ")}`,
          ),
          "run",
          "--rm",
          "-t",
          "-e",
          "A",
          "image",
          "-t",
        ]),
      )(box),
  ],
  [
    "a narrow Accept header",
    "accept-header",
    remote(
      (q, r) => (q.headers.accept.includes("event-stream") ? answerMcp(q, r) : reply(r, 406, "")),
      {
        headers: { Accept: "application/json" },
      },
    ),
  ],
  [
    "a trailing slash that redirects away",
    "wrong-address",
    remote(
      (q, r) =>
        q.url === "/mcp"
          ? answerMcp(q, r)
          : reply(r, 307, "", { location: "https://127.0.0.1:1/mcp" }),
      {},
      "/mcp/",
    ),
  ],
  [
    "the site's root in place of /mcp",
    "wrong-address",
    remote((q, r) => (q.url === "/mcp" ? answerMcp(q, r) : reply(r, 200, "<html>")), {}, "/"),
  ],
  [
    "a legacy SSE server in Codex",
    "wrong-address",
    async (box) => box.write(CODEX, `[mcp_servers.s]\nurl = "${await everythingOver(box, "sse")}"`),
  ],
  ["a tap that has gone", "stale-tap", one(CLINE, entry(["/gone/mcplumb", "tap", "--", ...odd()]))],
];

/** These need a pick, or a change in the server. */
const NAMED = [
  ["comments", "comment", text(CLINE, `// mine\n{"mcpServers": {"s": ${GOOD}}}`)],
  ["GBK", "not-unicode", text(CLINE, Buffer.from('{"a": "\xc4\xe3"}', "latin1"))],
  ["a space in a name in Codex", "bad-name", text(CODEX, toml('"my files"', odd()))],
  [
    "a project's server in a file that is never read",
    "never-read",
    one("project/.cline/mcp.json", entry(odd())),
  ],
  ["the file that Cline's docs name", "never-read", one(".cline/mcp.json", entry(odd()))],
  [
    "a file that Cline has left behind",
    "never-read",
    (box) =>
      box.write(".cline/data/globalState.json", { __vscodeLegacyMcpSettingsMigration: 1 }) &&
      one(
        ".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        entry(odd()),
      )(box),
  ],
  ["the chat API in Codex", "fatal-setting", text(CODEX, '[model_providers.x]\nwire_api = "chat"')],
  [
    "a shadowed entry",
    "shadowed",
    (box) =>
      box.write(CLAUDE, {
        mcpServers: { s: entry(odd()) },
        projects: { [box.path("project")]: { mcpServers: { s: entry(odd()) } } },
      }),
  ],
  [
    "a secret in a shared file",
    "shared-secret",
    one("project/.mcp.json", entry(odd(), { env: { API_KEY: "hunter2" } })),
  ],
  ["a placeholder", "placeholder", one(CLAUDE, entry([NODE, "/path/to/server.js"]))],
  [
    "a relative path",
    "relative-path",
    (box) => box.write("srv.mjs", "") && one(DESKTOP, entry([NODE, "srv.mjs"]))(box),
  ],
  [
    "a missing module",
    "missing-module",
    one(CLAUDE, entry(python("mcp-1", "-c", "import nothing_here"))),
  ],
  ["the tutorial on SDK 2", "python-sdk-2", one(DESKTOP, entry(greeting("mcp-2")))],
  [
    "a script with Windows line ends",
    "interpreter-missing",
    (box) => one(CLAUDE, { command: box.write("s.sh", "#!/bin/sh\r\n", 0o755) })(box),
  ],
  [
    "a server that outlives its input",
    "outlives-input",
    (box) => one(CLAUDE, entry(odd(), { env: { PIDS: box.path("pids") } }))(box),
  ],
  ["a banner", "stdout-junk", one(DESKTOP, entry(odd("banner")))],
  ["length headers", "length-framing", one(CLAUDE, entry(odd("lsp"))), "3"],
  ["no jsonrpc member", "rpc-misuse", one(CLAUDE, entry(odd("no-version")))],
  ["a modern-only server in Cline", "era-mismatch", one(CLINE, entry(odd("modern")))],
  ["an exit on discover", "dies-on-discover", one(CLAUDE, entry(odd("exits-on-unknown")))],
  ["an Accept header lost on the way", "http-not-acceptable", remote((_, r) => reply(r, 406, ""))],
  [
    "a buffering tunnel",
    "buffered-stream",
    remote((_, r) => r.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders()),
    "1",
  ],
  [
    "a proxy that takes loopback",
    "proxy-intercepts",
    async (box) =>
      Object.assign(box.env, { HTTP_PROXY: (await serve(box, (_, r) => reply(r, 502, ""))).url }) &&
      remote(answerMcp)(box),
  ],
  [
    "an unset token",
    "unresolved-variable",
    remote((_, r) => reply(r, 401, "", { "www-authenticate": 'Bearer resource_metadata="x"' }), {
      headers: { Authorization: "Bearer $".concat("{DEMO_TOKEN}") },
    }),
  ],
  ["PHP's empty array", "invalid-schema", withSchema(CLAUDE, { properties: [] })],
  [
    "a $ref to nowhere",
    "invalid-schema",
    withSchema(CLAUDE, { properties: { a: { $ref: "#/$defs/Gone" } } }),
  ],
  [
    "a union at the root",
    "root-union",
    withSchema(CLAUDE, { anyOf: [{ required: ["a"] }, { required: ["b"] }] }),
  ],
  [
    "an array without items",
    "openai-schema",
    withSchema(CLINE, { properties: { tags: { type: "array" } } }),
  ],
  [
    "a name that the prefix makes too long",
    "tool-name-length",
    (box) =>
      box.write(CLAUDE, {
        mcpServers: {
          ["s".repeat(30)]: entry(odd(), {
            env: {
              TOOLS: JSON.stringify([{ name: "t".repeat(30), inputSchema: { type: "object" } }]),
            },
          }),
        },
      }),
  ],
  ["a dot in a name", "tool-name-characters", withTools(DESKTOP, { name: "notes.list" })],
  [
    "names that collide",
    "tool-name-collision",
    withTools(CLAUDE, { name: "a.b" }, { name: "a_b" }),
  ],
  [
    "a draft-07 output schema",
    "output-dialect",
    withTools(CLAUDE, {
      outputSchema: { $schema: "http://json-schema.org/draft-07/schema#", type: "object" },
    }),
  ],
  [
    "a bad header annotation",
    "header-annotation",
    withSchema(CLAUDE, { properties: { a: { type: "object", "x-mcp-header": "A" } } }),
  ],
  [
    "a description that changed",
    "tool-changed",
    async (box) =>
      (await withTools(CLAUDE, { description: "old" })(box)) &&
      (await box.ok("probe")) &&
      withTools(CLAUDE, { description: "new" })(box),
  ],
  [
    "an object sent as a string",
    "bad-arguments",
    recorded(
      { TOOLS: JSON.stringify([{ name: "t", inputSchema: OWNER }]) },
      { name: "t", arguments: { owner: '{"id":1}' } },
    ),
  ],
  [
    "a result that is a bare string",
    "result-shape",
    recorded({ RESULT: '{"content":"hi"}' }, { name: "echo" }),
  ],
  [
    "a huge result",
    "result-too-large",
    recorded({}, { name: "big", arguments: { bytes: 600_000 } }),
  ],
  [
    "writing in the root folder",
    "unwritable-folder",
    recorded(
      { RESULT: '{"isError":true,"content":[{"type":"text","text":"EROFS: mkdir ./cache"}]}' },
      { name: "echo" },
    ),
  ],
  [
    "/v1 for Claude Code",
    "doubled-v1",
    text(SETTINGS, { env: { ANTHROPIC_BASE_URL: "https://a.test/v1", ANTHROPIC_AUTH_TOKEN: "k" } }),
  ],
  [
    "a gateway with an empty key",
    "login-leak",
    text(SETTINGS, { env: { ANTHROPIC_BASE_URL: "https://a.test", ANTHROPIC_AUTH_TOKEN: "" } }),
  ],
  [
    "the key itself in env_key",
    "key-variable",
    text(
      CODEX,
      'model_provider = "x"\n[model_providers.x]\nbase_url = "https://a.test"\nenv_key = "hunter2"',
    ),
  ],
  [
    "a project that overrides the URL",
    "model-override",
    text("project/.claude/settings.json", { env: { ANTHROPIC_BASE_URL: "https://a.test" } }),
  ],
];

const codes = ({ findings }) =>
  findings.map(({ code }) => code).filter((code) => code !== "not-accepted");

for (const [name, code, arrange] of MENDED) {
  test(`mends ${name}`, async (t) => {
    const box = scratch(t);
    await arrange(box);
    assert.equal(codes(await box.json("doctor"))[0], code);
    const fixed = await box.json("doctor --fix");
    assert.deepEqual([codes(fixed), fixed.fixed.length > 0], [[], true]);
    assert.deepEqual(
      (await box.json("probe")).servers.map(({ ok }) => ok),
      [true],
    );
  });
}

for (const [name, code, arrange, timeout = "20"] of NAMED) {
  test(`names ${name}, and nothing that follows from it`, async (t) => {
    const box = scratch(t);
    await arrange(box);
    const report = await box.json(`doctor --fix --timeout ${timeout}`);
    assert.deepEqual([codes(report), report.fixed], [[code], []]);
    assert.ok(report.findings.every(({ message, fix }) => message && fix));
    assert.doesNotMatch(JSON.stringify(report), /hunter2/);
  });
}

for (const client of ["cline", "claude-desktop", "codex", "claude-code"]) {
  test(`healthy servers give no error in ${client}`, async (t) => {
    const box = scratch(t);
    await newUser(box);
    const servers = {
      everything: official("everything", "stdio"),
      memory: official("memory"),
      filesystem: official("filesystem", box.home),
      time: python("mcp-2", "-m", "mcp_server_time", "--local-timezone", "UTC"),
      sqlite: [`${TOOLS}/mcp-1/bin/mcp-server-sqlite`, "--db-path", box.path("db")],
    };
    const input = JSON.stringify({
      mcpServers: Object.fromEntries(
        Object.entries(servers).map(([name, words]) => [name, entry(words)]),
      ),
    });
    await box.ok(`import --client ${client}`, { input });
    for (const name of Object.keys(servers)) {
      const report = await box.json(`doctor ${client}/${name}`);
      assert.deepEqual(
        [
          report.findings.filter(({ severity }) => severity === "error"),
          report.servers[0].chain[5][1] === "unknown",
        ],
        [[], false],
        `${client}/${name}`,
      );
    }
  });
}

test("the chain marks the first broken link", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: odd().join(" ") })(box);

  assert.deepEqual(
    (await box.json("doctor cline/s")).servers[0].chain.map(([, link]) => link),
    ["sound", "sound", "broken", "unknown", "unknown", "unknown", "unknown", "unknown"],
  );
});

test("a fix can be previewed", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: odd().join(" ") })(box);
  const before = box.read(CLINE);
  assert.match((await box.run("doctor --fix --dry-run")).out, /^\+.*"args"/m);
  assert.equal(box.read(CLINE), before);
});

test("a fix can be undone", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: odd().join(" ") })(box);
  const before = box.read(CLINE);
  await box.ok("doctor --fix");
  await box.ok("undo");
  assert.equal(box.read(CLINE), before);
});

test("a report has ~ in place of the home folder", async (t) => {
  const box = scratch(t);
  await one(CLINE, { command: box.path("bin/gone") })(box);
  assert.ok((await box.fails("doctor")).out.includes(box.path("bin/gone")));
  const { out } = await box.fails("doctor --report");
  assert.match(out, /The command ~\/bin\/gone was not found/);
  assert.ok(!out.includes(box.home), out);
});

test("a project's server that is not accepted says so, whatever else is wrong with it", async (t) => {
  const box = scratch(t);
  await one("project/.mcp.json", entry([NODE, "~/main.mjs"]))(box);
  assert.match(await box.ok("accept claude-code/s --dry-run"), /~\/main\.mjs/);
  assert.deepEqual(
    (await box.json("doctor")).findings.map(({ code }) => code),
    ["not-accepted", "literal-tilde"],
  );
});

test("the PATH that a tap has seen beats our own", async (t) => {
  const box = scratch(t);
  await one(CLAUDE, entry(["node", ODD]))(box);
  await box.ok("record on claude-code/s");
  const { command, args } = box.readJson(CLAUDE).mcpServers.s;
  assert.equal((await box.exec([command, ...args], { env: { PATH: "/nowhere" } })).status, 127);
  assert.deepEqual(codes(await box.json("doctor --dry-run --fix")), ["command-off-path"]);
  await box.ok("doctor --fix");
  assert.ok((await speakTo(launch(box, box.readJson(CLAUDE).mcpServers.s)).greet()).result);
});

test("a forgotten session shows in recorded traffic", async (t) => {
  const box = scratch(t);
  let forgets = true;
  const server = await serve(box, (request, response) => {
    if (!(forgets && request.body.includes("tools/list")))
      return answerMcp(request, response, { "mcp-session-id": "s" });
    forgets = false;
    reply(response, 404, "");
  });
  await one(CLAUDE, { type: "http", url: server.url })(box);
  const bridge = box.start([
    MCPLUMB,
    "tap",
    "--client",
    "claude-code",
    "--name",
    "s",
    "--url",
    server.url,
  ]);
  const client = speakTo(bridge);
  await client.greet();
  await client.request("tools/list");
  bridge.stdin.end();
  await bridge.done;
  assert.deepEqual(codes(await box.json("doctor")), ["session-expired"]);
});

test("the gateway is asked only on request, with what the files say", async (t) => {
  const box = scratch(t);
  const { url, seen } = await gateway(box, { prefix: "/api/v1" });
  box.write(SETTINGS, {
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "k", ANTHROPIC_MODEL: "m" },
  });
  assert.deepEqual([codes(await box.json("doctor")), seen], [[], []]);
  assert.deepEqual(codes(await box.json("doctor --models")), ["wrong-path"]);
});

test("an error number is explained, with its layer", async (t) => {
  const box = scratch(t);
  assert.equal((await box.json(["explain", "-32000"])).explanations[0].layer, "launch");
});
