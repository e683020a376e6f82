// A tool's page in the playground.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { page, pageServer, tool } from "../support/pages.mjs";
import { CODEX, DESKTOP, eventually, scratch } from "../support/scratch.mjs";
import { toml } from "../support/servers.mjs";
import { openWindow } from "../support/window.mjs";

const TOOLS = [
  tool("show", { resourceUri: "ui://page" }),
  tool("peek", undefined, { readOnlyHint: true }),
  tool("erase", { visibility: ["app"] }, { destructiveHint: true }),
  tool("think", { visibility: ["model"] }, { readOnlyHint: true }),
];
const offering = (resource) => ({
  tools: TOOLS,
  resources: { "ui://page": resource, "file:///notes": { text: "笔记" } },
});

async function runWith(window, args) {
  await window.toMainWindow();
  await window.click("JSON", "form .tabs button");
  await window.type("JSON", JSON.stringify(args));
  await window.click("Run");
}

/** What the page has been sent under this method. */
const sentToPage = (window, method) =>
  eventually(() =>
    window.evaluate((method) => heard.findLast((it) => it.method === method)?.params, method),
  );

/** Makes a request in the page, and returns how to get its answer later. */
async function ask(window, text, method, params) {
  await window.toPage(text);
  await window.evaluate(
    (method, params) => {
      globalThis.answer = request(method, params);
    },
    method,
    params,
  );
  await window.toPageWindow();
  return async () => {
    await window.toPage(text);
    return window.evaluate(() => answer);
  };
}

