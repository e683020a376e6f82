import assert from "node:assert/strict";
import { test } from "node:test";
import { agreeableBrowser, protectedServer } from "../support/authorization.mjs";
import { gateway } from "../support/gateway.mjs";
import { CLAUDE, eventually, scratch } from "../support/scratch.mjs";
import { entry, forms, greeting, odd, official, serve } from "../support/servers.mjs";
import { openWindow } from "../support/window.mjs";

async function connected(box, servers) {
  box.write(CLAUDE, { mcpServers: servers });
  const window = await openWindow(box);
  await window.go("playground");
  await window.click(`claude-code/${Object.keys(servers)[0]}`);
  return window;
}

const pick = (window, name) => window.click(null, `[data-kind][title="${name}"]`);
/** Without the call's own words, which are there before its result is. */
const result = (window) =>
  window.evaluate(() => {
    const pane = [...document.querySelectorAll("[aria-label=Result]")].find(
      (it) => it.offsetParent,
    );
    return pane.innerText.replace(pane.querySelector(".result-of")?.innerText ?? "", "");
  });
const shows = (window, wanted) =>
  eventually(async () => wanted.test(await result(window)), String(wanted)).catch(async (error) =>
    assert.fail(`${error.message}\n${await window.text()}`),
  );

test("server-everything", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { everything: entry(official("everything", "stdio")) } });
  const window = await openWindow(box);
  await window.go("playground");
  await window.find("button", "claude-code/everything");
  await window.click("Connect");
  await window.choose("Speak as", "Full protocol");
  await window.screenshot("connect");
  await window.click("Connect");
  await window.type("Roots, one on each line", "/tmp/根");
  await window.click("Send");

  const answers = {
    async "trigger-elicitation-request"() {
      await window.sees("everything asks you");
      await window.type("name", "小明");
      await window.screenshot("elicitation");
      await window.click("Send");
    },
    async "trigger-sampling-request"() {
      await window.type("Reply as the model", "sampled by hand");
      await window.click("Send");
    },
    "trigger-url-elicitation": () => window.click("Decline"),
    "trigger-long-running-operation": () => window.find("progress"),
  };
  const calls = {
    echo: [{ message: "你好" }, /Echo: 你好/],
    "get-annotated-message": [{ messageType: "success" }, /completed successfully/],
    "get-env": [{}, /"HOME"/],
    "get-resource-links": [{}, /demo:\/\/resource/],
    "get-resource-reference": [{}, /demo:\/\/resource/],
    "get-structured-content": [{ location: "Chicago" }, /Structured content/],
    "get-sum": [{ a: -1.5, b: 2 }, /0\.5/],
    "get-tiny-image": [{}, /MCP logo/],
    "gzip-file-as-resource": [{ data: "data:text/plain,hello" }, /README\.md\.gz/],
    "toggle-simulated-logging": [{}, /Started/],
    "toggle-subscriber-updates": [{}, /Started/],
    "trigger-long-running-operation": [{ duration: 2, steps: 4 }, /completed/],
    "get-roots-list": [{}, /file:\/\/\/tmp\/%E6%A0%B9/],
    "trigger-elicitation-request": [{}, /小明/],
    "trigger-url-elicitation": [{ url: "http://127.0.0.1:1/" }, /declined/],
    "trigger-sampling-request": [{ prompt: "hi" }, /sampled by hand/],
    "simulate-research-query": [{ topic: "pipes" }, /Research Report: pipes/],
    "simple-prompt": [{}, /simple prompt/],
    "args-prompt": [{ city: "杭州" }, /杭州/],
    "completable-prompt": [{ department: "Sales", name: "Eve" }, /Eve/],
    "resource-prompt": [{ resourceType: "Text", resourceId: "1" }, /plaintext resource/],
    "demo://resource/dynamic/text/{resourceId}": [{ resourceId: "7" }, /Resource 7/],
    "demo://resource/dynamic/blob/{resourceId}": [{ resourceId: "8" }, /blob\/8/],
  };

  await t.test("every tool, resource and prompt that needs no network works", async () => {
    await window.find("[data-kind]", "get-roots-list");
    const listed = await window.evaluate(() =>
      [...document.querySelectorAll("[data-kind]:not([data-kind=raw])")].map((item) => [
        item.dataset.kind,
        item.title,
      ]),
    );
    assert.deepEqual(
      listed
        .filter(([kind]) => kind !== "resource")
        .map(([, name]) => name)
        .sort(),
      Object.keys(calls).sort(),
    );
    for (const [, name] of listed) {
      const [args, wanted] = calls[name] ?? [{}, new RegExp(name)];
      await pick(window, name);
      if (Object.keys(args).length > 0) {
        await window.click("JSON", "form [role=tab]");
        await window.type("JSON", JSON.stringify(args));
      }
      await window.click("Run");
      await answers[name]?.();
      await shows(window, wanted);
      assert.match(await result(window), /\bOK\b/, name);
      if (name === "get-tiny-image")
        await eventually(() =>
          window.evaluate(() => document.querySelector("img.media").naturalWidth > 0),
        );
    }
    await window.screenshot("everything");
  });

  await t.test("a prompt's argument is completed", async () => {
    await pick(window, "completable-prompt");
    await window.type("department", "Eng");
    await eventually(() =>
      window.evaluate(() => document.querySelector("datalist option")?.value === "Engineering"),
    );
  });

  await t.test("a subscription brings updates", async () => {
    await window.click(null, "[data-kind=resource]");
    await window.click("Subscribe");
    await window.click("Log");
    await window.sees("notifications/resources/updated");
  });
});

