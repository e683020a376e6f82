import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { CODEX, eventually, scratch } from "../support/scratch.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

// Each step builds on the one before.
test("a profile, from adding it to leaving it", async (t) => {
  const box = scratch(t);
  const { url } = await gateway(box, { prefix: "/api/v1" });
  box.write(CODEX, 'model = "gpt-5"\n');
  const window = await openWindow(box);
  await window.go("models");

  await t.test("its form lists the gateway's models", async () => {
    await window.click("Add a profile");
    await window.type("Name", "relay");
    await window.type("Base URL", `${url}/api`);
    await window.type("Key", " “hunter2” ");
    await window.click("List models");
    await window.sees("2 models listed");
  });

  await t.test("saving says where its key is kept", async () => {
    await window.type("Base URL", url);
    await window.type("Model", "model-a");
    await window.click("Per API, and extra settings");
    await window.screenshot("profile");
    await window.click("Save");
    await window.sees("owner-only file");
    await window.click("Dismiss");
  });

  await t.test("its path is mended from the test", async () => {
    await window.click("Test…");
    await window.click("Send the request");
    await window.click("Put that in the profile");
    await window.sees("It works");
    await window.click("Close");
  });

  await t.test("a client is switched to it, after a diff that hides the key", async () => {
    await window.choose("Profile of Codex", "relay");
    await window.sees(`Codex will send its requests to ${url}/api/v1/responses`);
    assert.doesNotMatch(await window.text(), /hunter2/);
    await window.apply();
    assert.match(box.read(CODEX), /experimental_bearer_token = "hunter2"/);
  });

  await t.test("the client's card tests what it now uses", async () => {
    await window.click("Test", "[aria-label=Codex] button");
    await window.sees("It works");
    await window.screenshot("models");
  });

  await t.test("the client's own login restores its file", async () => {
    await window.choose("Profile of Codex", "Its own login");
    await window.apply();
    assert.equal(box.read(CODEX), 'model = "gpt-5"\n');
  });
});

test("an API's own address, which the key must not follow to another origin", async (t) => {
  const window = await openWindow(scratch(t));
  await window.go("models");
  await window.click("Add a profile");
  await window.type("Name", "relay");
  await window.type("Model", "m");
  await window.click("Per API, and extra settings");
  const own = "http://127.0.0.1:9/anthropic";
  const ownInForm = () =>
    window.evaluate(() => document.querySelector("[aria-label='Another base URL']").value);
  async function enterBothAddresses() {
    await window.type("Base URL", "http://127.0.0.1:9");
    await window.type("Another base URL", own);
  }

  await t.test("stays when only the base URL's path changes", async () => {
    await enterBothAddresses();
    await window.type("Base URL", `http://127.0.0.1:9/v1${KEYS.tab}`);
    assert.equal(await ownInForm(), own);
  });

  await t.test("is cleared when the base URL's origin changes", async () => {
    await enterBothAddresses();
    await window.type("Base URL", `http://127.0.0.1:10${KEYS.tab}`);
    await eventually(async () => (await ownInForm()) === "");
  });

  await t.test("is refused when Enter submits the new base URL before it is cleared", async () => {
    await enterBothAddresses();
    await window.type("Base URL", `http://127.0.0.1:10${KEYS.enter}`);
    await window.find(".note.error");
    assert.deepEqual((await window.run("models.overview", {})).profiles, []);
  });
});
