import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer as createTlsServer } from "node:https";
import { test } from "node:test";
import { events, gateway, stream } from "../support/gateway.mjs";
import {
  CODEX,
  DATA,
  DESKTOP,
  eventually,
  killedAt,
  MCPLUMB,
  scratch,
} from "../support/scratch.mjs";
import { freePort, reply, serve } from "../support/servers.mjs";
import { certificate } from "../support/sessions.mjs";
import { sessionBus } from "../support/window.mjs";

const SETTINGS = ".claude/settings.json";
const PROVIDERS = ".cline/data/settings/providers.json";
const [STATE, SECRETS] = [".cline/data/globalState.json", ".cline/data/secrets.json"];

const addProfile = (box, name, url, more = "") =>
  box.ok(`profile add ${name} --base-url ${url} --model model-${name} --key-stdin${more}`, {
    input: `plainkey${name}${name}\n`,
  });

/** Three clients on their own logins. */
const ORIGINALS = {
  [CODEX]:
    '# mine\nmodel = "gpt-5" # best\nmodel_reasoning_effort = "high"\n\n[mcp_servers.s]\ncommand = "x"\n',
  ".codex/auth.json": '{"tokens": {"access_token": "login"}}',
  [SETTINGS]:
    '{\n  "hooks": {"Stop": []},\n  "apiKeyHelper": "my-helper",\n  "permissions": {"allow": ["Bash"]}\n}\n',
  ".claude/.credentials.json": '{"claudeAiOauth": {"accessToken": "login"}}',
  [PROVIDERS]:
    '{\n  "version": 1,\n  "lastUsedProvider": "cline",\n  "providers": {\n    "cline": {"settings": {"auth": {"accessToken": "login"}}}\n  }\n}',
  [STATE]: '{"actModeApiProvider":"openrouter","other":1}',
  [SECRETS]: '{"openRouterApiKey":"mine"}',
};

/** Gives all that mcplumb printed. */
async function withProfilesAAndB(box) {
  for (const [file, text] of Object.entries(ORIGINALS)) box.write(file, text);
  let printed = await addProfile(
    box,
    "a",
    "https://a.test/api/v1/",
    " --extra claude-code:ANTHROPIC_DEFAULT_HAIKU_MODEL=small --extra codex:model_reasoning_effort=low",
  );
  printed += await addProfile(box, "b", "https://b.test", " --prefer anthropic");
  return printed;
}

/** Switches to A, B and A again with an edit in between, and resets. Gives all that mcplumb printed. */
async function switchAndReset(box) {
  let printed = await withProfilesAAndB(box);
  for (const args of [
    "profile use a --all",
    "add later --client codex -- y",
    "profile use b --all",
    "profile use a --all",
    "remove codex/later",
    "profile reset --all",
  ])
    printed += await box.ok(args);
  return printed;
}

test("a switch gives each client the URL, key, model and extras in its own form", async (t) => {
  const box = scratch(t);
  await withProfilesAAndB(box);
  const printed = await box.ok("profile use a --all");
  for (const path of ["responses", "messages", "chat/completions"])
    assert.ok(printed.includes(`requests to https://a.test/api/v1/${path}`), path);
  assert.deepEqual(box.readJson(SETTINGS).env, {
    ANTHROPIC_BASE_URL: "https://a.test/api",
    ANTHROPIC_AUTH_TOKEN: "plainkeyaa",
    ANTHROPIC_API_KEY: "",
    ANTHROPIC_MODEL: "model-a",
    ANTHROPIC_CUSTOM_HEADERS: "",
    ANTHROPIC_DEFAULT_HAIKU_MODEL: "small",
  });
  assert.deepEqual(
    [
      box.readJson(SETTINGS).apiKeyHelper,
      box.readJson(STATE).openAiBaseUrl,
      box.readJson(SECRETS).openAiApiKey,
    ],
    [undefined, "https://a.test/api/v1", "plainkeyaa"],
  );
  assert.match(box.read(CODEX), /effort = "low"/);
});

test("a switch leaves nothing of the profile before it", async (t) => {
  const box = scratch(t);
  await withProfilesAAndB(box);
  await box.ok("profile use a --all");
  await box.ok("profile use b --all");
  assert.match(box.read(CODEX), /effort = "high"/);
  for (const folder of [".codex", ".claude", ".cline"])
    assert.deepEqual([...box.holding(folder, "plainkeyaa"), ...box.holding(folder, "small")], []);
  assert.deepEqual(
    (await box.json("profile list")).clients.map(({ uses }) => uses.map(({ profile }) => profile)),
    [["b"], [], ["b"], ["b"]],
  );
});

