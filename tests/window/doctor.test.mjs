// The Doctor screen goes by the same decision as `doctor --fix`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, CLINE, scratch } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";
import { openWindow } from "../support/window.mjs";

test("a tried fix says so, an offered one says why, and namesakes show their folders", async (t) => {
  const box = scratch(t);
  const [first, second] = ["shop/app", "blog/site"].map(
    (folder) => box.write(`${folder}/.keep`, "") && box.path(folder),
  );
  const working = entry(odd("-", "~/data"));
  box.write(CLAUDE, {
    projects: {
      [first]: { mcpServers: { db: { command: odd().join(" "), env: { PORT: 80 } } } },
      [second]: { mcpServers: { db: working } },
    },
  });
  box.write(CLINE, '// mine\n{"mcpServers": {}}');
  const window = await openWindow(box);
  await window.go("doctor");
  for (const text of ["~/shop/app", "~/blog/site", "It would lose a name, a value or a comment."])
    await window.sees(text);
  await window.click("Examine all servers");
  await window.sees("Tried: the server works with this fix.");
  await window.sees("The server starts as it is.");
  await window.screenshot("doctor-decisions");
  assert.deepEqual(await window.accessibilityViolations(), []);

  const card = '[aria-label="claude-code:local@app/db"]';
  await window.click("Fix…", `${card} button`);
  await window.apply();
  await window.find(`${card} [data-link=sound]`, "Tools");
  const { projects } = box.readJson(CLAUDE);
  assert.deepEqual(projects[first].mcpServers.db, entry(odd(), { env: { PORT: "80" } }));
  assert.deepEqual(projects[second].mcpServers.db, working);
  await window.click("Context cost");
  await window.sees("db (~/blog/site)");
  await window.screenshot("cost-namesakes");
});
