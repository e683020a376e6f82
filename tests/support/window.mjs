// The real window, under its own X server and session bus, driven through WebKitWebDriver.
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BIN, eventually, TESTS } from "./scratch.mjs";
import { freePort, listening } from "./servers.mjs";

export const KEYS = {
  enter: "\uE007",
  control: "\uE009",
  release: "\uE000",
  escape: "\uE00C",
  tab: "\uE004",
  end: "\uE010",
  home: "\uE011",
  up: "\uE013",
  right: "\uE014",
  down: "\uE015",
  backspace: "\uE003",
};

const CLICKABLE = "button, summary, [role=option], [role=menuitem], input[type=checkbox]";

/** Runs in the page. Finds the innermost visible element by a selector and by its label or text, in the top dialog if one is open. */
function locate(selector, name) {
  const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const names = (element) => [
    element.getAttribute("aria-label"),
    element.labels?.[0]?.firstChild?.textContent,
    element.textContent.trim(),
  ];
  const visible = [...scope.querySelectorAll(selector)].filter(
    (element) => element.getClientRects().length > 0 && !element.disabled,
  );
  const found =
    name === null
      ? visible[0]
      : (visible.find((element) => names(element).includes(name)) ??
        visible.find((element) => element.textContent.includes(name)));
  found?.scrollIntoView({ block: "nearest", inline: "nearest" });
  return found ?? null;
}

