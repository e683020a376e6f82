// The menu, the filter's completions and the palette, as a keyboard and a screen reader meet them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, eventually, scratch } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

async function withOneCall(t) {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { s: entry(odd()) } });
  await box.ok("call claude-code/s echo");
  const window = await openWindow(box);
  await window.evaluate(() => {
    globalThis.refused = [];
    document.addEventListener("securitypolicyviolation", (event) =>
      globalThis.refused.push(event.violatedDirective),
    );
  });
  return window;
}

/** Checks what is open in both themes: axe finds nothing, and the CSP has refused nothing. */
async function assertSoundInBothThemes(window, name) {
  for (const theme of ["dark", "light"]) {
    await window.run("preferences.set_appearance", { language: null, theme });
    const shown = () => window.evaluate(() => document.documentElement.dataset.theme);
    await eventually(async () => (await shown()) === theme);
    assert.deepEqual(await window.accessibilityViolations(), [], theme);
    await window.screenshot(`${name}-${theme}`);
  }
  assert.deepEqual(await window.evaluate(() => globalThis.refused), []);
}

/** What a screen reader learns from the focused combobox. */
const combobox = (window) =>
  window.evaluate(() => {
    const field = document.activeElement;
    const list = document.getElementById(field.getAttribute("aria-controls"));
    const active = document.getElementById(field.getAttribute("aria-activedescendant"));
    const word = (option) => option.firstChild.textContent;
    return {
      roles: [field.getAttribute("role"), list.getAttribute("role")],
      text: field.value,
      caret: field.selectionStart,
      expanded: field.getAttribute("aria-expanded") === "true",
      options: [...list.querySelectorAll("[role=option]")].map(word),
      active: active?.getAttribute("aria-selected") === "true" ? word(active) : null,
    };
  });

async function assertCombobox(window, wanted) {
  const check = async () => {
    const state = await combobox(window);
    assert.deepEqual(state, { ...state, ...wanted });
    return true;
  };
  await eventually(check).catch(check);
}

/** WebDriver has no input method, so these are the events that browsers report for its keys. */
async function pressWhileComposing(window, key) {
  const chromium = { isComposing: true };
  const webKit = { keyCode: 229, which: 229 };
  for (const marks of [chromium, webKit]) {
    const wasLeftAlone = await window.evaluate(
      (init) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", init)),
      { key, bubbles: true, cancelable: true, ...marks },
    );
    assert.ok(wasLeftAlone, `${key} with ${JSON.stringify(marks)}`);
  }
}

async function openPalette(window) {
  await window.keys("nav button", `${KEYS.control}k${KEYS.release}`);
  await window.hasFocusOn("Find a command");
}

test("a menu", async (t) => {
  const window = await withOneCall(t);
  await window.go("traffic");
  const button = "[aria-haspopup=menu][aria-label=More]";
  t.afterEach(() => window.cancelDialogs());

  await t.test(
    "opens from the keyboard, and its items are walked with the arrow keys",
    async () => {
      await window.keys(`${button}[aria-expanded=false]`, KEYS.down);
      await window.find(`${button}[aria-expanded=true]`);
      await window.find("[role=menu] [role=menuitem]", "Reverse proxy…");
      await window.hasFocusOn("Export as JSON Lines…");
      for (const [key, item] of [
        [KEYS.up, "Clear the log…"],
        [KEYS.up, "Reverse proxy…"],
        [KEYS.home, "Export as JSON Lines…"],
        [KEYS.down, "Export as HAR…"],
      ]) {
        await window.press(key);
        await window.hasFocusOn(item);
      }
      await assertSoundInBothThemes(window, "menu");
      await window.press(KEYS.escape);
      await window.lacks("[role=menu]");
    },
  );

  await t.test("closes on Escape, and gives the focus back to its button", async () => {
    await window.click(null, button);
    await window.find("[role=menu]");
    await window.press(KEYS.escape);
    await window.lacks("[role=menu]");
    await window.hasFocusOn("More");
  });

  await t.test("gets the focus back from a dialog that it opened", async () => {
    await window.keys(button, KEYS.enter);
    await window.hasFocusOn("Export as JSON Lines…");
    await window.press(KEYS.end);
    await window.hasFocusOn("Clear the log…");
    await window.press(KEYS.enter);
    await window.sees("Clear the traffic log?");
    await window.hasFocusOn("Clear");
    await window.press(KEYS.escape);
    await window.lacks("dialog");
    await window.hasFocusOn("More");
  });

  await t.test("gets the focus back from the palette", async () => {
    await window.keys(button, KEYS.enter);
    await window.hasFocusOn("Export as JSON Lines…");
    await window.keys("[role=menuitem]", `${KEYS.control}k${KEYS.release}`);
    await window.hasFocusOn("Find a command");
    await window.press(KEYS.escape);
    await window.lacks("dialog");
    await window.hasFocusOn("More");
  });

  await t.test("closes on a click elsewhere, which still counts", async () => {
    await window.click(null, button);
    await window.find("[role=menu]");
    await window.click("tools/call echo");
    await window.lacks("[role=menu]");
    await window.find(".detail-bar", "tools/call echo");
  });

  await t.test("copies to the clipboard, which is allowed only during a click", async () => {
    await window.click("More for this exchange");
    await window.screenshot("menu-exchange");
    await window.click("Copy as JSON");
    await window.sees("Copied.");
  });
});

