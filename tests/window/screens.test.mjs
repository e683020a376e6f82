import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import {
  BIN,
  CLAUDE,
  CLINE,
  CODEX,
  DATA,
  eventually,
  MCPLUMB,
  scratch,
} from "../support/scratch.mjs";
import { entry, newUser, odd, speakTo } from "../support/servers.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

const SCREENS = ["servers", "playground", "traffic", "models", "doctor", "history", "settings"];

test("Models: add a profile, mend its path from the test, switch and reset", async (t) => {
  const box = scratch(t);
  const { url } = await gateway(box, { prefix: "/api/v1" });
  box.write(CODEX, 'model = "gpt-5"\n');
  const window = await openWindow(box);
  await window.go("models");
  await window.click("Add a profile");
  await window.type("Name", "relay");
  await window.type("Base URL", `${url}/api`);
  await window.type("Key", " “hunter2” ");
  await window.click("List models");
  await window.sees("2 models listed");
  await window.type("Base URL", url);
  await window.type("Model", "model-a");
  await window.click("Per API, and extra settings");
  await window.screenshot("profile");
  await window.click("Save");
  await window.sees("owner-only file");
  await window.click("Dismiss");

  await window.click("Test…");
  await window.click("Send the request");
  await window.click("Put that in the profile");
  await window.sees("It works");
  await window.click("Close");
  await window.choose("Profile of Codex", "relay");
  await window.sees(`Codex will send its requests to ${url}/api/v1/responses`);
  assert.doesNotMatch(await window.text(), /hunter2/);
  await window.apply();
  assert.match(box.read(CODEX), /experimental_bearer_token = "hunter2"/);
  await window.click("Test", "[aria-label=Codex] button");
  await window.sees("It works");
  await window.screenshot("models");
  await window.choose("Profile of Codex", "Its own login");
  await window.apply();
  assert.equal(box.read(CODEX), 'model = "gpt-5"\n');
});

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

test("Doctor: a fix is previewed, applied and checked again; costs and pasted errors are shown", async (t) => {
  const box = scratch(t);
  await newUser(box);
  box.write(CLAUDE, `{"mcpServers": {"packed": ${JSON.stringify({ command: odd().join(" ") })},}}`);
  const window = await openWindow(box);
  await window.go("doctor");
  await window.click("Examine all servers");
  await window.find("[data-link=broken]", "Launch");
  await window.find("button", "Examine all servers");
  await window.screenshot("doctor");
  for (const scope of [".stack > .note", "section"]) {
    await window.click("Fix…", `${scope} button`);
    await window.apply();
  }
  await window.find('[aria-label="claude-code/packed"] [data-link=sound]', "Tools");
  await window.click("Copy report");
  await window.sees("Copied.");
  await window.click("Dismiss");

  await window.click("Context cost");
  await window.click("write_file", "[role=switch]");
  await window.apply();
  assert.match(box.read(CODEX), /disabled_tools = \["write_file"\]/);
  await window.screenshot("cost");
  await window.click("Explain an error");
  await window.type(
    "Paste the error that your client shows",
    "Cannot read properties of undefined (reading 'choices')",
  );
  await window.sees("Layer: Model");
});

