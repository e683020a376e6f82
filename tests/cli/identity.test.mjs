import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { saying, twoProjects } from "../support/projects.mjs";
import { CLAUDE, DESKTOP, scratch } from "../support/scratch.mjs";
import { odd } from "../support/servers.mjs";

const answers = async (box) =>
  (await box.frames("method:tools/call")).flatMap(
    ({ raw }) => JSON.parse(raw).result?.content[0].text ?? [],
  );
const listed = async (box, options) =>
  (await box.json("list", options)).servers.map(
    ({ address, enabled }) => `${address} ${enabled ? "on" : "off"}`,
  );

test("a saved call goes to the project that it was saved in, from any folder", async (t) => {
  const box = scratch(t);
  const { staging, production } = await twoProjects(box);
  await box.ok("call claude-code/db echo --save wipe", staging);
  await box.ok("saved run", production);
  await box.ok("saved run");
  const file = box.write("calls.json", await box.ok("saved list --json"));
  await box.ok(`saved run --file ${file}`, production);
  assert.deepEqual(await answers(box), Array(4).fill("on staging"));

  fs.rmSync(staging.cwd, { recursive: true });
  for (const args of ["saved run", `saved run --file ${file}`]) {
    const [{ failure }] = (await box.json(args, production)).calls;
    assert.equal(failure.code, "ambiguous");
    assert.match(failure.message, /staging\/app/);
  }
  assert.equal((await answers(box)).length, 4);
  await box.ok("saved run --target claude-code/db", production);
  assert.equal((await answers(box)).at(-1), "on production");
});

test("a file of saved calls runs in a checkout on another machine", async (t) => {
  const [author, runner] = [scratch(t), scratch(t)];
  for (const box of [author, runner]) {
    box.write("project/.mcp.json", { mcpServers: { db: saying(box.home) } });
    await box.ok("accept claude-code/db");
  }
  await author.ok("call claude-code/db echo --save entry");
  await author.ok(["call", "echo", "--save", "command", "--", ...odd()]);
  const calls = (await author.ok("saved list --json")).replaceAll(author.home, "/no/such/home");
  await runner.ok(`saved run --file ${runner.write("calls.json", calls)}`);
  assert.equal((await answers(runner)).at(-1), runner.home);
});

test("a saved command starts in the folder that it was saved in", async (t) => {
  const box = scratch(t);
  for (const stage of ["staging", "production"])
    box.write(
      `${stage}/run.sh`,
      `RESULT='{"content":[{"type":"text","text":"${stage}"}]}' exec ${odd().join(" ")}`,
    );
  await box.ok("call echo --save wipe -- sh run.sh", { cwd: box.path("staging") });
  await box.ok("saved run", { cwd: box.path("production") });
  assert.deepEqual(await answers(box), ["staging", "staging"]);

  await box.sql("user", "UPDATE saved_calls SET call = json_remove(call, '$.folder')");
  assert.equal(
    (await box.json("saved run", { cwd: box.path("production") })).calls[0].failure.code,
    "ambiguous",
  );
});

test("a call that was saved by name alone runs only where no project's server could be meant", async (t) => {
  const box = scratch(t);
  const { production } = await twoProjects(box);
  box.write(".cursor/mcp.json", { mcpServers: { db: saying("the user's own") } });
  for (const client of ["claude-code", "cursor"]) {
    const operation = { kind: "tool", name: "echo", arguments: "{}" };
    const call = JSON.stringify({
      name: client,
      target: { kind: "entry", id: `${client}/db` },
      operation,
    });
    await box.sql("user", `INSERT INTO saved_calls VALUES ('${client}', '${call}')`);
  }
  const { calls } = await box.json("saved run", production);
  assert.deepEqual(
    calls.map(({ failure }) => failure?.code),
    ["ambiguous", undefined],
  );
  const file = box.write("calls.json", await box.ok("saved list --json"));
  assert.match(
    (await box.fails(`saved run --file ${file}`, production)).out,
    /✗ claude-code.*On db · Cursor:\n✓ cursor/s,
  );
  assert.deepEqual(await answers(box), ["the user's own", "the user's own"]);
});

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