test("the traffic filter", async (t) => {
  const window = await withOneCall(t);
  await window.go("traffic");
  async function highlightFirstCompletion() {
    await window.type("Filter traffic", "tool:e");
    await assertCombobox(window, { options: ["tool:echo"], active: null });
    await window.press(KEYS.down);
    await assertCombobox(window, { active: "tool:echo" });
  }

  await t.test("is a combobox whose completions are walked with the arrow keys", async () => {
    await window.click("Filter traffic", "input");
    await assertCombobox(window, { roles: ["combobox", "listbox"], expanded: true, active: null });
    const { options } = await combobox(window);
    for (const [key, index] of [
      [KEYS.down, 0],
      [KEYS.down, 1],
      [KEYS.down, 2],
      [KEYS.up, 1],
    ]) {
      await window.press(key);
      await assertCombobox(window, { active: options[index] });
    }
    await assertSoundInBothThemes(window, "filter");
  });

  await t.test("takes the highlighted completion on Enter, and closes on the next", async () => {
    await highlightFirstCompletion();
    await window.press(KEYS.enter);
    await assertCombobox(window, { text: "tool:echo ", expanded: true, active: null });
    await window.press(KEYS.enter);
    await assertCombobox(window, { text: "tool:echo ", expanded: false });
  });

  await t.test("keeps its text on Enter while the pointer rests on a completion", async () => {
    await window.type("Filter traffic", "tool:e");
    await assertCombobox(window, { options: ["tool:echo"], active: null });
    await window.evaluate(() =>
      document
        .querySelector("[role=option]")
        .dispatchEvent(new MouseEvent("mousemove", { bubbles: true })),
    );
    await window.press(KEYS.enter);
    await assertCombobox(window, { text: "tool:e", expanded: false });
  });

  await t.test("keeps its text and the focus on Escape, open or closed", async () => {
    await highlightFirstCompletion();
    await window.press(KEYS.escape);
    await assertCombobox(window, { text: "tool:e", expanded: false });
    await window.press(KEYS.escape);
    await assertCombobox(window, { text: "tool:e", expanded: false });
  });

  await t.test("picks nothing when the focus leaves", async () => {
    await highlightFirstCompletion();
    await window.press(KEYS.tab);
    await window.hasFocusOn("Clients only");
    await window.lacks("[aria-label=Completions]");
    assert.equal(
      await window.evaluate(() => document.querySelector("[role=combobox]").value),
      "tool:e",
    );
  });

  await t.test("leaves Home to the caret, which stays where one types", async () => {
    await highlightFirstCompletion();
    await window.press(KEYS.home);
    await window.press("-");
    await assertCombobox(window, { text: "-tool:e", caret: 1 });
  });

  await t.test("leaves an input method's keys to it", async () => {
    await highlightFirstCompletion();
    for (const key of ["Enter", "ArrowDown", "Escape"]) await pressWhileComposing(window, key);
    await assertCombobox(window, { text: "tool:e", expanded: true, active: "tool:echo" });
  });
});

test("the palette", async (t) => {
  const window = await withOneCall(t);
  async function close() {
    await window.press(KEYS.escape);
    await window.lacks("dialog");
  }
  t.afterEach(() => window.cancelDialogs());

  await t.test("is a combobox whose commands are walked with the arrow keys", async () => {
    await openPalette(window);
    await assertCombobox(window, { roles: ["combobox", "listbox"], active: "Go to Servers" });
    const { options } = await combobox(window);
    for (const [key, active] of [
      [KEYS.up, options.at(-1)],
      [KEYS.down, "Go to Servers"],
      [KEYS.down, "Go to Playground"],
    ]) {
      await window.press(key);
      await assertCombobox(window, { active });
    }
    await assertSoundInBothThemes(window, "palette");
    await close();
  });

  await t.test("closes on one Escape, and gives the focus back", async () => {
    await openPalette(window);
    await window.type("Find a command", "go");
    await close();
    await window.hasFocusOn("Servers");
  });

  await t.test(
    "says when nothing matches, and highlights the first match again after",
    async () => {
      await openPalette(window);
      await window.type("Find a command", `nonsense${KEYS.enter}`);
      await window.find("[role=status]", "No command matches.");
      await assertCombobox(window, { expanded: false, options: [] });
      await window.screenshot("palette-empty");
      await window.type("Find a command", "traffic");
      await assertCombobox(window, {
        options: ["Go to Traffic", "Traffic: claude-code/s"],
        active: "Go to Traffic",
      });
      await close();
    },
  );

  await t.test("leaves an input method's keys to it", async () => {
    await openPalette(window);
    for (const key of ["ArrowDown", "Enter"]) await pressWhileComposing(window, key);
    await assertCombobox(window, { active: "Go to Servers" });
    await close();
  });

  await t.test("runs the highlighted command from its button", async () => {
    await openPalette(window);
    await window.press(KEYS.down);
    await window.click("Run");
    await window.find("h1", "Playground");
  });

  await t.test("runs a command that is clicked", async () => {
    await openPalette(window);
    await window.click("Go to History");
    await window.find("h1", "History");
  });

  await t.test("runs the first match on Enter", async () => {
    await openPalette(window);
    await window.type("Find a command", `playground claude${KEYS.enter}`);
    await window.find("[data-kind=tool]", "echo");
  });
});