export async function sessionBus(box) {
  // With no service folders, so that nothing is started behind the test's back.
  const config = box.write(
    "bus.conf",
    `<busconfig><type>session</type><listen>unix:dir=${box.home}</listen><policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  const bus = box.start(["dbus-daemon", "--nofork", "--print-address", `--config-file=${config}`]);
  box.env.DBUS_SESSION_BUS_ADDRESS = await eventually(() => bus.out().trim());
}

export async function desktop(box) {
  const display = box.start([
    "Xvfb",
    "-displayfd",
    "1",
    "-nolisten",
    "tcp",
    "-screen",
    "0",
    "1920x1080x24",
  ]);
  box.defer(() => display.kill() && display.done);
  Object.assign(box.env, {
    DISPLAY: `:${await eventually(() => display.out().trim())}`,
    NO_AT_BRIDGE: "1",
  });
  await sessionBus(box);
}

export async function openWindow(box, binary = join(BIN, "mcplumb-app")) {
  if (!box.env.DISPLAY) await desktop(box);
  const port = await freePort(box);
  const driver = box.start(["WebKitWebDriver", `--port=${port}`], {
    env: { TAURI_WEBVIEW_AUTOMATION: "true" },
  });
  let base = await listening(port);
  async function command(method, path, body) {
    const response = await fetch(base + path, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok)
      throw new Error(`${path}: ${value.error} ${value.message}\n${driver.err().slice(-1000)}`);
    return value;
  }
  const launchedAt = Date.now();
  const session = await command("POST", "/session", {
    capabilities: { alwaysMatch: { "webkitgtk:browserOptions": { binary, args: [] } } },
  });
  base += `/session/${session.sessionId}`;

  const evaluate = (code, ...args) =>
    command("POST", "/execute/sync", { script: `return (${code})(...arguments)`, args });
  /** An element can be replaced between finding it and using it, so both are retried together. */
  const withElement = (selector, name, use) =>
    eventually(async () => {
      const element = await evaluate(locate, selector, name);
      await (element && use(element, `/element/${Object.values(element)[0]}`));
      return element;
    }, `${selector} named ${name}`).catch(async (error) => {
      throw new Error(`${error.message}, in:\n${await window.text()}`, { cause: error.cause });
    });
  const mainWindow = await command("GET", "/window");
  const otherWindows = async () =>
    (await command("GET", "/window/handles")).filter((handle) => handle !== mainWindow);
  const window = {
    driver,
    launchedAt,
    evaluate,
    text: () => evaluate(() => document.body.innerText),
    find: (selector, name = null) => withElement(selector, name, () => {}),
    click: (name, selector = CLICKABLE) =>
      withElement(selector, name, (_, path) => command("POST", `${path}/click`, {})),
    keys: (selector, text) =>
      withElement(selector, null, (_, path) => command("POST", `${path}/value`, { text })),
    /** Presses one key wherever the focus is. */
    press: (value) =>
      command("POST", "/actions", {
        actions: [
          {
            type: "key",
            id: "keyboard",
            actions: [
              { type: "keyDown", value },
              { type: "keyUp", value },
            ],
          },
        ],
      }),
    /** Waits until the element with this label or text has the focus. */
    async hasFocusOn(name) {
      const focused = () =>
        evaluate(
          () =>
            document.activeElement.getAttribute("aria-label") ?? document.activeElement.textContent,
        );
      await eventually(async () => (await focused()) === name).catch(async () => {
        throw new Error(`the focus is not on ${name}, but on: ${await focused()}`);
      });
    },
    /** Waits until nothing that fits the selector is showing. */
    lacks: (selector) =>
      eventually(async () => !(await evaluate(locate, selector, null)), `no ${selector}`),
    /** For between subtests, so that a dialog left by one that failed does not fail the rest. */
    cancelDialogs: () =>
      evaluate(() => {
        for (const dialog of document.querySelectorAll("dialog[open]"))
          dialog.querySelector("footer:last-of-type > .button:not([type=submit])").click();
      }),
    /** Runs a workbench command as the page does. */
    run: (name, input) =>
      evaluate(
        (name, input) => globalThis.__TAURI_INTERNALS__.invoke("run", { job: 1, name, input }),
        name,
        JSON.stringify(input),
      ),
    /** Replaces the text of a field. */
    type: (name, text) =>
      withElement("input, textarea", name, async (element, path) => {
        await evaluate((field) => [field.focus(), field.select()].length, element);
        await command("POST", `${path}/value`, { text: text || KEYS.backspace });
      }),
    choose: (name, label) =>
      withElement("select", name, (element) =>
        evaluate(
          (select, label) => {
            select.value = [...select.options].find((option) => option.text === label).value;
            select.dispatchEvent(new Event("change", { bubbles: true }));
          },
          element,
          label,
        ),
      ),
    async sees(wanted) {
      const matches = (text) =>
        typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
      await eventually(async () => matches(await window.text()), "").catch(async () => {
        throw new Error(`the window never showed ${wanted}:\n${await window.text()}`);
      });
    },
    go: (screen) => window.click(null, `[data-screen=${screen}]`),
    /** Applies the change whose diff is showing. */
    async apply() {
      await window.click("Apply");
      await window.click("Dismiss");
    },
    /** Goes on in the window of a tool's page, once there is one. */
    async toPageWindow() {
      const other = await eventually(async () => (await otherWindows())[0], "a page's window");
      await command("POST", "/window", { handle: other });
      await window.find(".page-window");
    },
    /** Goes on in the page itself, once it shows this. */
    toPage: (wanted) =>
      eventually(async () => {
        await window.toPageWindow();
        const id = await evaluate(locate, "iframe", null);
        await command("POST", "/frame", { id });
        return id && (await window.text()).includes(wanted);
      }, `a page with ${wanted}`),
    toMainWindow: () => command("POST", "/window", { handle: mainWindow }),
    otherWindows,
    resize: (width, height) => command("POST", "/window/rect", { x: 0, y: 0, width, height }),
    async accessibilityViolations(options = {}) {
      await command("POST", "/execute/sync", {
        script: fs.readFileSync(join(TESTS, "node_modules/axe-core/axe.min.js"), "utf8"),
        args: [],
      });
      const { violations } = await evaluate((options) => globalThis.axe.run(options), options);
      return violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`),
      );
    },
    /** Saved only where SCREENSHOTS names a folder. */
    async screenshot(name) {
      if (!process.env.SCREENSHOTS) return;
      fs.mkdirSync(process.env.SCREENSHOTS, { recursive: true });
      // Painting lags behind the page.
      await sleep(600);
      fs.writeFileSync(
        join(process.env.SCREENSHOTS, `${name}.png`),
        await command("GET", "/screenshot"),
        "base64",
      );
    },
    async close() {
      process.kill(-driver.pid, "SIGKILL");
      await driver.done;
    },
  };
  await window.find("nav");
  return window;
}
