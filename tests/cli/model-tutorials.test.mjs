// What tutorials tell people to paste, and where.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CODEX, SETTINGS, scratch } from "../support/scratch.mjs";

const KEY = "sk-4f9a1c77d2e84b60";
const findings = async (box, code) =>
  (await box.json("doctor")).findings.filter((finding) => finding.code === code);

test("a profile is made from a shell's lines", async (t) => {
  const box = scratch(t);
  const input = `\uFEFFexport ANTHROPIC_BASE_URL="https://h.test/anthropic"\r
export ANTHROPIC_AUTH_TOKEN=${KEY}\r\nexport ANTHROPIC_DEFAULT_HAIKU_MODEL=small\r\n`;
  assert.doesNotMatch(await box.ok("profile add p --from - --model m", { input }), /4f9a/);
  await box.ok("profile use p --client claude-code");
  const { env } = box.readJson(SETTINGS);
  assert.deepEqual(
    ["BASE_URL", "AUTH_TOKEN", "MODEL", "DEFAULT_HAIKU_MODEL"].map(
      (end) => env[`ANTHROPIC_${end}`],
    ),
    ["https://h.test/anthropic", KEY, "m", "small"],
  );
});

const cline = { openAiBaseUrl: "https://h.test/v1", openAiApiKey: KEY, openAiModelId: "m" };
const prefixed = Object.fromEntries(Object.entries(cline).map(([key, it]) => [`cline.${key}`, it]));
for (const [client, file, content] of [
  ["codex", ".codex/auth.json", { OPENAI_API_KEY: KEY, base_url: "https://h.test/v1", model: "m" }],
  ["cline", ".cline/settings.json", { apiProvider: "openai", ...cline }],
  ["cline", ".config/Code/User/settings.json", { "other.baseUrl": "https://o.test", ...prefixed }],
]) {
  test(`a triple in ${file} is said to do nothing, until its profile is applied`, async (t) => {
    const box = scratch(t);
    box.write(CODEX, "");
    const path = box.write(file, content);
    const [found, ...more] = await findings(box, "misplaced-gateway");
    assert.deepEqual([found.client, found.severity, more], [client, "warning", []]);
    const [, command] = found.fix.match(/`mcplumb (.*?)`/);
    assert.equal(command, `profile add NAME --from ${path}`);
    await box.ok(command);
    await box.ok(`profile use NAME --client ${client}`);
    const card = (await box.json("profile list")).clients.find((it) => it.client === client);
    assert.deepEqual([new URL(card.uses[0].url).host, card.uses[0].model], ["h.test", "m"]);
    assert.notDeepEqual(
      box.holding(`.${client}`, KEY).filter((it) => !file.endsWith(it)),
      [],
    );
    assert.deepEqual(await findings(box, "misplaced-gateway"), []);
  });
}

test("a key alone in auth.json, and another extension's address, are in their place", async (t) => {
  const box = scratch(t);
  box.write(".codex/auth.json", { OPENAI_API_KEY: KEY });
  box.write(".config/Code/User/settings.json", { "other.baseUrl": "https://o.test" });
  assert.deepEqual(await findings(box, "misplaced-gateway"), []);
});

test("a placeholder key is flagged in a client's file and in a profile", async (t) => {
  const box = scratch(t);
  const withKey = (key) =>
    box.write(SETTINGS, {
      env: { ANTHROPIC_BASE_URL: "https://h.test", ANTHROPIC_AUTH_TOKEN: key },
    });
  for (const [key, count] of [
    ["YOUR_API_KEY", 1],
    ["sk-xxxxxxxx", 1],
    [KEY, 0],
    ["ollama", 0],
  ]) {
    withKey(key);
    assert.equal((await findings(box, "placeholder-key")).length, count, key);
  }
  const add = "profile add p --base-url https://h.test --key-stdin";
  assert.match(await box.ok(add, { input: "your-api-key-here" }), /placeholder/);
});
