import assert from "node:assert/strict";
import { test } from "node:test";
import { CODEX, CURSOR, eventually, scratch } from "../support/scratch.mjs";
import { odd, toml } from "../support/servers.mjs";
import { openWindow } from "../support/window.mjs";

const ITEMS = "/org/ayatana/NotificationItem";
const LABELLED =
  /int32 (\d+)\s+array \[\s+dict entry\(\s+string "label"\s+variant\s+string "(.*)"/g;

async function ask(box, name, path, method, ...args) {
  const options = ["--session", "--print-reply", "--reply-timeout=500", `--dest=${name}`];
  return (await box.exec(["dbus-send", ...options, path, method, ...args])).out;
}

/** Waits until the menu, on the test's own bus, has an item with this label. */
function menuItem(box, wanted) {
  return eventually(async () => {
    const names = await ask(box, "org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames");
    for (const [, name] of names.matchAll(/"(:[\d.]+)"/g)) {
      const nodes = await ask(box, name, ITEMS, "org.freedesktop.DBus.Introspectable.Introspect");
      const node = nodes.match(/<node name="(\w+)"/)?.[1];
      if (!node) continue;
      const path = `${ITEMS}/${node}/Menu`;
      const everything = ["int32:0", "int32:-1", "array:string:label"];
      const layout = await ask(box, name, path, "com.canonical.dbusmenu.GetLayout", ...everything);
      for (const [, id, label] of layout.matchAll(LABELLED)) {
        if (label === wanted) return { name, path, id };
      }
    }
  }, `the tray shows ${wanted}`);
}

/** The menu may be built anew between finding an item and clicking it. */
function click(box, label) {
  return eventually(async () => {
    const { name, path, id } = await menuItem(box, label);
    const event = [`int32:${id}`, "string:clicked", "variant:int32:0", "uint32:0"];
    const answer = await ask(box, name, path, "com.canonical.dbusmenu.Event", ...event);
    return answer.includes("method return");
  });
}

test("the tray menu switches a client", async (t) => {
  const box = scratch(t);
  box.write(CODEX, "");
  await box.ok("profile add relay --base-url http://127.0.0.1:9 --model m");
  await openWindow(box);
  await click(box, "relay");
  await eventually(() => box.read(CODEX).includes("http://127.0.0.1:9/v1"));
});

test("the tray menu shows what a check on the command line found, and leads to it", async (t) => {
  const box = scratch(t);
  box.write(CODEX, toml("s", odd("crash")));
  const window = await openWindow(box);
  assert.equal((await box.run("doctor")).status, 1);
  const summary = "Servers: 1 failing, 0 with warnings, 0 working, 0 not checked";
  await menuItem(box, "✗ codex/s");
  await click(box, summary);
  await window.find("h1", "Doctor");
  await window.find("[data-link=broken]", "Launch");
});

test("the tray menu applies a set", async (t) => {
  const box = scratch(t);
  box.write(CURSOR, { mcpServers: { a: { command: "one" }, b: { command: "two" } } });
  await box.ok("set save lean a");
  await openWindow(box);
  await click(box, "Cursor");
  await eventually(() => Object.keys(box.readJson(CURSOR).mcpServers).join() === "a");
});