test("a call from the form", async (t) => {
  const box = scratch(t);
  let window = await connected(box, { forms: entry(forms()) });

  await t.test("sends exactly what was entered", async () => {
    await window.type("id", "9007199254740995");
    await window.type("offset", "-1.50");
    await window.click("null", "[data-field=note] button");
    await window.click("Set tree");
    await window.type("label", "根");
    await window.click("Set children");
    await window.click("Add an item");
    await window.choose("Type of pet", "Dog");
    await window.click("Set limits");
    await window.click("Add a key");
    await window.type("key1", "3");
    await window.screenshot("form");
    await window.click("Run");
    await shows(window, /got 9007199254740995/);
    const sent = async () =>
      (await box.frames("tool:everything"))
        .filter(({ kind }) => kind === "request")
        .map(({ raw }) => raw.replace(/\s/g, ""));
    const wanted =
      '{"title":"","id":9007199254740995,"offset":-1.50,"note":null,"tree":{"label":"根","children":[{"label":""}]},"pet":{"kind":"dog","tricks":[]},"limits":{"key1":3}}';
    assert.ok((await sent())[0].includes(wanted), (await sent())[0]);
    await window.click("Save this call");
    await window.click("Save");
  });

  await t.test(
    "is warned of bad input, and sends it once the user agrees to run a destructive tool again",
    async () => {
      await window.type("id", "abc");
      await window.sees("You can send it all the same.");
      await window.click("Run");
      await window.click("Run again");
      await shows(window, /Tool error/);
    },
  );

  await t.test("leads to its frames", async () => {
    await window.click("Show its frames");
    await window.sees(/tools\/call everything.*"abc"/s);
  });

  await t.test("runs as a saved call after a restart", async () => {
    await window.close();

    window = await openWindow(box);
    await window.go("playground");
    await window.click("Saved calls");
    await window.click("Run them all");
    await window.click("Run them too");
    await window.sees("Passed");
    await window.click("Close");
  });

  await t.test("is found again in the history", async () => {
    await window.click("claude-code/forms");
    await window.click("History", "[role=tab]");
    await window.click("Tool error");
    await eventually(() =>
      window.evaluate(() => document.querySelector("[aria-label=id]").value === "abc"),
    );
  });
});

test("nothing from a server runs script or loads a URL, and a malformed result names its path", async (t) => {
  const box = scratch(t);
  const { url, seen } = await serve(box, (_, response) => response.end());
  const hostile = `<img src="${url}/a" onerror="window.ran=1"><script>window.ran=1</script>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran=1" width="9" height="9"><image href="${url}/b"/></svg>`;
  const content = [
    { type: "text", text: `# Title\n${hostile}\n\n![i](${url}/c) [go](javascript:window.ran=1)` },
    { type: "image", mimeType: "image/svg+xml", data: btoa(svg) },
    { type: "resource", resource: { uri: `${url}/d`, mimeType: "text/html", text: hostile } },
    { type: "audio", mimeType: "audio/wav", data: "UklGRg==" },
    { type: "text", text: 5 },
  ];
  const tools = [
    {
      name: hostile,
      description: hostile,
      icons: [{ src: `${url}/e` }],
      inputSchema: { type: "object", properties: { a: { $ref: `${url}/f` } } },
    },
  ];
  const window = await connected(box, {
    s: entry(odd(), { env: { RESULT: JSON.stringify({ content }), TOOLS: JSON.stringify(tools) } }),
  });
  await window.click("Run");
  await window.sees("malformed at /content/4/text");
  await window.click("Show as Markdown");
  await window.find(".markdown h1", "Title");
  await window.click("go", ".markdown button");
  await window.find("audio");
  await window.screenshot("hostile");
  // Were markup ever to get through, the content security policy would stop it as well.
  await window.evaluate((markup) => document.body.insertAdjacentHTML("beforeend", markup), hostile);
  assert.equal(
    await window.evaluate(
      (address) =>
        fetch(address).then(
          () => "loaded",
          () => "blocked",
        ),
      url,
    ),
    "blocked",
  );
  assert.deepEqual([await window.evaluate(() => globalThis.ran), seen.length], [null, 0]);
});

