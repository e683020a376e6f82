// The table is that of CC Switch's `database/schema.rs`, and the providers have the shapes of its presets.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CODEX, SETTINGS, scratch } from "../support/scratch.mjs";
import { ref } from "../support/servers.mjs";

const TABLE = `CREATE TABLE providers (
  id TEXT NOT NULL, app_type TEXT NOT NULL, name TEXT NOT NULL, settings_config TEXT NOT NULL,
  website_url TEXT, category TEXT, created_at INTEGER, sort_index INTEGER, notes TEXT, icon TEXT,
  icon_color TEXT, meta TEXT NOT NULL DEFAULT '{}', is_current BOOLEAN NOT NULL DEFAULT 0,
  in_failover_queue BOOLEAN NOT NULL DEFAULT 0, PRIMARY KEY (id, app_type))`;

async function store(box, providers, folder = ".cc-switch") {
  const database = box.write(`${folder}/cc-switch.db`, "");
  const rows = providers.map(([app, name, settings, meta = {}], id) => {
    const texts = [id, app, name, JSON.stringify(settings), JSON.stringify(meta)];
    return `('${texts.join("', '")}')`;
  });
  const columns = "id, app_type, name, settings_config, meta";
  await box.output([
    "sqlite3",
    database,
    `${TABLE}; INSERT INTO providers (${columns}) VALUES ${rows}`,
  ]);
  return database;
}

const claude = (more, url = "https://r.test/anthropic") => ({
  env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "key-claude", ...more },
});
const codex = (more = "") => ({
  auth: { OPENAI_API_KEY: "key-codex" },
  config: `model = "n"\nmodel_provider = "x"\nmodel_reasoning_effort = "high"\npersonality = "calm"
[model_providers.x]\nbase_url = "https://r.test/openai"\nrequires_openai_auth = true\n${more}`,
});
const names = async (box) => (await box.json("profile list")).profiles.map(({ name }) => name);

test("providers are imported once, and the database is only read", async (t) => {
  const box = scratch(t);
  const database = await store(box, [
    ["claude", "Relay", claude({ API_TIMEOUT_MS: 5 })],
    ["claude", "Small", claude({ API_TIMEOUT_MS: 5, ANTHROPIC_DEFAULT_HAIKU_MODEL: "s" })],
    ["claude", "Twin", claude({ API_TIMEOUT_MS: 5 })],
    ["codex", "Relay", codex('env_key = "K"\nquery_params = { "api-version" = "2025" }')],
  ]);
  const before = fs.readFileSync(database);
  const first = await box.ok("profile import");
  assert.match(first, /Twin \(claude\) is here already, as Relay/);
  assert.match(first, /as Relay-2\. These settings were not taken: personality/);
  assert.doesNotMatch(await box.ok("profile import"), /Imported/);
  assert.deepEqual(await names(box), ["Relay", "Relay-2", "Small"]);
  assert.deepEqual(fs.readFileSync(database), before);

  await box.ok("profile use Relay --client claude-code");
  const { env } = box.readJson(SETTINGS);
  assert.deepEqual([env.API_TIMEOUT_MS, env.ANTHROPIC_AUTH_TOKEN], ["5", "key-claude"]);
  assert.match(await box.ok("profile use Relay-2 --client codex"), /r\.test\/openai\/responses/);
  for (const kept of [/api-version"? = "2025"/, /effort = "high"/, /token = "key-codex"/])
    assert.match(box.read(CODEX), kept);
  assert.doesNotMatch(box.read(CODEX), /env_key|requires_openai_auth/);
});

test("a provider that cannot be a profile is named with the reason", async (t) => {
  const box = scratch(t);
  const cases = [
    [/own login/, "claude", { env: {} }],
    [/own login/, "codex", { auth: {}, config: "" }],
    [/signs in/, "claude", claude(), { providerType: "github_copilot" }],
    [/gemini_native/, "claude", claude(), { apiFormat: "gemini_native" }],
    [/BEDROCK/, "claude", claude({ CLAUDE_CODE_USE_BEDROCK: "1" })],
    [/blank .*ENDPOINT_ID/, "claude", claude({}, `https://r.test/${ref("ENDPOINT_ID")}/proxy`)],
    [/only CC Switch's proxy/, "claude", claude(), { isFullUrl: true }],
    [/amazon-bedrock/, "opencode", { npm: "@ai-sdk/amazon-bedrock" }],
    [/do not parse/, "codex", { config: "= =" }],
    [/does not switch/, "gemini", { env: {} }],
  ];
  await store(
    box,
    cases.map(([, app, ...rest], index) => [app, `p${index}`, ...rest]),
  );
  const { notes } = await box.json("profile import");
  assert.equal(notes.length, cases.length);
  for (const [index, [reason]] of cases.entries()) {
    assert.match(notes[index], new RegExp(`^Skipped p${index} `));
    assert.match(notes[index], reason);
  }
  assert.deepEqual(await names(box), []);
});

test("a gateway that CC Switch translates for is kept from a client that cannot speak to it", async (t) => {
  const box = scratch(t);
  await store(box, [["codex", "Chat", codex(), { apiFormat: "openai_chat" }]]);
  assert.match(await box.ok("profile import"), /does not translate/);
  assert.match((await box.fails("profile use Chat --client codex")).err, /serves only OpenAI Chat/);
  assert.match(await box.ok("profile use Chat --client cline"), /openai\/chat\/completions/);
});

test("each other shape gives a profile that its client can use", async (t) => {
  const box = scratch(t);
  const routes = { "claude-opus-5": { model: "claude-opus-5" }, "claude-sonnet-5": { model: "" } };
  const options = { baseURL: "https://o.test/v1", apiKey: "key-open" };
  await store(box, [
    ["claude", "KeyOnly", { apiKey: "key-top", model: "opus" }],
    ["claude", "Full", claude({}, "https://r.test/x/v1/messages"), { isFullUrl: true }],
    ["claude-desktop", "Desktop", claude(), { claudeDesktopModelRoutes: routes }],
    [
      "opencode",
      "Open",
      { npm: "@ai-sdk/anthropic", options, models: { a: { name: "A" }, b: {} } },
    ],
  ]);
  await box.ok("profile import");
  for (const [name, client, url, model] of [
    ["KeyOnly", "claude-code", "https://api.anthropic.com/v1/messages", "opus"],
    ["Full", "claude-code", "https://r.test/x/v1/messages", ""],
    ["Desktop", "claude-desktop", "https://r.test/anthropic/v1/messages", "claude-sonnet-5"],
    ["Open", "opencode", "https://o.test/v1/messages", "a"],
  ]) {
    await box.ok(`profile use ${name} --client ${client}`);
    const card = (await box.json("profile list")).clients.find((it) => it.client === client);
    assert.deepEqual(card.uses, [{ profile: name, url, model }]);
  }
});

test("a folder that was moved is found by CC Switch's setting, or by its name", async (t) => {
  const box = scratch(t);
  await store(box, [["claude", "Moved", claude()]], "同步 盘");
  assert.match((await box.fails("profile import")).err, /--from/);
  assert.match(
    await box.ok(["profile", "import", "--from", box.path("同步 盘")]),
    /Imported Moved/,
  );
  box.write(".local/share/com.ccswitch.desktop/app_paths.json", {
    app_config_dir_override: "~/同步 盘",
  });
  assert.match(await box.ok("profile import"), /here already/);
});
