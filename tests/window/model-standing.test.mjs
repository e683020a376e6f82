import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { addProfile } from "../support/profiles.mjs";
import { CLAUDE, CODEX, scratch } from "../support/scratch.mjs";
import { entry, odd, reply, serve } from "../support/servers.mjs";
import { asking, standInClaude } from "../support/trace.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

const CODEX_CARD = "[aria-label=Codex]";

// Each step builds on the one before.
test("living with profiles", async (t) => {
  const box = scratch(t);
  const { url } = await gateway(box);
  const refusing = await serve(box, (_, response) =>
    reply(response, 402, { error: { message: "Insufficient Balance" } }),
  );
  await addProfile(box, "work", url);
  await box.ok("profile use work --client codex");
  box.write(".cline/settings.json", { openAiBaseUrl: "https://h.test/v1", openAiModelId: "m" });
  const window = await openWindow(box);
  await window.go("models");
  const names = async () => (await box.json("profile list")).profiles.map(({ name }) => name);

  await t.test("an edit offers to update its clients, and a card can do so later", async () => {
    await window.find(CODEX_CARD, "Current");
    await window.click("Edit");
    await window.type("Key", "second-key");
    await window.click("Save");
    await window.sees("Codex will send its requests to");
    await window.click("Cancel");
    await window.find(CODEX_CARD, "Out of date");
    await window.screenshot("out-of-date");
    await window.click("Apply again");
    await window.sees("will send its requests to");
    await window.apply();
    await window.find(CODEX_CARD, "Current");
    assert.match(box.read(CODEX), /second-key/);
    assert.deepEqual(await names(), ["work"]);
  });

  await t.test("an outside edit shows without a reload", async () => {
    box.write(CODEX, box.read(CODEX).replace("model-work", "other"));
    await window.find(CODEX_CARD, "Changed since work");
  });

  await t.test("a pasted snippet fills the form, and its key is hidden", async () => {
    await window.click("Add a profile");
    await window.type(
      "Snippet",
      `export ANTHROPIC_BASE_URL=${refusing.url}${KEYS.enter}export ANTHROPIC_AUTH_TOKEN=sk-4f9a1c77d2e84b60`,
    );
    await window.click("Fill in");
    // It is disabled until the form has a base URL.
    await window.find("button", "List models");
    await window.type("Name", "pasted");
    assert.doesNotMatch(await window.text(), /4f9a/);
    await window.screenshot("pasted");
    await window.click("Save");
    await window.find("[data-profile=pasted]", "key in");
  });

  await t.test("all are tested side by side", async () => {
    await window.click("Test all…");
    await window.click("Send the requests");
    await window.find("tr[data-profile=work]", "It works");
    await window.find("tr[data-profile=pasted] [data-code=quota]");
    await window.screenshot("test-all");
    assert.deepEqual(await window.accessibilityViolations(), []);
    await window.click("Close");
  });

  await t.test("a gateway in a file that is never read becomes a profile", async () => {
    await window.find("[aria-label=Cline]", "does nothing there");
    await window.click("Make it a profile…");
    await window.sees("will send its requests to");
    await window.apply();
    await window.find("[aria-label=Cline]", "Current");
    assert.deepEqual(await names(), ["h.test", "pasted", "work"]);
  });

  await t.test("CC Switch's providers are imported, or named with the reason", async () => {
    const provider = (name, env) => ({ name, settingsConfig: { env } });
    const providers = {
      a: provider("Relay", { ANTHROPIC_BASE_URL: "https://r.test", ANTHROPIC_AUTH_TOKEN: "k" }),
      b: provider("Official", {}),
    };
    box.write(".cc-switch/config.json", { claude: { providers } });
    await window.click("Import from CC Switch");
    await window.click("Import");
    await window.sees(/Imported Relay.*Skipped Official.*own login/s);
    await window.screenshot("cc-switch");
  });
});

test("a traced run shows its tools and its failure, from the client's card", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { s: entry(odd()) } });
  const call = () => ({ name: "mcp__s__echo", arguments: '{"text":"<b>hi</b>"}' });
  const tools = [{ name: "Bash" }, { name: "mcp__s__echo" }];
  const { url } = await gateway(box, { call });
  await box.ok(standInClaude(box, url)(asking({ model: "good", tools })));
  const refusing = await serve(box, (_, response) =>
    reply(response, 400, { error: { message: "The model bad does not exist" } }),
  );
  await box.ok(standInClaude(box, refusing.url)(asking({ model: "bad", tools })));
  const window = await openWindow(box);
  await window.go("models");
  await window.find("[aria-label='Claude Code']", "the last request for bad failed");
  await window.screenshot("trace-card");
  await window.click("Show the requests");
  await window.click("bad", "[role=option]");
  await window.sees("The model bad does not exist");
  await window.screenshot("trace-failure");
  await window.click("good", "[role=option]");
  await window.find("[data-picked=mcp__s__echo]", "<b>hi</b>");
  await window.sees(/Tools that were offered \(2\)\s+Bash, mcp__s__echo/);
  await window.sees("1 in · 1 out");
  await window.screenshot("trace");
  assert.deepEqual(await window.accessibilityViolations(), []);
});
