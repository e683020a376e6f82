// Projects that a client remembers are listed without being added.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CODEX, CURSOR, scratch } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";

const marking = (name) => entry(["sh", "-c", `touch ~/ran-${name}; exec "$@"`, "-", ...odd()]);
const hasRun = (box, name) => fs.existsSync(box.path(`ran-${name}`));

/** Claude Code knows each folder, and each has a server `db`. */
function withProjects(t, folders, more = {}) {
  const box = scratch(t);
  for (const folder of folders)
    box.write(`${folder}/.mcp.json`, { mcpServers: { db: marking(folder.replace("/", "-")) } });
  const projects = Object.fromEntries(folders.map((folder) => [box.path(folder), {}]));
  box.write(CLAUDE, { projects, ...more });
  return box;
}

async function projectsListed(box) {
  const { servers } = await box.json("list");
  return servers.map(({ project }) => project?.replace(`${box.home}/`, "") ?? null);
}

test("their servers are listed, and start only once they are accepted", async (t) => {
  const box = withProjects(t, ["shop", "blog"]);
  const { servers } = await box.json("list");
  assert.deepEqual(await projectsListed(box), ["blog", "shop"]);
  assert.ok(servers.every((server) => server.needs_acceptance));

  for (const command of ["doctor --fix", "probe"]) {
    const out = await box.ok(command);
    assert.equal(out.match(/mcplumb accept/g).length, 1, out);
  }
  assert.match((await box.fails("probe claude-code:project@shop/db")).out, /mcplumb accept/);
  assert.deepEqual([hasRun(box, "shop"), hasRun(box, "blog")], [false, false]);

  await box.ok("accept claude-code:project@shop/db");
  await box.ok("doctor");
  assert.deepEqual([hasRun(box, "shop"), hasRun(box, "blog")], [true, false]);
});

test("a short address means what it would without them", async (t) => {
  const box = withProjects(t, ["shop", "other/project"], { mcpServers: { db: marking("user") } });
  await box.ok("probe claude-code/db");
  assert.equal(hasRun(box, "user"), true);

  for (const scope of ["project", "project@project", "local"])
    await box.ok(["add", scope.replace("@", "-"), "--client", `claude-code:${scope}`, "--", "x"]);
  const names = (file) => Object.keys(box.readJson(file).mcpServers);
  assert.deepEqual(names("project/.mcp.json"), ["project", "project-project"]);
  assert.deepEqual(names("other/project/.mcp.json"), ["db"]);
  assert.ok(box.readJson(CLAUDE).projects[box.path("project")].mcpServers.local);
});

test("each address that is listed leads to its own server", async (t) => {
  const box = withProjects(t, ["a/app", "b/app", "shop"], { mcpServers: { db: marking("user") } });
  const { servers } = await box.json("list");
  const commands = [];
  for (const { address } of servers)
    commands.push(
      (await box.json(["accept", address, "--dry-run"])).command.match(/ran-[\w-]+/)[0],
    );
  assert.deepEqual(commands, ["ran-user", "ran-a-app", "ran-b-app", "ran-shop"]);
});

test("a fault in one is shown, but fails no script and is not mended unasked", async (t) => {
  const box = withProjects(t, ["shop"]);
  const broken = `// ours\n${box.read("shop/.mcp.json")}`;
  box.write("shop/.mcp.json", broken);
  assert.match(await box.ok("list"), /cannot read a file with comments/);
  await box.ok("doctor --fix");
  await box.fails("doctor --fix --pick comment");
  assert.equal(box.read("shop/.mcp.json"), broken);
  await box.fails("list", { cwd: box.path("shop") });
});

test("one can be hidden, and brought back", async (t) => {
  const box = withProjects(t, ["shop", "blog"]);
  const { projects } = await box.json(["places", "--hide", box.path("shop")]);
  assert.deepEqual(
    projects.map(({ hidden, known_by }) => [hidden, known_by]),
    [false, true].map((hidden) => [hidden, ["claude-code"]]),
  );
  assert.deepEqual(await projectsListed(box), ["blog"]);
  await box.ok(["places", "--unhide", box.path("shop")]);
  assert.deepEqual(await projectsListed(box), ["blog", "shop"]);
});

test("every installed client's file in it is listed, and no other's", async (t) => {
  const box = scratch(t);
  box.write(CODEX, `[projects."${box.path("shop")}"]\ntrust_level = "trusted"\n`);
  box.write(`shop/${CURSOR}`, { mcpServers: { db: entry(odd()) } });
  assert.deepEqual(await projectsListed(box), []);
  box.write(CURSOR, {});
  assert.deepEqual(await projectsListed(box), ["shop"]);
});

test("the home folder, one that is gone and a second name for one are no projects", async (t) => {
  const box = withProjects(t, ["shop"]);
  fs.symlinkSync(box.path("shop"), box.path("link"));
  const keys = [box.home, "/", "shop", ...["gone", "link", "shop/", CLAUDE].map(box.path)];
  box.write(CLAUDE, { projects: Object.fromEntries(keys.map((key) => [key, {}])) });
  const { projects } = await box.json("places");
  assert.deepEqual(
    projects.map(({ folder }) => folder),
    [box.path("shop")],
  );
});

test("a short address never reaches one, even if nothing else has the name", async (t) => {
  const box = withProjects(t, ["shop"]);
  const before = box.read("shop/.mcp.json");
  for (const address of ["claude-code/db", "claude-code:project/db"]) {
    const { error } = await box.json(["remove", address]);
    assert.match(error.fix, /claude-code:project@shop\/db/);
  }
  assert.equal(box.read("shop/.mcp.json"), before);
  await box.ok("remove claude-code:project@shop/db");
});

test("they add no row for a reader that does not know them, and no warning", async (t) => {
  const box = withProjects(t, ["shop", "blog"], { mcpServers: { db: marking("user") } });
  for (const folder of [".copilot", ".kimi-code"]) fs.mkdirSync(box.path(folder));
  const { servers } = await box.json("list");
  assert.deepEqual(
    servers.map(({ client, overridden_by }) => [client, overridden_by]),
    Array(3).fill(["claude-code", []]),
  );
});

test("a file's fault, and a setting that covers it all, are each printed once", async (t) => {
  const box = scratch(t);
  for (const folder of [".claude", ".copilot", ".kimi-code"]) fs.mkdirSync(box.path(folder));
  box.write("project/.mcp.json", { mcpServers: { a: entry(odd()), b: entry(odd()) } });
  assert.equal((await box.ok("list")).match(/Kimi Code does not start/g).length, 1);
  box.write("project/.mcp.json", '{"mcpServers": {');
  assert.equal((await box.fails("list")).out.match(/\[syntax\]/g).length, 1);
});
