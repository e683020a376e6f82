import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { card, cell } from "../support/cards.mjs";
import { fiftyProjects } from "../support/crowd.mjs";
import { CURSOR, eventually, scratch } from "../support/scratch.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

const heading = (name) => `[data-section="${name}"]`;

/** The texts of all that is showing and fits the selector. */
const texts = (window, selector) =>
  window.evaluate(
    (selector) =>
      [...document.querySelectorAll(selector)]
        .filter((element) => element.getClientRects().length > 0)
        .map((element) => element.textContent),
    selector,
  );

const shows = (window, selector, amount) =>
  eventually(
    async () => (await texts(window, selector)).length === amount,
    `${amount} of ${selector}`,
  );

// Each step builds on the one before.
test("with fifty projects that a client remembers", async (t) => {
  const box = scratch(t);
  fiftyProjects(box);
  box.write(CURSOR, { mcpServers: {} });
  const window = await openWindow(box);
  const db = (folder) => `claude-code:project@${box.path(folder)}/db`;
  t.afterEach(() => window.cancelDialogs());

  await t.test("the user's servers come first, and each project is one line", async () => {
    await window.sees(/Your servers.*notes.*50 projects.*~\/blog\/app.*~\/shop\/app.*site-47/s);
    await window.find(cell("claude-code/notes"), "Not checked");
    await shows(window, "[data-server]", 1);
    assert.doesNotMatch(await window.text(), /Not accepted|copies differ/);
    assert.deepEqual(await window.accessibilityViolations(), []);
    await window.screenshot("projects");
  });

  await t.test("the projects in which a server is off are summed up", async () => {
    await window.click(null, cell("claude-code/notes"));
    await window.find("summary", "Not started in 20 projects");
    await window.lacks("[data-code=switched-off]");
    await window.click("Not started in 20 projects");
    await shows(window, "[data-code=switched-off]", 20);
    await window.click("Close");
  });

  await t.test("the filter finds a project's server, whose command needs accepting", async () => {
    await window.type("Filter servers", "acme db");
    await window.lacks(cell("claude-code/notes"));
    await window.click("Not accepted", cell(db("clients/acme/app")));
    await shows(window, "[data-server]", 1);
    await window.find(".note .payload", "DATABASE=clients/acme/app");
    await window.find("[aria-label=db] .chain");
    await window.click("Accept this command");
    await window.find(cell(db("clients/acme/app")), "7 tools");
    await window.click("Close");
    await window.type("Filter servers", "");
    await window.find(heading("~/clients/acme/app"), "Working 1");
  });

  await t.test("the keyboard opens a project and reaches its server", async () => {
    await window.keys(heading("~/blog/app"), KEYS.enter);
    await window.find(cell(db("blog/app")));
    await window.press(KEYS.down);
    await window.find(`${cell(db("blog/app"))}:focus`);
    await window.press(KEYS.right);
    await window.hasFocusOn("Copy db to Cursor");
    await window.press(KEYS.down);
    await window.find(`${heading("~/clients/acme/app")}:focus`);
    await shows(window, ".grid button:not([tabindex='-1'])", 1);
  });

  await t.test("the screen is narrowed to one project, and the Doctor with it", async () => {
    await window.choose("Narrow to a project", "app · ~/clients/acme/app");
    await window.find(cell("claude-code/notes"));
    await window.find(cell(db("clients/acme/app")));
    await shows(window, "[data-section]", 0);
    await window.go("doctor");
    await window.find(card(db("clients/acme/app")), "~/clients/acme/app");
    await shows(window, ".server-card", 1);
    await window.choose("Narrow to a project", "Everywhere");
    await window.find(card("claude-code/notes"));
    await shows(window, ".server-card", 1);
    assert.doesNotMatch(await window.text(), /Accept this command/);
    assert.deepEqual(await window.accessibilityViolations(), []);
    await window.screenshot("projects-doctor");
  });

  await t.test("the palette tells namesakes apart, and opens a folded project", async () => {
    await window.click("Commands");
    await window.type("Find a command", "doctor app");
    await shows(window, "[role=option]", 3);
    await window.type("Find a command", `doctor shop${KEYS.enter}`);
    await window.find(`${card(db("shop/app"))} .server-name:focus`);
    await window.find("button", "Accept this command");
  });

  await t.test("a copy goes to a client, and then to a project", async () => {
    await window.go("servers");
    await window.click(null, cell("claude-code/notes"));
    await window.click("More");
    await window.click("Copy to other clients…");
    await window.click("Cursor", "label");
    assert.deepEqual(await texts(window, "[role=group] > .destinations label"), [
      "Claude Code",
      "Cursor",
      "Gemini CLI",
    ]);
    await window.choose("Project", "app · ~/blog/app");
    await window.click("Review the change");
    await window.apply();
    assert.deepEqual(Object.keys(box.readJson(`blog/app/${CURSOR}`).mcpServers), ["notes"]);
    assert.deepEqual(box.readJson(CURSOR).mcpServers, {});
  });

  await t.test("so does a new server", async () => {
    await window.click("Add");
    await window.type("Name", "extra");
    await window.choose("Client", "Cursor");
    await window.choose("Project", "app · ~/shop/app");
    await window.type("Command", "tool");
    await window.click("Review the change");
    await window.apply();
    assert.equal(box.readJson(`shop/app/${CURSOR}`).mcpServers.extra.command, "tool");
  });

  await t.test("the playground finds a project's server by its folder", async () => {
    await window.go("playground");
    await window.find(".chooser .item:first-child", "claude-code/notes");
    await window.type("Find a server", `acme${KEYS.enter}`);
    await window.find("[data-kind=tool]", "echo");
    await window.click("Connect");
    await window.choose("Project", "site-7 · ~/work/site-7");
    await window.click("Connect");
    await window.find(".note .payload", "DATABASE=work/site-7");
  });

  await t.test("a project's broken file is one folded line, and can be edited", async () => {
    box.write(`work/site-5/${CURSOR}`, "{ oops");
    await window.go("doctor");
    await window.find("summary", "1 error");
    await window.lacks("[data-code=syntax]");
    await window.click("1 error");
    await window.find(".note:has([data-code=syntax]) button", "Edit the file…");
  });

  await t.test("Settings hides a project and brings it back", async () => {
    fs.mkdirSync(box.path("mine"));
    await window.go("settings");
    await window.type("The folder of another project", `~/mine${KEYS.enter}`);
    await window.find('[data-project="~/mine"]', "added by you");
    await window.find('[data-project="~/shop/app"]', "known to");
    await window.click("Hide ~/shop/app");
    await window.find("summary", "1 hidden project");
    await window.go("servers");
    await window.sees("49 projects");
    await window.lacks(heading("~/shop/app"));

    await window.go("settings");
    await window.click("1 hidden project");
    assert.deepEqual(await window.accessibilityViolations(), []);
    await window.click("Bring back ~/shop/app");
    await window.find("button", "Hide ~/shop/app");
    await window.go("servers");
    await window.find(heading("~/shop/app"));
  });
});
