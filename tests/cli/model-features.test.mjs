// The model test sends what the client sends, and names what a gateway refuses of that.
import assert from "node:assert/strict";
import { test } from "node:test";
import { events, stream } from "../support/gateway.mjs";
import { addProfile } from "../support/profiles.mjs";
import { CODEX, SETTINGS, scratch } from "../support/scratch.mjs";
import { reply, serve } from "../support/servers.mjs";

/** Puts Claude Code on a gateway that answers 400 to whatever it `refuses`. */
async function onGateway(box, refuses, env) {
  const server = await serve(box, (request, response) =>
    refuses(request)
      ? reply(response, 400, { error: { message: "Invalid request" } })
      : stream(response, events(request)),
  );
  const gateway = { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_AUTH_TOKEN: "sk-fake" };
  box.write(SETTINGS, { env: { ...gateway, ANTHROPIC_MODEL: "model-a", ...env } });
  return server;
}

const findings = async (box) => (await box.json("doctor --models")).findings;
const hasNewMember = ({ body }) => "context_management" in JSON.parse(body);

test("a refused feature is named with the one setting that helps", async (t) => {
  const box = scratch(t);
  await onGateway(box, hasNewMember);
  const [{ code, fix }] = await findings(box);
  assert.equal(code, "refused-feature");
  assert.match(fix, /^Set CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1 among/);
});

test("a feature that the user has switched off is not sent", async (t) => {
  const box = scratch(t);
  const { seen } = await onGateway(box, hasNewMember, {
    CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
  });
  assert.deepEqual([await findings(box), seen.length], [[], 1]);
});

test("no setting is promised where the client always sends what is refused", async (t) => {
  const box = scratch(t);
  await onGateway(box, ({ headers }) => "anthropic-beta" in headers);
  assert.match((await findings(box))[0].fix, /^Have the gateway ignore the anthropic-beta header/);
});

test("a failure that passes by itself blames no feature", async (t) => {
  const box = scratch(t);
  let requests = 0;
  await onGateway(box, () => ++requests === 1);
  assert.equal((await findings(box))[0].code, "cannot-tell");
});

for (const [env, model] of [
  [{ ANTHROPIC_MODEL: "model-a[1m]" }, "model-a"],
  [{ ANTHROPIC_MODEL: "opus", ANTHROPIC_DEFAULT_OPUS_MODEL: "big" }, "big"],
]) {
  test(`${env.ANTHROPIC_MODEL} is sent as ${model}`, async (t) => {
    const box = scratch(t);
    const { seen } = await onGateway(box, () => false, env);
    await findings(box);
    assert.equal(JSON.parse(seen[0].body).model, model);
  });
}

test("custom headers go to their own gateway, and not to a profile's", async (t) => {
  const box = scratch(t);
  const other = await serve(box, (request, response) => stream(response, events(request)));
  const own = await onGateway(box, () => false, { ANTHROPIC_CUSTOM_HEADERS: "X-Team: blue" });
  await findings(box);
  await addProfile(box, "a", other.url);
  await box.ok("profile test a --client claude-code");
  assert.deepEqual(
    [own.seen[0].headers["x-team"], other.seen[0].headers["x-team"]],
    ["blue", undefined],
  );
});

for (const [refused, fix] of [
  ["web_search", /^Put web_search = "disabled" at the top/],
  ["namespace", /^Update the gateway/],
  ["developer", /^Update the gateway/],
]) {
  test(`a gateway that refuses Codex's ${refused} is told from the others`, async (t) => {
    const box = scratch(t);
    const { url } = await serve(box, (request, response) =>
      request.body.includes(`"${refused}"`)
        ? reply(response, 400, { error: { message: "Invalid request" } })
        : stream(response, events(request)),
    );
    const provider = `[model_providers.own]\nbase_url = "${url}/v1"\n`;
    box.write(CODEX, `model = "model-a"\nmodel_provider = "own"\n${provider}`);
    const [found] = await findings(box);
    assert.match(found.message, new RegExp(`without: [^,]* = ${refused}\\.$`));
    assert.match(found.fix, fix);
  });
}

for (const [name, refuses, setting] of [
  ["thinking", (body) => body.thinking, "CLAUDE_CODE_DISABLE_THINKING=1"],
  ["output_config.effort", (body) => body.output_config, "CLAUDE_CODE_EFFORT_LEVEL=unset"],
  ["max_tokens = 32000", (body) => body.max_tokens > 8192, "CLAUDE_CODE_MAX_OUTPUT_TOKENS=8192"],
  ["cache_control", (body) => body.system[0].cache_control, "DISABLE_PROMPT_CACHING=1"],
]) {
  test(`a refusal of ${name} is named, and a profile with its setting passes`, async (t) => {
    const box = scratch(t);
    const { url } = await onGateway(box, ({ body }) => refuses(JSON.parse(body)));
    const [{ message, fix }] = await findings(box);
    assert.ok(message.endsWith(`without: ${name}.`), message);
    assert.ok(fix.startsWith(`Set ${setting} among`), fix);
    await addProfile(box, "a", url, ` --extra claude-code:${setting}`);
    await box.ok("profile test a --client claude-code");
  });
}

test("a model without tools fails the test of every client", async (t) => {
  const box = scratch(t);
  const { url } = await serve(box, (request, response) =>
    JSON.parse(request.body).tools
      ? reply(response, 404, { error: { message: "No endpoints found that support tool use." } })
      : stream(response, events(request)),
  );
  await addProfile(box, "a", url);
  for (const client of ["claude-code", "cline", "codex"]) {
    const { problem } = await box.json(`profile test a --client ${client}`);
    assert.match(problem.message, /works without: tools/, client);
  }
});