test("a tool's page", async (t) => {
  const box = scratch(t);
  box.env.BROWSER = box.write("browser", `#!/bin/sh\necho "$1" >> "$HOME/opened"\n`, 0o755);
  const server = pageServer(box, "own", offering(page("第一页")));
  box.write(DESKTOP, { mcpServers: { own: server.entry } });
  const model = await gateway(box);
  await box.ok(`profile add p --base-url ${model.url} --model m`);
  const window = await openWindow(box);
  await window.go("playground");
  await window.click("claude-desktop/own");
  await window.sees("has a page");

  await t.test("gets the input and the result, and reads its server", async () => {
    await runWith(window, { city: "北京" });
    await window.toPage("第一页");
    const input = await sentToPage(window, "ui/notifications/tool-input");
    assert.deepEqual(input, { arguments: { city: "北京" } });
    const result = await sentToPage(window, "ui/notifications/tool-result");
    assert.equal(result.content[0].text, "show has run");
    assert.equal(await window.evaluate(() => host.hostContext.toolInfo.tool.name), "show");
    const [peeked, notes, listed] = await window.evaluate(() =>
      Promise.all([
        request("tools/call", { name: "peek" }),
        request("resources/read", { uri: "file:///notes" }),
        request("resources/list", {}),
      ]),
    );
    assert.equal(peeked.content[0].text, "peek has run");
    assert.equal(notes.contents[0].text, "笔记");
    assert.deepEqual(listed, { resources: [] });
    const remembered = await window.evaluate(() => {
      localStorage.setItem("a", 1);
      return [localStorage.getItem("a"), localStorage.getItem("b"), localStorage.length];
    });
    assert.deepEqual(remembered, ["1", null, 1]);
  });

  await t.test("calls a tool that is not read-only only if the user allows it", async () => {
    const erase = () =>
      ask(window, "第一页", "tools/call", { name: "erase", arguments: { id: 7 } });
    let answer = await erase();
    await window.sees(/wants to call erase\s+{"id":7}\s+The server marks this tool as destructive/);
    await window.click("Deny");
    assert.equal((await answer()).error.message, "The user did not allow this call.");
    assert.ok(!server.called().includes("erase"));
    answer = await erase();
    await window.click("Allow once");
    assert.equal((await answer()).content[0].text, "erase has run");

    await erase();
    await window.sees("wants to call erase");
    await window.click("Reload the page");
    await window.lacks(".wish");
    answer = await ask(window, "第一页", "tools/call", { name: "think" });
    assert.match((await answer()).error.message, /does not include "app"/);
    assert.deepEqual(server.called(), ["show", "peek", "erase"]);
  });

  await t.test("opens only a web link, and only one that the user has seen", async () => {
    const open = (url) => ask(window, "第一页", "ui/open-link", { url });
    let answer = await open("file:///notes");
    assert.equal((await answer()).error.message, "Only http and https links are opened.");
    answer = await open("https://denied.test/");
    await window.click("Deny");
    assert.deepEqual(await answer(), { isError: true });
    assert.ok(!existsSync(box.path("opened")));
    answer = await open("https://例子.test/a b");
    await window.sees("https://xn--fsqu00a.test/a%20b");
    await window.click("Open");
    assert.deepEqual(await answer(), {});
    await eventually(() => box.read("opened") === "https://xn--fsqu00a.test/a%20b\n");
  });

  await t.test("is resized at the user's wish and at its own", async () => {
    const answer = await ask(window, "第一页", "ui/request-display-mode", { mode: "fullscreen" });
    assert.deepEqual(await answer(), { mode: "fullscreen" });
    await window.toPageWindow();
    await window.find("[data-size=full]");
    await window.choose("Size", "Phone");
    await window.toPage("第一页");
    await window.evaluate(() => {
      const resize = { method: "ui/notifications/size-changed", params: { height: 123 } };
      parent.postMessage({ jsonrpc: "2.0", ...resize }, "*");
    });
    const size = () => window.evaluate(() => `${innerWidth}×${innerHeight}`);
    await eventually(async () => (await size()) === "375×123");
    const change = await sentToPage(window, "ui/notifications/host-context-changed");
    assert.equal(change.containerDimensions.width, 375);
  });

  await t.test("has all of its messages in Traffic, broken ones too", async () => {
    await window.evaluate(() => parent.postMessage({ type: "ready \ud83d" }, "*"));
    await window.evaluate(() => parent.postMessage("half a pair: \ud83d", "*"));
    await eventually(async () => (await box.frames("via:page status:junk")).length === 2);
    const frames = await box.frames("via:page");
    const first = frames.filter(({ connection }) => connection === frames[0].connection);
    assert.match(first[0].raw, /^Showing the page ui:\/\/page, version /);
    const said = first.slice(1).map(({ kind, method }) => `${kind} ${method}`);
    assert.deepEqual(said.slice(0, 4), [
      "request ui/initialize",
      "response ui/initialize",
      "notification ui/notifications/initialized",
      "notification ui/notifications/tool-input",
    ]);
    assert.ok(said.includes("error tools/call") && said.includes("response ui/resource-teardown"));
    await window.toMainWindow();
    const stats = await window.run("traffic.tool_stats", { filter: "tool:peek" });
    assert.equal(stats[0].calls, 1);
  });

  await t.test("is not taken for its server in a log that is imported", async (t) => {
    const other = scratch(t);
    await box.ok(["log", "--export", box.path("all.jsonl")]);
    await other.ok(["log", "--import", box.path("all.jsonl")]);
    const stats = (home) => home.ok("log --stats");
    assert.equal(await stats(other), await stats(box));
    assert.equal(
      (await other.frames("via:import-page")).length,
      (await box.frames("via:page")).length,
    );
    const again = await other.json(["log", "--import", box.path("all.jsonl")]);
    assert.equal(again.frames, 0);
  });

  await t.test("has its own progress and _meta, and stays out of the user's call", async () => {
    server.offer(offering(page("同时")));
    await runWith(window, { waits: true });
    await window.toPage("同时");
    await eventually(() => server.heard().some(({ params }) => params?.arguments?.waits));
    const params = {
      name: "peek",
      arguments: { reports: true, releases: true, result: { content: "malformed" } },
      _meta: { progressToken: "own", mine: "kept" },
    };
    await window.evaluate((params) => request("tools/call", params).then(() => 0), params);
    assert.deepEqual(await sentToPage(window, "notifications/progress"), {
      progressToken: "own",
      progress: 1,
      total: 2,
    });
    assert.equal(server.heard().at(-1).params._meta.mine, "kept");
    await window.toMainWindow();
    await window.sees("show has run");
    assert.doesNotMatch(await window.text(), /malformed/);
    await window.click("History", "[aria-label=Result] button");
    await window.sees(/waits/);
    assert.doesNotMatch(
      await window.evaluate(() => document.querySelector("[aria-label=Result]").innerText),
      /peek/,
    );
  });

  await t.test("is told of a call that fails or is cancelled", async () => {
    server.offer(offering(page("第二页")));
    await runWith(window, { fails: true });
    await window.toPage("第二页");
    assert.match((await sentToPage(window, "ui/notifications/tool-cancelled")).reason, /It broke/);
    server.offer(offering(page("第三页")));
    await runWith(window, { hangs: true });
    await window.toPage("第三页");
    await sentToPage(window, "ui/notifications/tool-input");
    await window.toMainWindow();
    await window.click("Cancel");
    await window.toPage("第三页");
    assert.match((await sentToPage(window, "ui/notifications/tool-cancelled")).reason, /cancelled/);
  });

  await t.test("has its faults named, by the doctor too until they are mended", async () => {
    const codes = async () =>
      JSON.stringify(await box.json("doctor claude-desktop/own")).match(
        /(?<="code":")page-[\w-]+/g,
      );
    const picture = '<img src="http://127.0.0.1:9/a.png">';
    server.offer(
      offering(
        page(
          `${picture}<script src="app.js"></script><script>nowhere()</script><script>Promise.reject("no data")</script>`,
        ),
      ),
    );
    await window.toPageWindow();
    await window.click("Reload the page");
    await window.sees(/script has failed.*(nowhere|Script error).*no data/s);
    await window.sees("blocked from loading http://127.0.0.1:9");
    await window.sees("a page has no files beside it");
    await window.screenshot("page-faults");
    await eventually(async () => (await codes())?.length === 2);
    assert.deepEqual(await codes(), ["page-load-blocked", "page-load-blocked"]);
    server.offer(offering(page('mended <a href="https://link.test/" target="_blank">go</a>')));
    assert.equal(await codes(), null);

    await window.click("Reload the page");
    await window.toPage("mended");
    await window.click("go", "a");
    await window.evaluate(() => {
      confirm("Sure?");
      WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).catch(() => {});
    });
    await window.toPageWindow();
    await window.sees(/link\.test.*ui\/open-link.*needs confirm.*needs WebAssembly/s);

    server.offer(offering({ ...page("plain"), mimeType: "text/html" }));
    await window.click("Reload the page");
    await window.sees("has the wrong type");
    await window.lacks("iframe");
  });

  await t.test("follows its tool through a restart", async () => {
    const [, ...others] = TOOLS;
    const tools = [tool("show", { resourceUri: "ui://moved" }), ...others, tool("added")];
    server.offer(offering(page("before")));
    await window.click("Reload the page");
    await window.toPage("before");
    server.offer({ tools, resources: { "ui://moved": page("after") } });
    await window.toMainWindow();
    await window.click("Restart");
    await window.find("[data-kind][title=added]");
    await window.toPageWindow();
    await window.sees("The server has restarted since");
    await window.click("Reload the page");
    await window.toPage("after");
  });

  await t.test("keeps its own tools from a model", async () => {
    await window.toMainWindow();
    await window.click("Ask a model");
    await window.type("Your request", "Hello");
    await window.click("Ask");
    await window.sees("The model says");
    const offered = JSON.parse(model.seen.at(-1).body).tools.map((it) => (it.function ?? it).name);
    assert.deepEqual(offered, ["show", "peek", "think", "added"]);
    await window.cancelDialogs();
  });

  await t.test("goes with its session", async () => {
    server.offer({ tools: TOOLS, resources: { "ui://moved": page("最后") } });
    await runWith(window, {});
    await window.toPage("最后");
    const address = await window.evaluate(() => location.href);
    await window.toMainWindow();
    await window.click("Disconnect");
    await eventually(async () => (await window.otherWindows()).length === 0);
    await assert.rejects(fetch(address));
    await eventually(async () => {
      const connections = await window.run("traffic.connections", {});
      return connections.every(({ open }) => !open);
    });
    assert.equal((await box.frames("via:page")).at(-1).method, "ui/resource-teardown");
  });
});