test("with two servers connected", async (t) => {
  const box = scratch(t);
  const tools = (description) =>
    box.write(
      "tools.json",
      ["hang", "die", "deep"].map((name) => ({
        name,
        description: name === "die" ? description : "",
        inputSchema: { type: "object", properties: { why: { type: "string" } } },
      })),
    );
  const window = await connected(box, {
    odd: entry(odd(), { env: { TOOLS: tools("before") } }),
    greeting: entry(greeting()),
  });

  await t.test("one that hangs leaves the other working", async () => {
    await window.click("Run");
    await window.click("Connect");
    await window.choose("Server", "claude-code/greeting");
    await window.click("Connect");
    await window.choose("language", "en");
    await window.click("Run");
    await shows(window, /Hello,/);
  });

  await t.test("a hanging call is cancelled", async () => {
    await window.click("odd", ".sessions button");
    await window.click("Cancel");
    await eventually(async () => (await box.frames("tool:hang status:cancelled")).length === 2);
  });

  await t.test("a deeply nested result is shown", async () => {
    await pick(window, "deep");
    await window.click("Run");
    await shows(window, /\[\[\[/);
  });

  await t.test("a raw message is sent", async () => {
    await window.click("Raw message");
    await window.click("Run");
    await shows(window, /tools: \[3\]/);
  });

  await t.test("one that dies shows its exit status", async () => {
    await pick(window, "die");
    await window.type("why", "kept");
    await window.click("Run");
    await window.sees("exit status 7");
  });

  await t.test("a restart keeps the arguments, and shows what changed", async () => {
    tools("after");
    await window.click("Restart");
    await window.click("1 tool has changed");
    await window.sees(/-.*"before".*\+.*"after"/s);
    assert.equal(
      await window.evaluate(() => document.querySelector("[aria-label=why]").value),
      "kept",
    );
  });
});

test("a model picks a tool in each of the three APIs, and nothing runs until the user allows it", async (t) => {
  const box = scratch(t);
  const { url, seen } = await gateway(box, {
    call: () => ({ name: "get_greeting", arguments: '{"language":"zh","name":"小明"}' }),
  });
  await box.ok(`profile add p --base-url ${url} --model m`);
  const window = await connected(box, { greeting: entry(greeting()) });
  await window.click("Ask a model");
  await window.type("Your request", "Greet 小明");
  for (const [index, api] of [
    "Anthropic Messages",
    "OpenAI Chat Completions",
    "OpenAI Responses",
  ].entries()) {
    await window.choose("API", api);
    await window.click("Ask");
    await window.find("button", "Allow");
    assert.equal((await box.frames("tool:get_greeting")).length, index * 2);
    await window.click("Allow");
    await window.sees(/The model gets\s+你好，小明\s+The model says\s+OK/);
    assert.ok(
      seen.at(-1).body.includes("你好，小明") && seen.at(-2).body.includes("Greets someone"),
    );
  }
  await window.screenshot("ask");
  const isLastStepInView = () => {
    const last = [...document.querySelectorAll("dialog[open] [data-step]")].at(-1);
    const { left, bottom } = last.getBoundingClientRect();
    return last.contains(document.elementFromPoint(left + 8, bottom - 8));
  };
  await eventually(() => window.evaluate(isLastStepInView), "the last step in view");
  await window.click("Ask");
  await window.click("Refuse");
  await window.sees("The model says");
  assert.equal((await box.frames("tool:get_greeting")).length, 6);
});

test("a server that wants OAuth is signed in to, and out of, from the window", async (t) => {
  const box = scratch(t);
  agreeableBrowser(box);
  const window = await connected(box, {
    s: { type: "http", url: (await protectedServer(box)).url },
  });
  await window.click("Sign in…");
  await window.click("Open the browser");
  await window.click("Run");
  await shows(window, /hello/);
  await window.click("Sign out");
  await window.sees("The server wants you to sign in.");
});

test("a session speaks as its client, until the full protocol is chosen", async (t) => {
  const box = scratch(t);
  const sampler = box.write(
    "sampler.mjs",
    `import { createInterface } from "node:readline";
     const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
     const results = {
       initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
       "tools/list": { tools: [{ name: "ask", inputSchema: { type: "object", properties: {} } }] },
     };
     let call;
     for await (const line of createInterface({ input: process.stdin })) {
       const { id, method, result, error } = JSON.parse(line);
       if (id === "question") {
         send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(result ?? error) }] } });
       } else if (method === "tools/call") {
         call = id;
         send({ id: "question", method: "sampling/createMessage", params: { messages: [], maxTokens: 9 } });
       } else if (results[method]) send({ id, result: results[method] });
       else if (id !== undefined) send({ id, error: { code: -32601, message: "no" } });
     }`,
  );
  const window = await connected(box, { s: entry([process.execPath, sampler]) });
  await window.click("Run");
  await shows(window, /-32601/);
  await window.find(".refusals", "sampling");
  await window.screenshot("playground-as-client");
  assert.deepEqual(await window.accessibilityViolations(), []);

  await window.click("Use the full protocol");
  await window.find(".session-bar .muted", "sampling");
  await window.lacks(".refusals");
  await window.click("Run");
  await window.type("Reply as the model", "sampled by hand");
  await window.click("Send");
  await shows(window, /sampled by hand/);

  await window.choose("Speak as", "As Claude Code");
  await eventually(async () => {
    const [{ speaksAs }] = await window.run("playground.sessions", {});
    return speaksAs === "Claude Code";
  });
});