test("A, B, A and reset leave everything else as it was", async (t) => {
  const box = scratch(t);
  await switchAndReset(box);
  // The helper was taken out while it could have leaked, and has come back at the end of its object.
  assert.deepEqual(box.readJson(SETTINGS), JSON.parse(ORIGINALS[SETTINGS]));
  for (const [file, text] of Object.entries(ORIGINALS))
    if (file !== SETTINGS) assert.equal(box.read(file), text, file);
});

test("switching leaves no key in our output, or in our data outside secrets/", async (t) => {
  const box = scratch(t);
  let printed = await switchAndReset(box);
  printed += await box.ok("history");
  printed += (await box.fails("doctor --report --timeout 1")).out;
  assert.doesNotMatch(printed, /plainkey/);
  assert.deepEqual(
    box.holding(DATA, "plainkey").map((file) => file.split("/")[0]),
    ["secrets", "secrets"],
  );
});

test("settings that no profile holds are kept as one before they are replaced", async (t) => {
  const box = scratch(t);
  const env = {
    ANTHROPIC_BASE_URL: "https://old.test/x",
    ANTHROPIC_AUTH_TOKEN: "oldkey",
    ANTHROPIC_MODEL: "old",
    ANTHROPIC_SMALL_FAST_MODEL: "tiny",
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: oldsecret",
  };
  box.write(SETTINGS, { env: { ...env, OTHER: "1" } });
  await addProfile(box, "a", "https://a.test");
  assert.match(await box.ok("profile use a --client claude-code"), /kept as the profile old\.test/);
  assert.doesNotMatch(box.read(SETTINGS), /old|tiny/);
  await box.ok("profile use old.test --client claude-code");
  assert.deepEqual(box.readJson(SETTINGS).env, { ...env, OTHER: "1", ANTHROPIC_API_KEY: "" });
  await box.ok("profile reset --client claude-code");
  assert.deepEqual(
    [box.readJson(SETTINGS), box.holding(DATA, "oldsecret")],
    [{ env: { OTHER: "1" } }, []],
  );
});

test("what the user had set on their own login outlasts every switch, and Cline's additions leave with our provider", async (t) => {
  const box = scratch(t);
  const own = { env: { ANTHROPIC_DEFAULT_HAIKU_MODEL: "mine" } };
  const login = { version: 1, lastUsedProvider: "cline", providers: { cline: { settings: {} } } };
  box.write(SETTINGS, own);
  box.write(PROVIDERS, login);
  await addProfile(
    box,
    "a",
    "https://a.test",
    " --extra claude-code:ANTHROPIC_DEFAULT_HAIKU_MODEL=small",
  );
  await addProfile(box, "b", "https://b.test");
  for (const name of ["b", "a", "b", "b"]) await box.ok(`profile use ${name} --all`);
  assert.equal(box.readJson(SETTINGS).env.ANTHROPIC_DEFAULT_HAIKU_MODEL, "mine");
  const touched = box.readJson(PROVIDERS);
  touched.providers["openai-compatible"].settings.reasoning = { enabled: false };
  box.write(PROVIDERS, touched);
  await box.ok("profile reset --all");
  assert.deepEqual([box.readJson(SETTINGS), box.readJson(PROVIDERS)], [own, login]);
  assert.equal((await box.json("profile list")).profiles.length, 2);
});

test("undo never pairs one gateway's URL with another's key", async (t) => {
  const box = scratch(t);
  const add = (name, url, input) =>
    box.ok(`profile add ${name} --base-url ${url} --model m --key-stdin`, { input });
  await add("a", "https://a.test", "first");
  await add("b", "https://b.test", "first");
  await add("c", "https://b.test", "second");
  for (const name of ["a", "b", "c"]) await box.ok(`profile use ${name} --client claude-code`);
  assert.equal((await box.json("undo 2")).error.code, "undo-conflict");
  await box.ok("undo");
  await box.ok("undo");
  assert.deepEqual((await box.json("profile list")).clients.at(-1).uses[0].profile, "a");
});

