// A server's author at work in the window.
import assert from "node:assert/strict";
import { test } from "node:test";
import { notification, record } from "../support/exports.mjs";
import { draftServer } from "../support/reload.mjs";
import { CLAUDE, eventually, scratch } from "../support/scratch.mjs";
import { entry, forms, launch, NODE, official, speakTo } from "../support/servers.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

const pick = (window, name) => window.click(null, `[data-kind][title="${name}"]`);
const lastCall = async (box) =>
  (await box.frames("method:tools/call")).findLast(({ kind }) => kind === "request").raw;

test("a server that is being written", async (t) => {
  const box = scratch(t);
  const server = draftServer(box);
  const tools = ["run", "hang", "ask"];
  server.save("first-code", { tools });
  box.write(CLAUDE, { mcpServers: { draft: entry([NODE, server.file]) } });
  const window = await openWindow(box);
  await window.resize(1024, 640);

  await t.test("never runs stale code in the playground without a hint", async () => {
    await window.go("playground");
    await window.click("claude-code/draft");
    await window.click("Log");
    await window.choose("Log level", "error");
    await window.click("Run");
    await window.sees("first-code");
    server.save("second-code", { tools });
    await window.sees(/server\.mjs has changed since/);
    await window.click("Run");
    await window.sees("This ran the old code");
    await window.screenshot("stale");
  });

  await t.test(
    "is restarted by Watch, with its log level, also after code that fails",
    async () => {
      await window.click("Watch");
      await window.click("Run");
      await window.sees("second-code");
      assert.equal(server.heard().filter(({ method }) => method === "logging/setLevel").length, 2);
      server.save("never", { start: "missingFunction();" });
      await window.sees("missingFunction is not defined");
      await window.sees("before the restart");
      server.save("never", { start: "setInterval(() => {}, 1000); await new Promise(() => {});" });
      await window.sees("Restarting…");
      server.save("third-code", { tools });
      await window.click("Run");
      await window.sees("third-code");
    },
  );

  await t.test("says whose result is shown, and that a restart cut a call off", async () => {
    await pick(window, "hang");
    await window.sees(/run {}\s+an earlier call/);
    await window.click("Run");
    await eventually(() => server.heard().at(-1).params?.name === "hang");
    await window.click("Restart");
    await window.sees(/hang {}\s+The server was stopped for a restart/);
    await window.click("History", "[aria-label=Result] button");
    await window.sees(/third-code.*second-code.*first-code/s);
    await window.screenshot("history");
  });

  await t.test("does not count the user's time against the server", async () => {
    const target = { kind: "entry", id: "claude-code/draft" };
    const options = { timeoutSeconds: 2, fullProtocol: true };
    const session = await window.run("playground.connect", { target, options });
    await pick(window, "ask");
    await window.click("Run");
    await window.sees("asks which folders");
    await new Promise((resolve) => setTimeout(resolve, 2500));
    await window.click("Send");
    await window.sees(/"roots"|roots:/);
    await window.run("playground.disconnect", { session });
  });

  await t.test("is reloaded behind its client from the Servers screen", async () => {
    await window.go("servers");
    await window.click(null, "[data-server]");
    await window.click("More", ".server-pane button");
    await window.click("Reload on save…");
    await window.type("File or folder", "~/project/src");
    await window.screenshot("reload-dialog");
    await window.click("Review the change");
    await window.apply();
    await window.sees("Watches ~/project/src");
    const client = speakTo(launch(box, box.readJson(CLAUDE).mcpServers.draft));
    await client.greet();
    await client.request("tools/call", { name: "run" });
    await window.click("Restart");
    await window.sees("Restarted claude-code/draft");
    await window.screenshot("reload-pane");
  });

  await t.test("stands out in Traffic, where two connections are compared", async () => {
    await window.go("traffic");
    await window.sees("Negotiation");
    await window.click("Clients only");
    await eventually(async () => !/Negotiation/.test(await window.text()));
    await window.click(null, "[role=option]:has(.tag)");
    await window.sees("from mcplumb to the server");
    await window.screenshot("traffic-own");
    await window.click("Clients only");
    await window.click("Connections");
    for (const id of [1, 2]) await window.click(`Select connection ${id}`);
    await window.click("Compare");
    await window.find("button", "The answers differ");
    await window.screenshot("connections-compared");
    assert.deepEqual(await window.accessibilityViolations(), []);
    await window.click("The answers differ");
    await window.sees(/first-code.*second-code/s);
    await window.cancelDialogs();
  });

  await t.test("keeps the keys in a long list, and finds a rare word far back", async () => {
    const texts = Array.from({ length: 12_000 }, (_, index) =>
      index === 9 ? "天气" : `n ${index}`,
    );
    await record(box, "filler", texts.map((text) => notification({ text })).join(""));
    assert.equal((await window.run("traffic.page", { filter: "天气", before: null })).length, 1);
    await window.click("Exchanges");
    await window.sees("filler");
    await window.click(null, "[role=option]");
    for (let row = 0; row < 45; row++) await window.press(KEYS.down);
    assert.equal(await window.evaluate(() => document.activeElement.role), "listbox");
    await window.click("More", ".toolbar:not(.detail-bar) button");
    await window.click("Clear the log…");
    await window.click("Clear");
    await window.sees("No traffic yet");
  });
});

