// Switching clients between gateways, and back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { addProfile, PROVIDERS, SECRETS, STATE } from "../support/profiles.mjs";
import { CODEX, DATA, DESKTOP, killedAt, MCPLUMB, SETTINGS, scratch } from "../support/scratch.mjs";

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
    (await box.json("profile list")).clients.flatMap(({ uses }) =>
      uses.map(({ profile }) => profile),
    ),
    ["b", "b", "b"],
  );
});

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
  assert.deepEqual((await box.json("profile list")).clients[3].uses[0].profile, "a");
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

test("a Codex gateway that was set by hand is returned to whole", async (t) => {
  const box = scratch(t);
  const { url, seen } = await gateway(box);
  box.write(".codex/auth.json", { OPENAI_API_KEY: "stored-key-1" });
  box.write(
    CODEX,
    `model = "m"\nreview_model = "careful"\nmodel_provider = "az"\n[model_providers.az]\nname = "az"
base_url = "${url}/v1"\nrequires_openai_auth = true\nquery_params = { "api-version" = "2025.1" }
http_headers = { "X-Team" = "team-secret-1" }\nstream_max_retries = 9\n`,
  );
  await addProfile(box, "a", "https://a.test");
  assert.match(await box.ok("profile use a --client codex"), /profile 127\.0\.0\.1.*own login/s);
  assert.doesNotMatch(box.read(CODEX), /careful/);
  await box.ok("profile use 127.0.0.1 --client codex");
  await box.ok("profile test --client codex");
  const [{ url: path, headers }] = seen;
  assert.deepEqual(
    [path, headers.authorization, headers["x-team"]],
    ["/v1/responses?api-version=2025.1", "Bearer stored-key-1", "team-secret-1"],
  );
  assert.match(box.read(CODEX), /review_model = "careful"/);
  assert.equal(box.read(CODEX).match(/stream_max_retries = 9/g).length, 2);
});

test("Cline's headers and its model for planning come back with their gateway", async (t) => {
  const box = scratch(t);
  const state = {
    actModeApiProvider: "openai",
    planModeApiProvider: "openai",
    openAiBaseUrl: "https://old.test/v1",
    actModeOpenAiModelId: "quick",
    planModeOpenAiModelId: "deep",
    openAiHeaders: { "X-Team": "blue" },
  };
  box.write(STATE, state);
  box.write(SECRETS, { openAiApiKey: "oldkey" });
  await addProfile(box, "a", "https://a.test");
  for (const name of ["a", "old.test"]) await box.ok(`profile use ${name} --client cline`);
  assert.deepEqual(box.readJson(STATE), state);
});

test("Claude Code returns to a gateway that has a key helper and no model", async (t) => {
  const box = scratch(t);
  box.write(SETTINGS, { apiKeyHelper: "helper", env: { ANTHROPIC_BASE_URL: "https://old.test" } });
  await addProfile(box, "a", "https://a.test");
  for (const name of ["a", "old.test"]) await box.ok(`profile use ${name} --client claude-code`);
  const { apiKeyHelper, env } = box.readJson(SETTINGS);
  const values = Object.values(env).filter(Boolean);
  assert.deepEqual([apiKeyHelper, values], ["helper", ["https://old.test"]]);
});

test("no extra moves the address, or sends the login there", async (t) => {
  const box = scratch(t);
  for (const extra of ["base_url=https://b.test", "requires_openai_auth=true"]) {
    const name = extra.split("=")[0];
    await addProfile(
      box,
      name,
      "https://a.test",
      ` --extra codex:model_providers.mcplumb.${extra}`,
    );
    const { error } = await box.json(`profile use ${name} --client codex`);
    assert.match(error.message, /part of the switch itself/);
  }
});

for (const [client, file, byHand] of [
  [
    "opencode",
    ".config/opencode/opencode.jsonc",
    `// mine\n{"model": "gw/v/m", "enabled_providers": ["gw"], "provider": {"gw": {"models": {"v/m": {}},
      "options": {"baseURL": "URL", "apiKey": "oldkey", "headers": {"X-Team": "blue"}}}}}`,
  ],
  [
    "qwen",
    ".qwen/settings.json",
    `{"model": {"name": "v/m"}, "env": {"K": "oldkey"}, "security": {"auth": {"selectedType": "openai"}},
      "modelProviders": {"openai": [{"id": "v/m", "baseUrl": "URL", "envKey": "K",
      "generationConfig": {"customHeaders": {"X-Team": "blue"}}}]}}`,
  ],
  [
    "kimi",
    ".kimi-code/config.toml",
    `default_model = "x"\n[providers.gw]\ntype = "openai"\nbase_url = "URL"\napi_key = "oldkey"
custom_headers = { X-Team = "blue" }\n[models.x]\nprovider = "gw"\nmodel = "v/m"\nmax_context_size = 9000\n`,
  ],
]) {
  test(`${client} leaves a gateway that was set by hand, and returns to it`, async (t) => {
    const box = scratch(t);
    const [own, other] = [await gateway(box), await gateway(box)];
    box.write(file, byHand.replace('"URL"', `"${own.url}/v1"`));
    await addProfile(box, "a", other.url);
    for (const name of ["a", "127.0.0.1"]) {
      await box.ok(`profile use ${name} --client ${client}`);
      await box.ok(`profile test --client ${client}`);
    }
    const sent = ({ seen: [{ headers, body }] }) => [
      headers.authorization,
      headers["x-team"],
      JSON.parse(body).model,
    ];
    assert.deepEqual(sent(other), ["Bearer plainkeyaa", undefined, "model-a"]);
    assert.deepEqual(sent(own), ["Bearer oldkey", "blue", "v/m"]);
    await box.ok(`profile reset --client ${client}`);
    assert.doesNotMatch(box.read(file), /mcplumb/i);
  });
}
