// Saving calls, and running them here or on another machine.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { GREET } from "../support/probe.mjs";
import { saying, twoProjects } from "../support/projects.mjs";
import { DATA, scratch } from "../support/scratch.mjs";
import { answerMcp, greeting, odd, serve } from "../support/servers.mjs";

const TOKEN = "fake-7f3k2m9q1x";

test("saved calls run together, from the store or from a file, with an exit status for CI", async (t) => {
  const box = scratch(t);
  const save = (name, text) =>
    box.run([
      "call",
      ...GREET,
      "--save",
      name,
      "--expect",
      JSON.stringify({ content: [{ text }] }),
      "--",
      ...greeting(),
    ]);
  assert.equal((await save("right", "你好，小明")).status, 0);
  assert.equal((await save("wrong", "hello")).status, 1);
  await box.ok("saved run right");
  const failed = await box.run(
    `saved run --file ${box.write("calls.json", await box.ok("--json saved list"))} --data-dir ${box.path("other")}`,
  );
  assert.equal(failed.status, 1);
  assert.match(failed.out, /✓ right\n✗ wrong\n.*\/content\/0\/text/);
});

test("running a saved call that does not exist fails", async (t) => {
  const box = scratch(t);
  await box.ok(["call", "echo", "--save", "right", "--", ...odd()]);
  await box.fails("saved run typo");
});

const answers = async (box, filter = "") =>
  (await box.frames(`method:tools/call ${filter}`)).flatMap(
    ({ raw }) => JSON.parse(raw).result?.content[0].text ?? [],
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

test("a lost sealing key does not send a file's call to the project at hand", async (t) => {
  const box = scratch(t);
  const { staging, production } = await twoProjects(box);
  await box.ok("call claude-code/db echo --save wipe", staging);
  const file = box.write("calls.json", await box.ok("saved list --json"));
  const secret = JSON.stringify({ api_key: "sk-0123456789abcdef0123456789" });
  await box.ok(["call", "echo", "--args", secret, "--save", "sealed", "--", ...odd()]);
  const before = await answers(box);
  fs.rmSync(box.path(`${DATA}/secrets`), { recursive: true });
  fs.rmSync(staging.cwd, { recursive: true });

  const { error } = await box.json(`saved run --file ${file}`, production);
  assert.deepEqual(await answers(box), before);
  assert.equal(error.code, "keychain");
  assert.match(error.message, /sealed/);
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
  assert.deepEqual(await answers(runner, "client:claude-code"), [runner.home]);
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

test("a file of saved calls replaces the secret, and not the text around it", async (t) => {
  const box = scratch(t);
  const args = `{"token": "ETH", "sql": "select 1 where password = 'fake-pw-1'", "again": "fake-pw-1", "pin_password": 918273}`;
  await box.ok([
    "call",
    "echo",
    "--args",
    args,
    "--save",
    "s",
    "--",
    ...odd(),
    "postgresql://postgres:postgres@db/app",
  ]);
  const { servers, calls } = await box.json("saved list");
  assert.match(
    Object.values(servers)[0].args.at(-1),
    /^postgresql:\/\/postgres:\$\{\w+\}@db\/app$/,
  );
  assert.equal(
    calls[0].arguments.replace(/\$\{\w+\}/g, "…"),
    args.replace(/fake-pw-1|918273/g, "…"),
  );
});

test("a file of saved calls holds variables, and runs once they are set", async (t) => {
  const box = scratch(t);
  const { url, seen } = await serve(box, answerMcp);
  const args = '{"password": "fake-pw\\"1", "n": 9007199254740995, "text": "$HINT"}';
  await box.ok([
    "call",
    "--url",
    url,
    "--header",
    `Authorization: Bearer ${TOKEN}`,
    "t",
    "--args",
    args,
    "--save",
    "s",
  ]);
  const calls = await box.ok("saved list --json");
  assert.doesNotMatch(calls, /fake-/);
  assert.deepEqual(JSON.parse(calls).variables, ["MCP_TOKEN", "PASSWORD"]);
  assert.deepEqual(box.holding(DATA, TOKEN), []);

  const run = `saved run --file ${box.write("calls.json", calls)}`;
  assert.match((await box.fails(run)).err, /MCP_TOKEN, which is not set/);
  seen.length = 0;
  await box.ok(run, { env: { MCP_TOKEN: "fake-ci-token", PASSWORD: 'fake-pw"1' } });
  const call = seen.find(({ body }) => body.includes("tools/call"));
  assert.equal(call.headers.authorization, "Bearer fake-ci-token");
  assert.ok(call.body.includes(args), call.body);
});

test("a saved call whose sealing key is lost is named, and the others still run", async (t) => {
  const box = scratch(t);
  await box.ok(["call", "echo", "--save", "sealed", "--env", `API_KEY=${TOKEN}`, "--", ...odd()]);
  await box.ok(["call", "echo", "--save", "plain", "--", ...odd()]);
  fs.rmSync(box.path(`${DATA}/secrets`), { recursive: true });
  assert.equal(await box.ok("saved list"), "plain\nsealed\n");
  assert.match((await box.fails("saved run")).err, /The saved call sealed/);
  await box.ok("saved run plain");
});
