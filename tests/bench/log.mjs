import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BIN, DATA, MCPLUMB } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";
import { desktop, openWindow } from "../support/window.mjs";
import {
  descendants,
  median,
  memory,
  percentile,
  processorSeconds,
  repeat,
  report,
  timed,
} from "./measure.mjs";

const ANSWERING = ["sed", "-e", 's/"method":"tools.call","params"/"result"/'];
const call = (id, word = "") =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"tool-${id % 7}","content":[],"arguments":{"text":"${word} ${id} ${"some text, 一些文字 ".repeat(15)}"}}}\n`;

/** Through the real tap, in portions that its queue can hold. */
async function fill(box, from, to) {
  for (let start = from; start < to; start += 50_000) {
    const tap = box.start([MCPLUMB, "tap", "--name", "filler", "--", ...ANSWERING], {
      stdio: ["pipe", "ignore", "inherit"],
    });
    tap.stdin.end(
      Array.from({ length: 25_000 }, (_, index) =>
        call(start + index, start + index === 10 ? "天气" : ""),
      ).join(""),
    );
    await tap.done;
  }
}

/** As the window's own code asks, so the trip to it is counted. */
function page(window, filter, before = null) {
  return window.evaluate(async (input) => {
    const started = performance.now();
    const rows = await globalThis.__TAURI_INTERNALS__.invoke("run", {
      job: 1,
      name: "traffic.page",
      input,
    });
    return { rows: rows.length, milliseconds: performance.now() - started };
  }, JSON.stringify({ filter, before }));
}

async function settled(box, program) {
  const app = box.start([program]);
  await sleep(8000);
  const pids = [app.pid, ...descendants(app.pid)];
  const before = processorSeconds(pids);
  await sleep(15_000);
  const measured = {
    megabytes: memory(pids),
    percent: ((processorSeconds(pids) - before) / 15) * 100,
  };
  process.kill(-app.pid, "SIGKILL");
  await app.done;
  return measured;
}

export async function log(box) {
  await desktop(box);
  box.write(".claude.json", { mcpServers: { s: entry(odd()) } });
  const pages = [];
  for (const [from, to] of [
    [0, 100_000],
    [100_000, 1_000_000],
  ]) {
    const filling = await timed(() => fill(box, from, to));
    const stored = Number(
      (
        await box.exec([
          "sqlite3",
          box.path(`${DATA}/traffic.sqlite`),
          "SELECT count(*) FROM frames",
        ])
      ).out,
    );
    assert.ok(stored >= to);
    report(`${to} frames: stored per second`, (to - from) / (filling / 1000), "");
    const window = await openWindow(box);
    await sleep(2000);
    const measure = async (times, filter, before, rows) =>
      median(
        (await repeat(times, () => page(window, filter, before))).map(
          (result) => assert.equal(result.rows, rows) ?? result.milliseconds,
        ),
      );
    pages.push(await measure(31, "", null, 200));
    report("  the newest page", pages.at(-1), "ms", 10);
    report("  the oldest page", await measure(31, "", 300, 200), "ms", 10);
    report("  a rare two-character word", await measure(5, "天气", null, 1), "ms", 100);
    report("  a word that is nowhere", await measure(5, "tiger", null, 0), "ms", 100);
    const share =
      "SELECT 100.0 * sum(length(bits)) / (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) FROM search_blocks";
    report(
      "  the search filters' share of the file",
      Number(await box.sql("traffic", share)),
      "%",
      20,
    );
    await window.close();
  }
  report("a page at a million ÷ at 100,000", pages[1] / pages[0], "×");

  const launches = await repeat(5, async () => {
    const window = await openWindow(box);
    await window.find("[data-server]");
    const usable = Date.now() - window.launchedAt;
    await window.close();
    return usable;
  });
  report("launch to the servers on screen, under WebDriver", median(launches), "ms", 1000);
  const [empty, ours] = [
    await settled(box, join(BIN, "examples/empty_window")),
    await settled(box, join(BIN, "mcplumb-app")),
  ];
  report("an empty Tauri window", empty.megabytes, "MB");
  report("mcplumb beyond it", ours.megabytes - empty.megabytes, "MB", 100);
  report("idle", ours.percent, "% of a core", 1);
}

export async function liveWindow(box) {
  const window = await openWindow(box);
  await window.go("traffic");
  const tap = box.start(
    [MCPLUMB, "tap", "--name", "live", "--", "sed", "-u", ...ANSWERING.slice(1)],
    {
      stdio: ["pipe", "ignore", "inherit"],
    },
  );
  await window.find("[role=option]");
  const delays = await repeat(40, async (index) => {
    await window.evaluate((name) => {
      globalThis.shown = new Promise((resolve) => {
        const watcher = new MutationObserver(
          () =>
            document.body.textContent.includes(name) &&
            requestAnimationFrame(() => resolve(watcher.disconnect() ?? Date.now())),
        );
        watcher.observe(document.body, { subtree: true, childList: true });
      });
    }, `marker-${index}`);
    await sleep(200 + index * 3);
    const sent = Date.now();
    tap.stdin.write(`{"jsonrpc":"2.0","method":"marker-${index}"}\n`);
    return (await window.evaluate(() => globalThis.shown)) - sent;
  });
  report(
    `a frame to the screen, median (p95 ${percentile(delays, 0.95)})`,
    median(delays),
    "ms",
    150,
  );

  const flood = box.start(
    [MCPLUMB, "tap", "--name", "flood", "--", "stdbuf", "-oL", ...ANSWERING],
    {
      stdio: ["pipe", "ignore", "inherit"],
    },
  );
  const started = Date.now();
  let sent = 0;
  const pump = setInterval(() => {
    while (sent < (Date.now() - started) * 2.5) flood.stdin.write(call(sent++));
  }, 10);
  const scrollRate = () =>
    window.evaluate(async () => {
      const list = document.querySelector(".exchanges [role=listbox]");
      let frames = 0;
      for (const end = performance.now() + 4000; performance.now() < end; frames++)
        await new Promise((resolve) => requestAnimationFrame(() => resolve(list.scrollBy(0, 48))));
      if (list.scrollTop === 0) throw new Error("the list did not scroll");
      return frames / 4;
    });
  const held = async (seconds) =>
    median(
      await repeat(seconds, () => sleep(1000).then(() => memory(descendants(window.driver.pid)))),
    );
  await sleep(20_000);
  const [early, , late] = [await held(15), await sleep(45_000), await held(15)];
  report("following 5,000 frames a second: memory after 30 s", early, "MB");
  report("  after 90 s ÷ after 30 s", late / early, "×", 1.1);
  const busy = await scrollRate();
  clearInterval(pump);
  flood.stdin.end();
  await once(flood, "close");
  report("  scrolling meanwhile", busy, "frames/s");
  report("  ÷ scrolling with no traffic", busy / (await scrollRate()), "×");
}