test("killed between any two of Cline's files, no URL stands beside another profile's key", async (t) => {
  for (let rename = 1, killed = true; killed; rename++) {
    const box = scratch(t);
    for (const name of ["a", "b"]) await addProfile(box, name, `https://${name}.test`);
    await box.ok("profile use a --client cline");
    const inject = killedAt("/^rename", { count: rename });
    killed =
      (await box.exec([...inject, MCPLUMB, "profile", "use", "b", "--client", "cline"])).signal ===
      "SIGKILL";
    const pairs = () => {
      const { baseUrl, apiKey } = box.readJson(PROVIDERS).providers["openai-compatible"].settings;
      return [
        `${baseUrl} ${apiKey}`,
        `${box.readJson(STATE).openAiBaseUrl} ${box.readJson(SECRETS).openAiApiKey}`,
      ];
    };
    for (const pair of pairs())
      assert.match(pair, /a\.test\/v1 plainkeyaa|b\.test\/v1 plainkeybb|mcplumb-no-key/);
    await box.ok("history");
    assert.deepEqual(
      pairs(),
      Array(2).fill(killed ? "https://a.test/v1 plainkeyaa" : "https://b.test/v1 plainkeybb"),
      `rename ${rename}`,
    );
    assert.ok(killed || rename > 4);
  }
});

test("what overrides a switch is named", async (t) => {
  const box = scratch(t, { CLAUDE_CODE_USE_BEDROCK: "1" });
  box.write("project/.claude/settings.json", { env: { ANTHROPIC_BASE_URL: "https://other.test" } });

  await box.ok("profile add a --preset deepseek --model claude-x");
  assert.match(
    await box.ok("profile use a --client claude-code"),
    /project\/\.claude\/settings\.json overrides ANTHROPIC_BASE_URL.*CLAUDE_CODE_USE_BEDROCK/s,
  );
});

test("Claude Desktop's third-party mode is labelled and reversible", async (t) => {
  const box = scratch(t);
  box.write(DESKTOP, '{"mcpServers": {}}');
  await box.ok("profile add a --preset deepseek --model claude-x");
  assert.match(await box.ok("profile use a --client claude-desktop"), /not verified/);
  const library = ".config/Claude-3p/configLibrary";
  const applied = box.readJson(
    `${library}/${box.readJson(`${library}/_meta.json`).appliedId}.json`,
  );
  assert.deepEqual(
    [applied.inferenceGatewayBaseUrl, box.readJson(DESKTOP).deploymentMode],
    ["https://api.deepseek.com/anthropic", "3p"],
  );
  await box.ok("profile reset --client claude-desktop");
  assert.deepEqual((await box.json("profile list")).clients[1].uses, []);
});

/** Tests a profile for this gateway, and gives the report. */
async function assertVerdict(box, { url }, client, verdict) {
  await addProfile(box, "a", url);
  const { status, out } = await box.run(`--json profile test a --client ${client}`);
  const report = JSON.parse(out);
  assert.deepEqual(
    [report.verdict, status, out.includes("plainkey")],
    [verdict, verdict === "works" ? 0 : 1, false],
    out,
  );
  return report;
}

for (const [client, path] of [
  ["codex", "/v1/responses"],
  ["cline", "/v1/chat/completions"],
  ["claude-code", "/v1/messages"],
]) {
  test(`a test for ${client} is one request to ${path}`, async (t) => {
    const box = scratch(t);
    const server = await gateway(box);
    await assertVerdict(box, server, client, "works");
    assert.deepEqual(
      server.seen.map(({ url }) => url),
      [path],
    );
  });
}

const answering = (status, body, headers) => (box) =>
  serve(box, (_, response) => reply(response, status, body, headers));
const only = (fits, refusal) => (box) =>
  serve(box, (request, response) =>
    fits(request) ? stream(response, events(request)) : reply(response, refusal, {}),
  );

async function selfSigned(box) {
  const tls = await certificate(box, "localhost");
  const { url } = await serve(
    box,
    () => {},
    (handle) => createTlsServer(tls, handle),
  );
  return { url: url.replace("http", "https") };
}

for (const [name, verdict, start, client = "cline"] of [
  [
    "a closed port",
    "unreachable",
    async (box) => ({ url: `http://127.0.0.1:${await freePort(box)}` }),
  ],
  ["a self-signed certificate", "tls", selfSigned],
  [
    "a 401 that repeats the key",
    "bad-key",
    (box) =>
      serve(box, (request, response) =>
        reply(response, 401, { error: `wrong: ${request.headers.authorization}` }),
      ),
  ],
  ["a refusal under 200", "bad-key", answering(200, { error: { message: "Invalid API key" } })],
  [
    "a refusal in a stream",
    "bad-key",
    answering(200, 'data: {"error":{"type":"authentication_error"}}\n\n', {
      "content-type": "text/event-stream",
    }),
  ],
  [
    "a gateway that wants x-api-key",
    "other-header",
    only((request) => request.headers["x-api-key"], 401),
    "claude-code",
  ],
  [
    "a model that is not found",
    "unknown-model",
    answering(404, { error: { code: "model_not_found" } }),
  ],
  [
    "a gateway with only the chat API",
    "api-not-served",
    only((request) => request.url === "/v1/chat/completions", 404),
    "codex",
  ],
  ["a 429", "quota", answering(429, {})],
  ["an empty balance", "quota", answering(403, { error: { message: "余额不足" } })],
  [
    "a web page",
    "not-a-model",
    answering(200, "<html>Invalid API key? Sign in</html>", { "content-type": "text/html" }),
  ],
  [
    "a stream that ends early",
    "stream-cut",
    (box) => serve(box, (request, response) => stream(response, events(request).slice(0, 1))),
  ],
  ["a 500", "cannot-tell", answering(500, "oops")],
]) {
  test(`${name} gives the verdict ${verdict}`, async (t) => {
    const box = scratch(t);
    await assertVerdict(box, await start(box), client, verdict);
  });
}

