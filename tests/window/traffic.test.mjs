import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, DATA, eventually, scratch } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";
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

function run(window, name, input) {
  const invoke = (name, input) =>
    globalThis.__TAURI_INTERNALS__.invoke("run", { job: 1, name, input });
  return window.evaluate(invoke, name, JSON.stringify(input));
}

test("Traffic tells namesakes apart, and goes on when the log is deleted", async (t) => {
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
  await window.sees(/db · production.*db · staging/s);
  await window.screenshot("traffic-namesakes");
  await window.click("tools/call echo");
  await window.sees(`claude-code/db · ${folders[1]}`);
  await window.screenshot("traffic-namesake-detail");
  await window.click("Connections");
  await window.sees(/db · production.*db · staging/s);
  await window.click("Tool statistics");
  await window.sees(/echo\s+db · staging\s+claude-code\s+1\s/);
  await window.screenshot("traffic-namesake-stats");
  await window.click("echo");
  await window.sees("tools/call echo");
  await eventually(() =>
    window.evaluate(() => document.querySelectorAll(".exchange[role=option]").length === 1),
  );

  await window.click("tools/call echo");
  await window.type("Filter traffic", "");
  const hasDetail = () => window.evaluate(() => document.querySelector(".detail-bar") !== null);
  await eventually(hasDetail);
  fs.rmSync(box.path(`${DATA}/traffic.sqlite`));
  await box.ok("tap --name newcomer -- true");
  await window.sees("newcomer");
  await eventually(async () => !(await hasDetail()));
});

test("the list is masked, and a copy and a comparison say that a frame was never stored", async (t) => {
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
  await window.sees("refused ••••••");
  await window.screenshot("traffic-masked-list");
  const copied = await run(window, "copy_exchange", { id: large, format: "json" });
  const compared = await run(window, "compare", { first: small, second: large });
  for (const { notes } of [copied, compared])
    assert.match(notes[0].en, new RegExp(`#${large} .* never stored`));
});

test("a comparison and a copy are whole, and the detail says what it leaves out", async (t) => {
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

  await window.click("tools/call long");
  await window.sees("102 between them are not");
  await window.screenshot("traffic-long");
  assert.equal(
    JSON.parse((await run(window, "copy_exchange", { id: long, format: "json" })).text).length,
    302,
  );
  const { text } = await run(window, "copy_exchange", { id: first, format: "json" });
  assert.ok(JSON.parse(text)[1].result.content[0].text.endsWith("AAA"));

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

  await window.type("Filter traffic", `tool:long${KEYS.enter}`);
  await window.click("More");
  await window.sees("Export what the filter matches as HAR…");
  const { omissions } = await run(window, "export_log", {
    filter: "tool:long",
    format: "har",
    path: box.path("a.har"),
  });
  assert.match(omissions[0].en, /“tool:long” applied/);
});
