import assert from "node:assert/strict";
import { test } from "node:test";
import { CODEX, eventually, scratch } from "../support/scratch.mjs";
import { openWindow } from "../support/window.mjs";

test("the tray menu switches a client", async (t) => {
  const box = scratch(t);
  box.write(CODEX, "");
  await box.ok("profile add relay --base-url http://127.0.0.1:9 --model m");
  await openWindow(box);
  const ask = async (name, path, method, ...args) =>
    (
      await box.exec([
        "dbus-send",
        "--session",
        "--print-reply",
        "--reply-timeout=500",
        `--dest=${name}`,
        path,
        method,
        ...args,
      ])
    ).out;
  const menu = "/org/ayatana/NotificationItem";
  const clicked = await eventually(async () => {
    for (const [, name] of (
      await ask("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
    ).matchAll(/"(:[\d.]+)"/g)) {
      const item = (await ask(name, menu, "org.freedesktop.DBus.Introspectable.Introspect")).match(
        /<node name="(\w+)"/,
      )?.[1];
      const path = `${menu}/${item}/Menu`;
      const layout =
        item &&
        (await ask(
          name,
          path,
          "com.canonical.dbusmenu.GetLayout",
          "int32:0",
          "int32:-1",
          "array:string:label",
        ));
      const id = layout?.match(
        /int32 (\d+)\s+array \[\s+dict entry\(\s+string "label"\s+variant\s+string "relay"/,
      )?.[1];
      if (id)
        return ask(
          name,
          path,
          "com.canonical.dbusmenu.Event",
          `int32:${id}`,
          "string:clicked",
          "variant:int32:0",
          "uint32:0",
        );
    }
  });
  assert.match(clicked, /method return/);
  await eventually(() => box.read(CODEX).includes("http://127.0.0.1:9/v1"));
});