test("Traffic: filter, keyboard, pin, compare, flags, statistics, replay, pause and a 50 MB message", async (t) => {
  const box = scratch(t);
  await newUser(box);
  for (const message of ["天气", "别的"])
    await box.ok(["call", "cline/clock", "echo", "--args", JSON.stringify({ message })]);
  const client = speakTo(
    box.start([MCPLUMB, "tap", "--name", "odd", "--", ...odd()], {
      env: { RESULT: '{"content":"bare"}' },
    }),
  );
  await client.request("tools/call", { name: "echo" });
  const window = await openWindow(box);
  await window.go("traffic");
  await window.find("[aria-label='The doctor has a finding']");

  await window.type("Filter traffic", "server:c");
  await window.click("server:clock");
  await window.keys("[role=combobox]", `tool:echo${KEYS.enter}`);
  await eventually(async () => !(await window.text()).includes("initialize"));
  await window.keys("[role=listbox]", `${KEYS.down}p`);
  await window.sees("你说的是：别的");
  await eventually(async () => (await box.frames("is:pinned")).length === 2);
  await window.click("More for this exchange");
  await window.click("Choose for comparing");
  await window.click("Dismiss");
  await window.keys("[role=listbox]", KEYS.down);
  await window.sees("你说的是：天气");
  await window.click("More for this exchange");
  await window.click("Compare with");
  await window.sees(/-\s+"message": "别的"\s+\+\s+"message": "天气"/);
  await window.click("Close");
  await window.click("Headers");
  await window.sees("text/event-stream");
  const copied = (format) =>
    window.evaluate(
      (input) =>
        globalThis.__TAURI_INTERNALS__.invoke("run", {
          job: 1,
          name: "copy_exchange",
          input: JSON.stringify({
            ...input,
            id: Number(
              document.querySelector("[role=option][aria-selected=true]").id.split("-")[1],
            ),
          }),
        }),
      { format },
    );
  assert.match((await box.exec(["sh", "-c", (await copied("curl")).text])).out, /\\u5929\\u6c14/);
  assert.equal(
    (await box.exec(["sh", "-c", `PATH=${BIN}:$PATH; ${(await copied("call")).text}`])).out,
    "你说的是：天气\n",
  );
  await window.click("Open in the playground");
  await eventually(() =>
    window.evaluate(() => document.querySelector("[aria-label=message]").value === "天气"),
  );

  await window.go("traffic");
  await window.click("Tool statistics");
  await window.sees(/echo\s+clock\s+cline\s+3\s+0/);
  await window.screenshot("stats");
  await window.click("Connections");
  await window.click("odd");
  await eventually(async () => /^(?!.*clock).*tools\/call echo/s.test(await window.text()));
  await window.click("Pause");
  client.send({
    id: "big",
    method: "tools/call",
    params: { name: "big", arguments: { bytes: 50_000_000 } },
  });
  await eventually(
    async () => (await box.json("log --stats tool:big status:ok")).tools.length === 1,
  );
  assert.doesNotMatch(await window.text(), /tools\/call big/);
  await window.click("Follow");
  await window.click("tools/call big");
  await window.click("Result", "[role=tab]");
  await window.click("Next");
  await window.sees("64.0 KiB – 128.0 KiB / 47.7 MiB");
});

test("every screen passes axe and fits the smallest window, in both languages and themes, with sixty servers", async (t) => {
  const box = scratch(t);
  const servers = Array.from({ length: 60 }, (_, index) => [
    index % 7 ? `server-${index}` : `一个名字很长的服务器-with-a-long-name-${index}`,
    entry(odd(), { disabled: index > 2 }),
  ]);
  box.write(CLINE, { mcpServers: Object.fromEntries(servers) });
  await box.ok(
    "copy cline/server-1 --to claude-desktop,codex,claude-code,cursor,vscode,windsurf,gemini",
  );
  await box.ok("profile add relay --base-url http://127.0.0.1:9 --model m");
  await box.ok("profile use relay --client codex");
  await box.run("call cline/server-1 fail");
  const window = await openWindow(box);
  await window.click("Check all");
  await window.click(null, '[data-server="cline/server-1"]');
  await window.click("echo");
  await window.click("Run");
  await window.click("Show its frames");
  await window.go("doctor");
  await window.sees("Every client can read its files.");
  await window.click("Examine cline/server-1");
  await window.find("[data-link]");
  for (const [language, theme, width, height] of [
    ["English", "Light", 1024, 640],
    ["简体中文", "Dark", 1920, 1080],
  ]) {
    await window.go("settings");
    await window.choose("Theme", theme);
    await window.find(`html[data-theme=${theme.toLowerCase()}]`);
    await window.choose("Language", language);
    await window.sees(theme === "Dark" ? "设置" : "Settings");
    await window.resize(width, height);
    for (const screen of SCREENS) {
      await window.go(screen);
      await window.find("h1");
      await eventually(() =>
        window.evaluate(
          () =>
            ![...document.querySelectorAll(".spin")].some((icon) => icon.getClientRects().length),
        ),
      );
      assert.deepEqual(await window.accessibilityViolations(), [], `${screen} in ${theme}`);
      assert.equal(
        await window.evaluate(
          () =>
            [...document.querySelectorAll(".toolbar")].filter(
              (bar) => bar.scrollWidth > bar.clientWidth,
            ).length,
        ),
        0,
        screen,
      );
      await window.screenshot(`${screen}-${width}`);
    }
  }
});

test("the palette and the shortcuts work, panes are remembered, and a second launch yields to the first", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { s: entry(odd()) } });
  const window = await openWindow(box);
  await window.keys("nav button", `${KEYS.control}4${KEYS.release}`);
  await window.find("h1", "Models");
  await window.keys("nav button", `${KEYS.control}k${KEYS.release}`);
  await window.type("Find a command", `playground claude${KEYS.enter}`);
  await window.find("[data-kind=tool]", "echo");
  await window.keys("hr", "\uE014\uE014");
  assert.equal(await window.evaluate(() => localStorage.getItem("split/playground")), "26");
  assert.equal((await box.exec([MCPLUMB])).status, 0);
  assert.match(box.read(`${DATA}/mcplumb.log`), /started/);
});
