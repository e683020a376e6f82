// Each switched client reaches its gateway, and the test's request has the shape of the client's own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { leanVariables } from "../differential/clients/layered/config.mjs";
import { gateway } from "../support/gateway.mjs";
import { odd } from "../support/servers.mjs";
import { clientHome } from "./clients.mjs";

const COMMANDS = {
  "claude-code": ["claude", "-p", "hi"],
  codex: ["codex", "exec", "-c", "mcp_optional_startup_grace_ms=0", "--skip-git-repo-check", "hi"],
  cline: ["cline", "--act", "say hi"],
  opencode: ["opencode", "run", "--title", "t", "hi"],
  kilo: ["kilo", "run", "--title", "t", "hi"],
  qwen: ["qwen", "-p", "hi"],
  kimi: ["kimi", "-p", "hi"],
};
const ALL_APIS = ["chat", "anthropic", "responses"];
const CLAUDE_MODELS = `m m[1m] sonnet[1m] haiku fable claude-fable-5-1 claude-opus-5 claude-sonnet-5
  claude-opus-4-7 claude-opus-4-6[1m] claude-sonnet-4-6 claude-opus-4-5 claude-sonnet-4-5
  claude-3-5-haiku anthropic/claude-opus-5.6`.split(/\s+/);
// Each is what the test advises after a refusal.
const CLAUDE_SETTINGS = `CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1 CLAUDE_CODE_DISABLE_THINKING=1
  DISABLE_INTERLEAVED_THINKING=1 CLAUDE_CODE_EFFORT_LEVEL=unset DISABLE_PROMPT_CACHING=1
  CLAUDE_CODE_MAX_OUTPUT_TOKENS=8192`.split(/\s+/);
const CASES = [
  ...["", ...CLAUDE_MODELS].map((model) => ["claude-code", "anthropic", model]),
  ...CLAUDE_SETTINGS.map((setting) => ["claude-code", "anthropic", "opus", setting]),
  ...["m", "opus"].map((model) => ["claude-code", "anthropic", model, "effortLevel=xhigh"]),
  ...["m", "opus"].map((model) => [
    "claude-code",
    "anthropic",
    model,
    "alwaysThinkingEnabled=false",
  ]),
  ["codex", "responses", "m", "service_tier=flex"],
  ...["m", "", "gpt-5.5"].map((model) => ["codex", "responses", model]),
  ...["chat", "anthropic"].map((api) => ["cline", api, "m"]),
  ["kilo", "chat", "m"],
  ...["opencode", "qwen", "kimi"].flatMap((client) => ALL_APIS.map((api) => [client, api, "m"])),
  ["qwen", "anthropic", "m", "modelProviders.mcplumb.generationConfig.reasoning=false"],
];

/** What a gateway may refuse a request for. */
function shapeOf({ url, headers, body }) {
  const sent = JSON.parse(body);
  const tools = [sent, ...(sent.input ?? [])].flatMap((holder) => holder.tools ?? []);
  return {
    url,
    model: sent.model,
    keys: [headers.authorization, headers["x-api-key"]],
    betas: (headers["anthropic-beta"]?.split(",") ?? []).sort(),
    // Without a limit of the client's, the test has its own small one.
    limit: [sent.max_tokens, sent.max_output_tokens].find((tokens) => tokens > 4096),
    thinking: [sent.thinking?.type, sent.output_config?.effort],
    members: Object.keys(sent).sort(),
    kindsOfTools: [...new Set(tools.map(({ type }) => type ?? "plain"))].sort(),
  };
}

for (const [client, api, model, extra] of CASES) {
  test(`${client} is switched to ${model || "its default"} over ${api}${extra ? ` with ${extra}` : ""}, and asks as its test does`, async (t) => {
    const box = clientHome(t, {
      OPENAI_API_KEY: "forbidden",
      ANTHROPIC_API_KEY: "forbidden",
      KILO_TELEMETRY_LEVEL: "off",
    });
    Object.assign(box.env, leanVariables("OPENCODE", box), leanVariables("KILO", box));
    box.write(".qwen/settings.json", {
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      memory: { enableManagedAutoMemory: false },
    });
    box.install();
    const { url, seen } = await gateway(box, { prefix: "/api/v1" });
    const add = `profile add p --base-url ${url}/api --prefer ${api} --model=${model} --key-stdin`;
    await box.ok(extra ? `${add} --extra ${client}:${extra}` : add, { input: "key-of-profile" });
    await box.ok(`profile use p --client ${client}`);
    if (client === "codex") await box.ok(["add", "s", "--client", client, "--", ...odd()]);
    await box.ok(`profile test --client ${client}`);
    const tested = shapeOf(seen.pop());
    await box.output(COMMANDS[client], { timeout: 400_000, killSignal: "SIGKILL" });
    assert.doesNotMatch(JSON.stringify(seen.map(({ headers }) => headers)), /forbidden/);
    const real = shapeOf(
      seen.find(({ method, body }) => method === "POST" && body.includes('"tools"')),
    );
    assert.match(real.keys.join(), /key-of-profile/);
    assert.deepEqual(tested, real);
  });
}

test("Qwen Code takes the profile's key beside an item of the same model and address", async (t) => {
  const box = clientHome(t, { OLD_KEY: "old-key" });
  box.install();
  const { url, seen } = await gateway(box);
  box.write(".qwen/settings.json", {
    privacy: { usageStatisticsEnabled: false },
    modelProviders: { openai: [{ id: "m", baseUrl: `${url}/v1`, envKey: "OLD_KEY" }] },
  });
  await box.ok(`profile add p --base-url ${url} --model m --key-stdin`, { input: "new-key" });
  await box.ok("profile use p --client qwen");
  await box.output(COMMANDS.qwen, { timeout: 400_000, killSignal: "SIGKILL" });
  assert.equal(seen[0].headers.authorization, "Bearer new-key");
});
