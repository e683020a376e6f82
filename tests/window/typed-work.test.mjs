// What is typed is not lost, and the keyboard's focus is not either.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cell } from "../support/cards.mjs";
import { CLINE, eventually, scratch } from "../support/scratch.mjs";
import { entry, NODE, ODD, odd } from "../support/servers.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

// Each step builds on the one before.
test("with a form open", async (t) => {
  const box = scratch(t);
  const lines = { command: "sh", args: ["-c", "one\ntwo"] };
  box.write(CLINE, { mcpServers: { "srv-21": lines, "srv-2": entry(odd()), other: lines } });
  const window = await openWindow(box);
  await window.resize(1024, 640);
  const servers = () => box.readJson(CLINE).mcpServers;
  const writeOutside = (more) => box.write(CLINE, { mcpServers: { ...servers(), ...more } });
  t.afterEach(() => window.cancelDialogs());

  await t.test("Enter leads into the pane, and Escape back to its cell", async () => {
    await window.keys(cell("cline/other"), KEYS.enter);
    await window.hasFocusOn("Edit");
    await window.press(KEYS.escape);
    await window.lacks(".server-pane");
    await window.find(`${cell("cline/other")}:focus`);
  });

  await t.test("the palette opens the server whose name is typed whole", async () => {
    await window.click("Commands");
    await window.keys("input", `srv-2${KEYS.enter}`);
    await window.find(".server-pane[aria-label=srv-2]");
    await window.hasFocusOn("Edit");
  });

  await t.test("Escape asks, and an outside edit is merged with the form's", async () => {
    await window.click("Edit");
    await window.type("Timeout in seconds", "90");
    for (const _ of [1, 2, 3]) await window.press(KEYS.escape);
    await window.sees("Discard what you have typed?");
    await window.screenshot("discarding");
    await window.click("Keep editing");
    writeOutside({ "srv-2": entry(odd(), { env: { THEIRS: "1" } }) });
    await window.click("Review the change");
    await window.sees("Those changes are kept with yours");
    await window.apply();
    assert.deepEqual(servers()["srv-2"], entry(odd(), { env: { THEIRS: "1" }, timeout: 90 }));
  });

  await t.test("a server that vanishes under its form is added again", async () => {
    await window.click("Edit");
    await window.type("Timeout in seconds", "70");
    writeOutside({ "srv-2": undefined });
    await window.sees("Saving adds it again");
    await window.click("Review the change");
    await window.apply();
    assert.equal(servers()["srv-2"].timeout, 70);
  });

  await t.test("an argument keeps its lines, and the pane follows a new name", async () => {
    await window.click(null, cell("cline/other"));
    await window.click("Edit");
    await window.keys("textarea[data-field='args.1']", "!");
    await window.type("Name", `renamed${KEYS.enter}`);
    await window.hasFocusOn("Apply");
    await window.press(KEYS.enter);
    await window.find(".server-pane[aria-label=renamed] :focus");
    assert.equal(servers().renamed.args[1], "one\ntwo!");
  });

  await t.test("the file editor keeps both its text and what came meanwhile", async () => {
    await window.click("More");
    await window.click("Edit the file…");
    await window.keys(".cm-content", KEYS.right);
    await window.keys(".cm-content", '"mine": 1,');
    await window.find("[type=submit]");
    await window.press(KEYS.escape);
    await window.click("Keep editing");
    writeOutside({ late: lines });
    await window.click("Review the change");
    await window.apply();
    assert.deepEqual([box.readJson(CLINE).mine, servers().late], [1, lines]);
  });

  await t.test("a new server is tried before it is written", async () => {
    const before = box.read(CLINE);
    await window.click("Commands");
    await window.keys("input", `add a server${KEYS.enter}`);
    await window.keys("[data-field=command]", NODE);
    await window.click(null, "[aria-label=Arguments] button");
    await window.keys("[data-field='args.0']", ODD);
    await window.click("Try it");
    await window.find("[role=status]", "tools");
    await window.screenshot("form-trial");
    await window.press(KEYS.escape);
    await window.click("Discard");
    await window.lacks("dialog[open]");
    assert.equal(box.read(CLINE), before);
  });

  await t.test("a double click on Apply applies once", async () => {
    await window.click("More");
    await window.click("Remove…");
    const button = await window.find("[type=submit]", "Apply");
    await window.evaluate((it) => [it.click(), it.click()].length, button);
    await window.sees("Remove renamed in Cline");
    await eventually(() => !servers().renamed);
    await window.find(".grid :focus");
    assert.doesNotMatch(await window.text(), /There is no server|has expired/);
  });
});