test("what is typed into a form is what is sent", async (t) => {
  const box = scratch(t);
  const mcpServers = { forms: entry(forms()), everything: entry(official("everything", "stdio")) };
  box.write(CLAUDE, { mcpServers });
  const operation = {
    kind: "tool",
    name: "everything",
    arguments: '{"id":1,"title":"t","limits":{"cpu":1}}',
  };
  const window = await openWindow(box);
  await window.run("saved_calls.save", {
    name: "kept",
    call: { target: { kind: "entry", id: "claude-code/forms" }, operation },
    expected: null,
  });
  await window.go("playground");
  await window.click("Saved calls");
  await window.click("kept");
  await window.type("offset", ".5");
  for (const key of ["cpu_max", "2024q1"]) {
    await window.click("Add a key");
    await window.evaluate(() => [...document.querySelectorAll(".map-key")].at(-1).select());
    await window.evaluate(() => [...document.querySelectorAll(".map-key")].at(-1).focus());
    for (const letter of key) await window.press(letter);
  }
  await window.go("traffic");
  await window.go("playground");
  await window.click("Run");
  await window.click("Run again");
  const sent = JSON.parse(await eventually(() => lastCall(box))).params.arguments;
  assert.deepEqual([sent.offset, Object.keys(sent.limits)], [0.5, ["cpu", "cpu_max", "2024q1"]]);

  await window.run("playground.connect", {
    target: { kind: "entry", id: "claude-code/everything" },
    options: {},
  });
  await window.type("Roots, one on each line", "/tmp");
  await window.click("Send");
  await window.click("everything", ".sessions button");
  await pick(window, "trigger-elicitation-request");
  await window.click("Run");
  await window.type("name", "A");
  await window.type("email", "nope");
  await window.sees("This does not fit the schema");
  await window.screenshot("elicitation-warned");
  const unsent = await window.evaluate(() =>
    [...document.querySelectorAll("dialog [data-field]")]
      .filter((it) => it.innerText.includes("not sent"))
      .map((it) => it.dataset.field),
  );
  await window.click("Send");
  const answer = await eventually(async () =>
    (await box.frames("method:elicitation/create")).find(({ kind }) => kind === "response"),
  );
  const { content } = JSON.parse(answer.raw).result;
  assert.deepEqual([unsent.length > 0, unsent.filter((name) => name in content)], [true, []]);
  assert.deepEqual(content.untitledMultipleSelectEnum, ["Guitar"]);
});
