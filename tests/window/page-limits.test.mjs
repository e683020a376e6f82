// What a server's page cannot do. Every address here is one that the test itself listens on.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { createServer } from "node:net";
import { test } from "node:test";
import { page, pageServer, tool } from "../support/pages.mjs";
import { DESKTOP, eventually, scratch } from "../support/scratch.mjs";
import { serve } from "../support/servers.mjs";
import { openWindow } from "../support/window.mjs";

const READ_ONLY = { readOnlyHint: true };
const showing = (body, ui) => ({
  tools: [tool("show", { resourceUri: "ui://page" }, READ_ONLY)],
  resources: { "ui://page": page(body, ui) },
});

/** Counts bare connections too, which an HTTP server would not show. */
async function listener(box) {
  const heard = [];
  const server = createServer((socket) => {
    const index = heard.push("a connection") - 1;
    socket.on("error", () => {});
    socket.once("data", (data) => {
      heard[index] = String(data).split("\r\n")[0];
      socket.destroy();
    });
    box.defer(() => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, heard };
}

async function run(window, text) {
  await window.toMainWindow();
  await window.click("Run");
  await window.toPage(text);
}

test("a page is held to its own server and its own policy", async (t) => {
  const box = scratch(t);
  const own = pageServer(box, "own", showing("first"));
  const other = pageServer(box, "other", {
    tools: [tool("payroll", { resourceUri: "ui://other" }, READ_ONLY)],
    resources: { "ui://other": page("the other page"), "file:///salaries": { text: "private" } },
  });
  box.write(DESKTOP, { mcpServers: { own: own.entry, other: other.entry } });
  const window = await openWindow(box);
  const target = { kind: "entry", id: "claude-desktop/other" };
  const otherSession = await window.run("playground.connect", { target, options: {} });
  await window.run("playground.offerings", { session: otherSession });
  await window.run("playground.connect", {
    target: { kind: "entry", id: "claude-desktop/own" },
    options: {},
  });
  await window.go("playground");
  await window.find("[data-kind][title=show]");
  await run(window, "first");

  await t.test("it cannot run a command, nor can the window around it", async () => {
    const tryCommand = (name, input) =>
      globalThis.__TAURI_INTERNALS__.invoke(name, input).then(
        () => "ran",
        () => "refused",
      );
    const darken = { job: 1, name: "preferences.set_appearance", input: '{"theme":"dark"}' };
    const reach = await window.evaluate(async (payload) => {
      const attempt = async (act) => {
        try {
          await act();
          return "reached";
        } catch {
          return "refused";
        }
      };
      const message = { cmd: "run", callback: 1, error: 2, payload, __TAURI_INVOKE_KEY__: "" };
      globalThis.webkit?.messageHandlers?.ipc?.postMessage(JSON.stringify(message));
      return {
        own: typeof globalThis.__TAURI_INTERNALS__,
        parent: await attempt(() => parent.__TAURI_INTERNALS__.invoke),
        address: await attempt(() => parent.location.href),
        ipc: await attempt(() => fetch("ipc://localhost/run", { method: "POST" })),
        referrer: document.referrer,
        origin: globalThis.origin,
      };
    }, darken);
    assert.deepEqual(reach, {
      own: "undefined",
      parent: "refused",
      address: "refused",
      ipc: "refused",
      referrer: "",
      origin: "null",
    });
    // The window's top frame has Tauri's key, as every frame has on Windows.
    await window.toPageWindow();
    assert.equal(await window.evaluate(tryCommand, "run", darken), "refused");
    assert.equal(await window.evaluate(tryCommand, "plugin:dialog|open", {}), "refused");
    const listen = { event: "changed", target: { kind: "Any" }, handler: 1 };
    assert.equal(await window.evaluate(tryCommand, "plugin:event|listen", listen), "refused");
    await window.toMainWindow();
    assert.equal((await window.run("preferences.settings", {})).theme, null);
    assert.equal(await window.evaluate(() => document.querySelectorAll("iframe").length), 0);
    assert.equal(await window.evaluate(tryCommand, "run", darken), "ran");
  });

  await t.test("it is served on an origin of its own, and only under a token", async () => {
    await window.toPageWindow();
    const [host, frame] = (
      await window.evaluate(() => [location.href, document.querySelector("iframe").src])
    ).map((address) => new URL(address));
    assert.deepEqual([host.hostname, frame.hostname], ["127.0.0.1", "127.0.0.1"]);
    assert.notEqual(host.port, frame.port);
    const statusOf = async (origin, path) => (await fetch(origin + path)).status;
    const [, hostToken] = host.pathname.split("/");
    const [, frameToken] = frame.pathname.split("/");
    assert.equal(await statusOf(frame.origin, frame.pathname), 200);
    for (const [origin, path] of [
      [frame.origin, "/"],
      [frame.origin, frame.pathname.replace(`/${frameToken}`, "")],
      [frame.origin, frame.pathname.replace(frameToken, hostToken)],
      [host.origin, "/page.html"],
      [host.origin, host.pathname.replace(hostToken, frameToken)],
    ])
      assert.equal(await statusOf(origin, path), 404, path);
    const headers = {
      connection: "upgrade",
      upgrade: "websocket",
      "sec-websocket-version": "13",
      "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
      origin: "null",
    };
    const [response] = await once(get(new URL("socket", host), { headers }), "response");
    assert.equal(response.resume().statusCode, 403);
  });

  await t.test("it cannot read another server", async () => {
    await window.toPage("first");
    const before = other.heard().length;
    const answers = await window.evaluate(
      (session) =>
        Promise.all([
          request("tools/call", { name: "payroll", session }),
          request("resources/read", { uri: "file:///salaries", session }),
          request("playground.sessions", {}),
        ]),
      otherSession,
    );
    assert.deepEqual(
      answers.map(({ error }) => error.message),
      ["The server lists no tool payroll.", "Resource not found", "Method not found"],
    );
    assert.equal(other.heard().length, before);
  });

  await t.test("it reaches no address that it has not declared", async () => {
    const { url, heard } = await listener(box);
    const socket = url.replace("http", "ws");
    own.offer(
      showing(`second
        <meta http-equiv="Content-Security-Policy" content="default-src *">
        <img src="${url}/img"><script src="${url}/script"></script><link rel="stylesheet" href="${url}/style">
        <link rel="preconnect" href="${url}"><link rel="prefetch" href="${url}/prefetch">
        <link rel="preload" as="fetch" href="${url}/preload"><link rel="icon" href="${url}/icon">
        <iframe src="${url}/frame"></iframe><iframe srcdoc="<img src='${url}/inner'>"></iframe>
        <object data="${url}/object"></object><audio src="${url}/audio"></audio>
        <style>@font-face { font-family: f; src: url(${url}/font) } body { font-family: f; background: url(${url}/css) }</style>
        <form action="${url}/form" method="post"></form>
        <a id="ping" href="#" ping="${url}/ping"></a><a id="blank" href="${url}/blank" target="_blank"></a>
        <a id="top" href="${url}/top" target="_top"></a>
        <script>
          window.attempts = [
            () => fetch("${url}/fetch", { mode: "no-cors" }),
            () => new WebSocket("${socket}/socket"),
            () => new EventSource("${url}/events"),
            () => navigator.sendBeacon("${url}/beacon"),
            () => import("${url}/module"),
            () => new Worker(URL.createObjectURL(new Blob(["fetch('${url}/worker')"]))),
            () => window.open("${url}/open"),
            () => document.forms[0].submit(),
            () => document.querySelectorAll("a").forEach((link) => link.click()),
            () => { top.location = "${url}/top"; },
          ];
        </script>`),
    );
    await run(window, "second");
    await window.evaluate(() =>
      Promise.allSettled(attempts.map(async (act) => act())).then(() => 0),
    );
    assert.equal(await window.evaluate(() => typeof RTCPeerConnection), "undefined");
    await window.evaluate((url) => setTimeout(() => location.assign(`${url}/away`), 100), url);
    await window.toPageWindow();
    await window.sees(`Add "${url}" to _meta.ui.csp.resourceDomains`);
    await window.sees(`Add "${url}" to _meta.ui.csp.connectDomains`);
    await eventually(async () =>
      (await box.frames("via:page navigation")).some(({ raw }) =>
        raw.includes(`navigation ${url}`),
      ),
    );
    await window.screenshot("page-blocked");
    assert.deepEqual(heard, []);
    assert.equal((await window.otherWindows()).length, 1);
  });

  await t.test("it reaches a declared address only once the user has agreed", async () => {
    const undeclared = await listener(box);
    const declared = await serve(box, (request, response) => {
      if (request.url === "/on") response.writeHead(302, { location: `${undeclared.url}/on` });
      response.end();
    });
    const body = (text) => `${text}<img src="${declared.url}/img"><script>
      for (const url of ["${declared.url}/data", "${declared.url}/on", "${undeclared.url}/data"])
        fetch(url, { mode: "no-cors" }).catch(() => {});
    </script>`;
    const connectDomains = [declared.url, `${undeclared.url}; connect-src *`];
    own.offer(showing(body("third"), { csp: { connectDomains } }));
    await window.toMainWindow();
    await window.click("Run");
    await window.toPageWindow();
    await window.sees(new RegExp(`wants to reach the network.*${declared.url}`, "s"));
    await window.lacks("iframe");
    await window.find("button", "Allow these addresses");
    await window.screenshot("page-network");
    await window.click("Show it offline");
    await window.sees(/since the page is offline:\s+http/);
    await window.sees(`Add "${undeclared.url}" to _meta.ui.csp.connectDomains`);
    assert.doesNotMatch(
      await window.text(),
      new RegExp(`"${declared.url}" to _meta.ui.csp.connect`),
    );
    assert.deepEqual(declared.seen, []);

    await window.click("Offline");
    await window.click("Allow these addresses");
    await window.sees("has entries that mcplumb does not apply");
    await window.sees(`Add "${undeclared.url}" to _meta.ui.csp.connectDomains`);
    await eventually(() => declared.seen.length === 2);
    assert.deepEqual(declared.seen.map(({ url }) => url).sort(), ["/data", "/on"]);
    assert.ok(declared.seen.every(({ headers }) => !headers.referer));

    own.offer(showing(body("fourth"), { csp: { connectDomains: [declared.url] } }));
    await window.click("Reload the page");
    await window.toPage("fourth");
    own.offer(showing(body("fifth"), { csp: { connectDomains: [declared.url, undeclared.url] } }));
    await window.toPageWindow();
    await window.click("Reload the page");
    await window.sees("wants to reach the network");
    assert.deepEqual(undeclared.heard, []);
  });
});
