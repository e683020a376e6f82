// A server has one identity, and a name alone is not it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { saying, twoProjects } from "../support/projects.mjs";
import { CLAUDE, scratch } from "../support/scratch.mjs";

test("a short address that two entries share is refused, and a full one means one of them", async (t) => {
  const box = scratch(t);
  const projects = ["/srv/a/app", "/srv/b/app"].map((folder) => [
    folder,
    { mcpServers: { "x/%2F": saying(folder) } },
  ]);
  box.write(CLAUDE, { projects: Object.fromEntries(projects) });
  const [first, second] = (await box.json("list")).servers;
  assert.deepEqual([first.project, second.project], ["/srv/a/app", "/srv/b/app"]);
  assert.equal((await box.json("remove claude-code:local@app/x/%2F")).error.code, "ambiguous");
  await box.ok(["remove", first.address]);
  await box.fails(["remove", first.address]);
  assert.deepEqual(
    (await box.json("list")).servers.map(({ id }) => id),
    [second.id],
  );
});

test("a full address means the same entry in any folder, also through a link", async (t) => {
  const box = scratch(t);
  const { staging, production } = await twoProjects(box);
  const { id } = (await box.json("list", staging)).servers.find(({ name }) => name === "db");
  assert.match(await box.ok(["call", id, "echo"], production), /on staging/);
  fs.symlinkSync(staging.cwd, box.path("link"));
  assert.match(await box.ok(`call claude-code:project@${box.path("link")}/db echo`), /on staging/);
});

test("the tap logs the identity of the entry that started it", async (t) => {
  const box = scratch(t);
  const project = box.path("project");
  box.write(CLAUDE, { projects: { [project]: { mcpServers: { db: saying("hi") } } } });
  await box.ok("record on claude-code/db");
  const { command, args } = box.readJson(CLAUDE).projects[project].mcpServers.db;
  await box.output([command, ...args], { cwd: "/" });
  await box.ok("probe");
  assert.deepEqual([...new Set((await box.frames()).map(({ via }) => via))], ["tap", "probe"]);
  const identities = (await box.frames()).map(({ identity }) => JSON.stringify(identity));
  const wanted = {
    kind: "entry",
    client: "claude-code",
    file: box.path(CLAUDE),
    project,
    name: "db",
  };
  assert.deepEqual([...new Set(identities)], [JSON.stringify(wanted)]);
});

const listed = async (box, options) =>
  (await box.json("list", options)).servers.map(
    ({ address, enabled }) => `${address} ${enabled ? "on" : "off"}`,
  );

test("removing a project's entry leaves its namesake switched off", async (t) => {
  const box = scratch(t);
  for (const folder of [".gemini", "project/.gemini"])
    box.write(`${folder}/settings.json`, { mcpServers: { db: { command: "x" } } });
  await box.ok("disable gemini:user/db");
  await box.ok("remove gemini:project/db");
  assert.deepEqual(await listed(box), ["gemini/db off"]);
});