test("a wrong path comes with the base URL that works", async (t) => {
  const box = scratch(t);
  const moved = await gateway(box, { prefix: "/api/v1" });
  const report = await assertVerdict(box, moved, "cline", "wrong-path");
  assert.equal(report.working_base_url, `${moved.url}/api/v1`);
});

test("a gateway's models are listed in order", async (t) => {
  const box = scratch(t);
  await addProfile(box, "a", (await gateway(box)).url);
  assert.deepEqual((await box.json("profile models a")).models, ["model-a", "model-b"]);
});

test("a saved key is not carried to another host", async (t) => {
  const box = scratch(t);
  await addProfile(box, "a", "https://a.test");
  await box.ok("profile add a --replace --base-url https://a.test/other --model m");
  assert.equal(
    (await box.json("profile add a --replace --base-url https://b.test --model m")).error.code,
    "key-needed",
  );
});

test("without a keychain the key goes into a file", async (t) => {
  const box = scratch(t, { MCPLUMB_SECRETS: "" });
  assert.match(await addProfile(box, "f", "https://f.test"), /owner-only file/);
});

test("with a real Secret Service the key goes there and into no file of ours", async (t) => {
  const box = scratch(t, { MCPLUMB_SECRETS: "" });
  await sessionBus(box);
  box
    .start(["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"])
    .stdin.end("password");
  await eventually(
    async () =>
      (await box.exec(["secret-tool", "store", "--label=ready", "a", "b"], { input: "x" }))
        .status === 0,
  );
  const stored = () => box.output("secret-tool search --all service mcplumb".split(" "));

  assert.match(await addProfile(box, "k", "https://k.test"), /system keychain/);
  await box.ok("profile use k --client codex");
  assert.match(box.read(CODEX), /plainkeykk/);
  assert.match(await stored(), /secret = plainkeykk/);
  assert.deepEqual(box.holding(DATA, "plainkeykk"), []);
  await box.ok("undo");
  await box.ok("profile remove k");
  assert.doesNotMatch(await stored(), /plainkeykk/);
});

test("CC Switch's providers are imported once, and its database is only read", async (t) => {
  const box = scratch(t);
  const database = box.write(".cc-switch/cc-switch.db", "");
  const rows = [
    [
      "claude",
      "Relay",
      {
        env: {
          ANTHROPIC_BASE_URL: "https://r.test/anthropic",
          ANTHROPIC_AUTH_TOKEN: "k1",
          ANTHROPIC_MODEL: "m",
          API_TIMEOUT_MS: 5,
        },
      },
    ],
    [
      "codex",
      "Relay",
      {
        auth: { OPENAI_API_KEY: "k2" },
        config:
          'model = "n"\nmodel_provider = "x"\n[model_providers.x]\nbase_url = "https://r.test/openai"',
      },
    ],
    ["claude", "Official", { env: {} }],
  ];
  const values = rows.map(
    ([app, name, settings]) => `('${app}', '${name}', '${JSON.stringify(settings)}')`,
  );
  await box.output([
    "sqlite3",
    database,
    `CREATE TABLE providers (app_type, name, settings_config); INSERT INTO providers VALUES ${values}`,
  ]);
  const before = fs.readFileSync(database);
  await box.ok("profile import");
  await box.ok("profile import");
  assert.deepEqual(
    (await box.json("profile list")).profiles.map(({ name }) => name),
    ["Relay", "Relay-2"],
  );
  assert.match(
    await box.ok("profile use Relay-2 --client codex"),
    /https:\/\/r\.test\/openai\/responses/,
  );
  await box.ok("profile use Relay --client claude-code");
  assert.deepEqual(
    [
      box.readJson(SETTINGS).env.API_TIMEOUT_MS,
      box.readJson(SETTINGS).env.ANTHROPIC_AUTH_TOKEN,
      fs.readFileSync(database),
    ],
    ["5", "k1", before],
  );
});
