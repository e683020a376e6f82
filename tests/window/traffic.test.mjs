import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { BIN, CLAUDE, DATA, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { entry, newUser, odd, speakTo } from "../support/servers.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

/** Records a call whose server says exactly `said`. */
async function recordCall(box, name, said) {
  const input = line({
    id: 1,
    method: "tools/call",
    params: { name, _meta: { progressToken: "t" } },
  });
  await box.ok(
    ["tap", "--name", "s", "--", "sh", "-c", 'read -r _; cat "$0"', box.write("said", said)],
    { input },
  );
  return (await box.frames(`tool:${name}`))[0].exchange;
}

test("the Traffic screen", async (t) => {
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

  async function filterBy(filter, rows) {
    await window.go("traffic");
    await window.click("Exchanges", "[role=tab]");
    await window.type("Filter traffic", filter + KEYS.enter);
    const shown = () => window.evaluate(() => document.querySelectorAll("[role=option]").length);
    await eventually(async () => (await shown()) === rows);
  }
  /** Selects the older of the clock's two calls, whose message is 天气, and returns its id. */
  async function selectOlderCall() {
    await filterBy("server:clock tool:echo", 2);
    await window.keys("[role=listbox]", KEYS.end);
    await window.click("Result", "[role=tab]");
    await window.sees("你说的是：天气");
    return window.evaluate(() =>
      Number(document.querySelector("[role=option][aria-selected=true]").id.split("-")[1]),
    );
  }
  t.afterEach(() => window.cancelDialogs());

  await t.test("flags an exchange in which the doctor finds something", async () => {
    await window.go("traffic");
    await window.find("[aria-label='The doctor has a finding']");
  });

  await t.test("filters by a completion and a typed word", async () => {
    await window.type("Filter traffic", "server:c");
    await window.click("server:clock");
    await window.keys("[role=combobox]", `tool:echo${KEYS.enter}`);
    await eventually(async () => !(await window.text()).includes("initialize"));
  });

  await t.test("selects and pins from the keyboard", async () => {
    await filterBy("server:clock tool:echo", 2);
    await window.keys("[role=listbox]", `${KEYS.down}p`);
    await window.sees("你说的是：别的");
    await eventually(async () => (await box.frames("is:pinned")).length === 2);
  });

  await t.test("compares two exchanges", async () => {
    await window.keys("[role=listbox]", KEYS.home);
    await window.sees("你说的是：别的");
    await window.click("More for this exchange");
    await window.click("Choose for comparing");
    await window.click("Dismiss");
    await window.keys("[role=listbox]", KEYS.down);
    await window.sees("你说的是：天气");
    await window.click("More for this exchange");
    await window.click("Compare with");
    await window.sees(/-\s+"message": "别的"\s+\+\s+"message": "天气"/);
    await window.click("Close");
  });

  await t.test("shows HTTP headers", async () => {
    await selectOlderCall();
    await window.click("Headers");
    await window.sees("text/event-stream");
  });

  await t.test("copies an exchange as a curl command that works", async () => {
    const id = await selectOlderCall();
    const { text } = await window.run("traffic.copy", { id, format: "curl" });
    assert.match((await box.exec(["sh", "-c", text])).out, /\\u5929\\u6c14/);
  });

  await t.test("opens a call in the playground, with its arguments", async () => {
    await selectOlderCall();
    await window.click("Open in the playground");
    await eventually(() =>
      window.evaluate(() => document.querySelector("[aria-label=message]").value === "天气"),
    );
  });

  await t.test("counts each tool's calls and errors", async () => {
    await window.go("traffic");
    await window.click("Tool statistics");
    await window.sees(/echo\s+clock\s+cline\s+2\s+0/);
  });

  await t.test("copies an exchange as a mcplumb command that works, and is counted", async () => {
    const id = await selectOlderCall();
    const { text } = await window.run("traffic.copy", { id, format: "call" });
    const { out } = await box.exec(["sh", "-c", `PATH=${BIN}:$PATH; ${text}`]);
    assert.equal(out, "你说的是：天气\n");
    await window.click("Tool statistics");
    await window.sees(/echo\s+clock\s+cline\s+3\s+0/);
    await window.screenshot("stats");
  });

  await t.test("narrows the list to one connection", async () => {
    await window.go("traffic");
    await window.click("Connections");
    await window.click("odd");
    await eventually(async () => /^(?!.*clock).*tools\/call echo/s.test(await window.text()));
  });

  await t.test("shows nothing new while it is paused", async () => {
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
    await window.sees("tools/call big");
  });

  await t.test("pages through a 50 MB message", async () => {
    await window.click("tools/call big");
    await window.click("Result", "[role=tab]");
    await window.click("Next");
    await window.sees("64.0 KiB – 128.0 KiB / 47.7 MiB");
  });
});

test("Traffic, with two servers of one name", async (t) => {
  const box = scratch(t);
  const folders = ["staging", "production"].map((folder) => box.path(folder));
  for (const folder of folders) fs.mkdirSync(folder);
  const projects = Object.fromEntries(
    folders.map((folder) => [folder, { mcpServers: { db: entry(odd()) } }]),
  );
  box.write(CLAUDE, { projects });
  for (const folder of folders) await box.ok(["call", `claude-code:local@${folder}/db`, "echo"]);
  const window = await openWindow(box);
  await window.go("traffic");

  await t.test("tells them apart in the list and the detail", async () => {
    await window.sees(/db · production.*db · staging/s);
    await window.screenshot("traffic-namesakes");
    await window.click("tools/call echo");
    await window.sees(`claude-code/db · ${folders[1]}`);
    await window.screenshot("traffic-namesake-detail");
  });

  await t.test("tells their connections apart", async () => {
    await window.click("Connections");
    await window.sees(/db · production.*db · staging/s);
  });

  await t.test("counts each by itself, and filters down to one", async () => {
    await window.click("Tool statistics");
    await window.sees(/echo\s+db · staging\s+claude-code\s+1\s/);
    await window.screenshot("traffic-namesake-stats");
    await window.click("echo");
    await window.sees("tools/call echo");
    await eventually(() =>
      window.evaluate(() => document.querySelectorAll(".exchange[role=option]").length === 1),
    );
  });

  await t.test("goes on when the log is deleted", async () => {
    await window.click("tools/call echo");
    await window.type("Filter traffic", "");
    const hasDetail = () => window.evaluate(() => document.querySelector(".detail-bar") !== null);
    await eventually(hasDetail);
    fs.rmSync(box.path(`${DATA}/traffic.sqlite`));
    await box.ok("tap --name newcomer -- true");
    await window.sees("newcomer");
    await eventually(async () => !(await hasDetail()));
  });
});

test("a secret in junk, and a frame too large to store", async (t) => {
  const box = scratch(t);
  box.write(CLAUDE, { mcpServers: { s: { command: "cat", env: { API_KEY: "ZZown0123" } } } });
  await box.ok("log --max-size 2");
  const large = await recordCall(
    box,
    "large",
    line({ id: 1, result: { text: "y ".repeat(400_000) } }),
  );
  const small = await recordCall(box, "small", "refused ZZown0123\n");
  const window = await openWindow(box);
  await window.go("traffic");

  await t.test("the list masks the secret", async () => {
    await window.sees("refused ••••••");
    await window.screenshot("traffic-masked-list");
  });

  await t.test("a copy and a comparison say that the frame was never stored", async () => {
    const copied = await window.run("traffic.copy", { id: large, format: "json" });
    const compared = await window.run("traffic.compare", { first: small, second: large });
    for (const { notes } of [copied, compared])
      assert.match(notes[0].en, new RegExp(`#${large} .* never stored`));
  });
});

test("long and large exchanges", async (t) => {
  const box = scratch(t);
  const result = (text) => line({ id: 1, result: { content: [{ type: "text", text }] } });
  const progress = (step) =>
    line({ method: "notifications/progress", params: { progressToken: "t", progress: step } });
  const steps = Array.from({ length: 300 }, (_, step) => progress(step)).join("");
  const long = await recordCall(box, "long", steps + result("done"));
  const first = await recordCall(box, "first", result(`${"y ".repeat(2_200_000)}AAA`));
  await recordCall(box, "second", result(`${"y ".repeat(2_200_000)}BBB`));
  const window = await openWindow(box);
  await window.go("traffic");
  t.afterEach(() => window.cancelDialogs());

  await t.test("the detail says what it leaves out", async () => {
    await window.click("tools/call long");
    await window.sees("102 between them are not");
    await window.screenshot("traffic-long");
  });

  await t.test("a copy is whole", async () => {
    assert.equal(
      JSON.parse((await window.run("traffic.copy", { id: long, format: "json" })).text).length,
      302,
    );
    const { text } = await window.run("traffic.copy", { id: first, format: "json" });
    assert.ok(JSON.parse(text)[1].result.content[0].text.endsWith("AAA"));
  });

  await t.test("a comparison is whole", async () => {
    await window.click("tools/call first");
    await window.click("More for this exchange");
    await window.click("Choose for comparing");
    await window.click("Dismiss");
    await window.click("tools/call second");
    await window.click("More for this exchange");
    await window.click("Compare with");
    await window.sees(/y AAA".*y BBB"/s);
    await window.sees("a count of the bytes that are not shown");
    await window.screenshot("traffic-compare");
    await window.click("Close");
  });

  await t.test("an export says that a filter applied", async () => {
    await window.type("Filter traffic", `tool:long${KEYS.enter}`);
    await window.click("More");
    await window.sees("Export what the filter matches as HAR…");
    const { omissions } = await window.run("traffic.export", {
      filter: "tool:long",
      format: "har",
      path: box.path("a.har"),
    });
    assert.match(omissions[0].en, /“tool:long” applied/);
  });
});
