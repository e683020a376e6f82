// Two of the official example servers of MCP Apps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DESKTOP, eventually, scratch } from "../support/scratch.mjs";
import { entry, official } from "../support/servers.mjs";
import { openWindow } from "../support/window.mjs";

async function running(box, name) {
  // It would open the links that these pages have.
  box.env.BROWSER = "true";
  box.write(DESKTOP, { mcpServers: { [name]: entry(official(name, "--stdio")) } });
  const window = await openWindow(box);
  await window.go("playground");
  await window.click(`claude-desktop/${name}`);
  await window.sees("has a page");
  await window.click("Run");
  await window.find("button", "Show the page");
  return window;
}

test("the basic example shows its result, calls its tool and follows the theme", async (t) => {
  const box = scratch(t);
  const window = await running(box, "basic-vanillajs");
  const [first] = (await window.text()).match(/\d{4}-\d\d-\d\dT[\d:.]+Z/);
  await window.screenshot("page-result");
  await window.toPage(first);
  await window.click("Get Server Time");
  await window.toPageWindow();
  await window.sees("The page wants to call get-time");
  await window.find("button", "Allow once");
  await window.screenshot("page-basic");
  assert.deepEqual(await window.accessibilityViolations({ iframes: false }), []);
  await window.click("Allow once");
  const answers = () => box.frames("via:playground tool:get-time status:ok");
  await eventually(async () => (await answers()).length === 4);
  const second = JSON.parse((await answers()).at(-1).raw).result.structuredContent.time;
  assert.notEqual(second, first);
  await window.toPage(second);
  await window.click("Send Message");

  await window.toPageWindow();
  await window.sees(/the page would now say:.*This is message text/s);
  await window.choose("Theme", "Dark");
  await window.choose("Size", "Phone");
  await window.screenshot("page-dark");
  assert.doesNotMatch(await window.text(), /Fix:|has failed|does not declare/);
  await window.toPage(second);
  const look = () => [document.documentElement.dataset.theme, innerWidth].join();
  await eventually(async () => (await window.evaluate(look)) === "dark,375");

  await window.toMainWindow();
  await window.click("Show the page's messages");
  await window.click("ui/initialize", "[role=option]");
  await window.sees(/from the page to its host.*from the host to the page/s);
  await window.screenshot("page-traffic");
  const doctor = await box.json("doctor claude-desktop/basic-vanillajs");
  assert.doesNotMatch(JSON.stringify(doctor), /"page-/);
});

test("the system monitor polls a tool that is only for its page", async (t) => {
  const box = scratch(t);
  const window = await running(box, "system-monitor");
  await window.toPageWindow();
  await window.sees("The page wants to call poll-system-stats");
  const polls = async () => (await box.frames("via:playground tool:poll-system-stats")).length / 2;
  assert.equal(await polls(), 0);
  await window.click("Allow until this window closes");
  await eventually(async () => (await polls()) >= 3);
  await window.lacks(".wish");
  await window.screenshot("page-monitor");
  await window.toPage("MEMORY");
  await window.sees(/[1-9][\d.]* [GM]B \/ [1-9][\d.]* GB/);
});
