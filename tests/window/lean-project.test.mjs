import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { cell } from "../support/cards.mjs";
import { CLAUDE, CLINE, CODEX, scratch } from "../support/scratch.mjs";
import { toml } from "../support/servers.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

// Each step builds on the one before.
test("with servers in three clients and one project", async (t) => {
  const box = scratch(t);
  const project = box.path("project");
  const mcpServers = { db: { command: "sh" }, notes: { command: "sh" }, web: { command: "sh" } };
  box.write(CLAUDE, { mcpServers, projects: { [project]: { hasTrustDialogAccepted: true } } });
  box.write(CLINE, { mcpServers: { db: mcpServers.db } });
  box.write(CODEX, `${toml("web", ["sh"])}[projects."${project}"]\ntrust_level = "trusted"\n`);
  const window = await openWindow(box);
  const offInProject = () => box.readJson(CLAUDE).projects[project].disabledMcpServers;
  t.afterEach(() => window.cancelDialogs());

  await t.test(
    "the project shows the user's servers, which are switched for it alone",
    async () => {
      await window.choose("Narrow to a project", "project · ~/project");
      await window.click(null, cell("claude-code/notes"));
      await window.click("On in this project");
      await window.apply();
      await window.find(cell("claude-code/notes"), "Off");
      assert.deepEqual(offInProject(), ["notes"]);
      assert.deepEqual(box.readJson(CLAUDE).mcpServers, mcpServers);
      await window.screenshot("lean-project");
    },
  );

  await t.test("the pane stays with a server whose switch is an entry of the project", async () => {
    await window.click(null, cell("codex/web"));
    await window.click("On in this project");
    await window.apply();
    await window.find("[aria-label=web] [aria-checked=false]", "On in this project");
    await window.click("On in this project");
    await window.apply();
    await window.find("[aria-label=web] [aria-checked=true]", "On in this project");
    assert.ok(!fs.existsSync(box.path(`project/${CODEX}`)));
  });

  await t.test("a client without such a setting says so", async () => {
    await window.click(null, cell("cline/db"));
    await window.click("On in this project");
    await window.sees("Cline has no setting");
  });

  await t.test("a row is selected by keyboard, and switched off in the project", async () => {
    await window.click("Close");
    await window.keys(cell("claude-code/web"), KEYS.up);
    await window.press(KEYS.down);
    await window.press(KEYS.home);
    await window.hasFocusOn("Select web");
    await window.press(KEYS.enter);
    await window.sees("2 selected");
    await window.click("Select db");
    await window.click("Switch off in this project");
    await window.sees(/Not switched: .*cline\/db/);
    await window.apply();
    await window.lacks(".selection-bar");
    assert.deepEqual(offInProject(), ["notes", "db", "web"]);
    assert.match(box.read(`project/${CODEX}`), /enabled = false/);
  });

  await t.test("outside it, what is selected is copied and removed", async () => {
    await window.choose("Narrow to a project", "Outside projects");
    await window.find(cell("claude-code/notes"), "Not checked");
    await window.click("Select all");
    await window.sees("5 selected");
    assert.deepEqual(await window.accessibilityViolations(), []);
    await window.screenshot("selection");
    await window.click("Copy to…");
    await window.click("Cline", "label");
    await window.click("Review the change");
    await window.apply();
    assert.deepEqual(Object.keys(box.readJson(CLINE).mcpServers), ["db", "notes", "web"]);

    await window.type("Filter servers", "db");
    await window.sees("5 selected, 3 out of sight");
    await window.click("Clear the selection");
    await window.click("Select all");
    await window.sees("2 selected");
    await window.click("Remove");
    await window.apply();
    assert.deepEqual(Object.keys(box.readJson(CLINE).mcpServers), ["notes", "web"]);
    assert.deepEqual(Object.keys(box.readJson(CLAUDE).mcpServers), ["notes", "web"]);
  });
});