test("a missing page opens no window, and a client without pages is named", async (t) => {
  const box = scratch(t);
  const server = pageServer(box, "own", offering(undefined));
  box.write(CODEX, toml("own", [server.entry.command, ...server.entry.args]));
  const window = await openWindow(box);
  await window.run("preferences.set_appearance", { language: "zh", theme: "dark" });
  await window.sees("调试台");
  await window.go("playground");
  await window.click("codex/own");
  await window.sees("带页面");
  await window.click("运行");
  await window.sees(/无法显示工具 show 的页面 ui:\/\/page.*Resource not found.*show has run/s);
  assert.deepEqual(await window.otherWindows(), []);

  server.offer(offering(page("有了", { permissions: { camera: {} } })));
  await window.click("运行");
  await ask(window, "有了", "tools/call", { name: "erase" });
  await window.sees(/不会授予的权限：camera.*Codex 没有声明支持 MCP Apps/s);
  await window.find("button", "允许一次");
  await window.screenshot("page-zh");

  await window.toMainWindow();
  await window.choose("通信方式", "完整协议");
  const greetings = () => server.heard().filter(({ method }) => method === "initialize");
  await eventually(() => greetings().length === 2);
  const declared = greetings().map(
    ({ params }) => params.capabilities.extensions["io.modelcontextprotocol/ui"],
  );
  assert.deepEqual(declared, [undefined, { mimeTypes: ["text/html;profile=mcp-app"] }]);
});

test("a page that hangs, or never comes, holds up nothing", async (t) => {
  const box = scratch(t);
  const server = pageServer(box, "own", offering("hang"));
  box.write(DESKTOP, { mcpServers: { own: server.entry } });
  const window = await openWindow(box);
  await window.go("playground");
  await window.click("claude-desktop/own");
  await window.sees("has a page");
  await window.click("Run");
  await window.sees("show has run");
  assert.equal((await box.frames("method:resources/read status:pending")).length, 1);

  const endless = 'request("resources/read", { uri: "file:///notes" }).then(() => { for (;;); })';
  server.offer(offering(page(`<script>${endless}</script>`)));
  await window.click("Run");
  await eventually(() => server.heard().some(({ params }) => params?.uri === "file:///notes"));
  await eventually(async () => (await box.frames("via:playground 笔记")).length > 0);
  server.offer(offering(page("mended")));
  await window.click("Run");
  await eventually(async () => (await box.frames("via:page method:ui/initialize")).length === 4);
  await eventually(async () => (await window.otherWindows()).length === 1);
  await window.toPage("mended");

  server.offer(offering("hang"));
  await runWith(window, { later: true });
  await window.toPageWindow();
  await window.sees("Reading the page…");
});