test("a set-aside server stays in sight when the home folder moves, and goes back into the new one", async (t) => {
  const [before, after] = [scratch(t), scratch(t)];
  for (const file of [".cursor/mcp.json", DESKTOP])
    before.write(file, { mcpServers: { s: { command: "x" } } });
  for (const client of ["cursor", "claude-desktop"]) await before.ok(`disable ${client}/s`);
  fs.cpSync(before.home, after.home, { recursive: true });
  assert.deepEqual(await listed(after), ["cursor/s off", "claude-desktop/s off"]);
  for (const client of ["cursor", "claude-desktop"]) await after.ok(`enable ${client}/s`);
  for (const file of [".cursor/mcp.json", DESKTOP]) {
    assert.deepEqual(after.readJson(file).mcpServers, { s: { command: "x" } });
    assert.deepEqual(before.readJson(file).mcpServers, {});
  }
});

test("a server that was set aside from a folder that a variable named goes back there", async (t) => {
  const [box, elsewhere] = [scratch(t), scratch(t)];
  elsewhere.write(CLAUDE, { mcpServers: { db: { command: "x" } } });
  await box.ok("disable claude-code/db", { env: { CLAUDE_CONFIG_DIR: elsewhere.home } });
  await box.ok("enable claude-code/db");
  assert.deepEqual(elsewhere.readJson(CLAUDE).mcpServers, { db: { command: "x" } });
  assert.equal(fs.existsSync(box.path(CLAUDE)), false);
});

test("a project's set-aside server stays in sight from other folders, and after the project moves", async (t) => {
  const box = scratch(t);
  box.write("old/.cursor/mcp.json", {
    mcpServers: { s: { command: "x", env: { API_KEY: "fake-7f3k2m9q" } }, live: { command: "y" } },
  });
  await box.ok("accept cursor/s", { cwd: box.path("old") });
  await box.ok("disable cursor/s", { cwd: box.path("old") });
  assert.deepEqual(await listed(box), ["cursor/s off"]);

  fs.renameSync(box.path("old"), box.path("new"));
  const moved = { cwd: box.path("new") };
  assert.match(await box.ok("list"), /old is gone/);
  assert.equal((await box.json("enable cursor/s")).error.code, "moved");
  assert.equal(fs.existsSync(box.path("old")), false);
  await box.ok("copy cursor/s --to cursor:project", moved);
  await box.ok("remove cursor:project@old/s", moved);
  await box.ok("enable cursor/s", moved);
  assert.deepEqual(await listed(box, moved), ["cursor/live on", "cursor/s on"]);
  assert.equal(box.readJson("new/.cursor/mcp.json").mcpServers.s.env.API_KEY, "fake-7f3k2m9q");
});

test("an entry that the client wrote back can be switched off again, and neither is lost", async (t) => {
  const box = scratch(t);
  for (const command of ["first", "first", "second"]) {
    box.write(DESKTOP, { mcpServers: { s: { command } } });
    const { findings } = await box.json("list");
    assert.equal(findings.length, command === "second" ? 1 : 0);
    await box.ok("disable claude-desktop/s");
  }
  const servers = (await box.json("list")).servers.map(({ name, summary }) => `${name} ${summary}`);
  assert.deepEqual(servers, ["s-earlier first", "s second"]);
});

test("removing a project's entry leaves its namesake switched off", async (t) => {
  const box = scratch(t);
  for (const folder of [".gemini", "project/.gemini"])
    box.write(`${folder}/settings.json`, { mcpServers: { db: { command: "x" } } });
  await box.ok("disable gemini:user/db");
  await box.ok("remove gemini:project/db");
  assert.deepEqual(await listed(box), ["gemini/db off"]);
});
