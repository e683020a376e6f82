import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLINE, CODEX, scratch } from "../support/scratch.mjs";
import { answerMcp, entry, odd, reply, serve } from "../support/servers.mjs";

const marking = (box, more) =>
  entry(["sh", "-c", 'touch ~/ran; exec "$@"', box.home, ...odd()], more);

async function assertAsksFirst(box, address) {
  for (const args of ["probe", "doctor --fix", `call ${address} echo`]) {
    const { out, err } = await box.run(args);
    assert.match(out + err, /mcplumb accept/, args);
  }
  assert.equal(fs.existsSync(box.path("ran")), false);
  assert.equal((await box.json(`copy ${address} --to cline`)).error.code, "not-accepted");
  assert.equal(fs.existsSync(box.path(CLINE)), false);
  await box.ok(`accept ${address}`);
  await box.ok(`copy ${address} --to cline`);
  await box.ok("probe");
  assert.equal(fs.existsSync(box.path("ran")), true);
}

test("a project's command is not copied into the user's own file before it is accepted", async (t) => {
  const box = scratch(t);
  box.write("project/.mcp.json", { mcpServers: { s: marking(box) } });
  await assertAsksFirst(box, "claude-code/s");
});

test("a command in a file that was added by hand needs accepting", async (t) => {
  const box = scratch(t);
  await box.ok(
    `places --client claude-code --add ${box.write("clone/.mcp.json", { mcpServers: { s: marking(box) } })}`,
  );
  await assertAsksFirst(box, "claude-code/s");
});

test("an entry that VS Code would sandbox needs accepting", async (t) => {
  const box = scratch(t);
  box.write(".config/Code/User/mcp.json", {
    servers: { s: marking(box, { sandboxEnabled: true }) },
  });
  assert.match((await box.run("probe")).out, /sandbox/);
  await assertAsksFirst(box, "vscode/s");
});

test("acceptance follows the user's own edits and copies, and is not gained by them", async (t) => {
  const box = scratch(t);
  box.write("project/.mcp.json", { mcpServers: { theirs: entry(odd()) } });
  box.write(CLINE, { mcpServers: { mine: entry(odd()) } });
  await box.ok("copy cline/mine --to claude-code:project");
  await box.ok("copy claude-code/theirs --to cursor:project");
  for (const name of ["mine", "theirs"]) await box.ok(`edit claude-code/${name} --env A=1`);
  const verdicts = (await box.json("probe")).servers.map(
    ({ client, name, ok }) => `${client}/${name} ${ok}`,
  );
  assert.deepEqual(verdicts.sort(), [
    "claude-code/mine true",
    "claude-code/theirs false",
    "cline/mine true",
    "cursor/theirs false",
  ]);
});

test("a tool that is switched off stays off in a copy", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers: { s: entry(odd()) } });
  await box.ok("disable cline/s --tool die");
  await box.ok("copy cline/s --to codex");
  assert.match(box.read(CODEX), /disabled_tools = \["die"\]/);
  await box.ok("copy codex/s --to cursor");
  const { command, args } = box.readJson(".cursor/mcp.json").mcpServers.s;
  const out = await box.output([command, ...args], {
    input: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n',
  });
  const names = JSON.parse(out).result.tools.map(({ name }) => name);
  assert.deepEqual([names.includes("echo"), names.includes("die")], [true, false]);
});

test("a server that the bridge could not reach is not put behind it, to record or to hide a tool", async (t) => {
  const box = scratch(t);
  const elsewhere = await serve(box, answerMcp);
  const moved = await serve(box, (_, response) =>
    reply(response, 307, "", { location: elsewhere.url }),
  );
  const locked = await serve(box, (_, response) => reply(response, 401, ""));
  const mcpServers = {
    moved: { url: moved.url, headers: { "X-Api-Key": "fake" } },
    locked: { url: locked.url },
  };
  box.write(".cursor/mcp.json", { mcpServers });
  for (const name of Object.keys(mcpServers)) {
    for (const args of [`record on cursor/${name}`, `disable cursor/${name} --tool t`])
      assert.equal((await box.json(args)).error.code, "not-recordable");
  }
  assert.match(
    await box.ok("record on --all"),
    /cursor\/moved was left as it is.*cursor\/locked was left as it is/s,
  );
  assert.deepEqual(box.readJson(".cursor/mcp.json"), { mcpServers });
});

test("an entry that its client starts in a way that the tap cannot is not recorded", async (t) => {
  const box = scratch(t);
  box.write(".cursor/mcp.json", { mcpServers: { s: { command: "npx -y package" } } });
  box.write(".config/Code/User/mcp.json", {
    servers: { s: { command: "x", sandboxEnabled: true } },
  });
  box.write(CODEX, "[mcp_servers.s]\ncommand = 'x'\nenvironment_id = 'remote'\n");
  for (const client of ["cursor", "vscode", "codex"])
    assert.equal((await box.json(`record on ${client}/s`)).error.code, "not-recordable");
});

test("a timeout that is written as text survives recording", async (t) => {
  const box = scratch(t);
  const before = fs.readFileSync(
    box.write(CLINE, { mcpServers: { s: { command: "x", timeout: "60" } } }),
    "utf8",
  );
  await box.ok("record on cline/s");
  assert.equal(box.readJson(CLINE).mcpServers.s.timeout, "60");
  await box.ok("record off cline/s");
  assert.equal(box.read(CLINE), before);
});

test("a list of allowed tools is copied, or the copy is refused", async (t) => {
  const box = scratch(t);
  box.write(CODEX, "[mcp_servers.s]\ncommand = 'x'\nenabled_tools = ['read']\n");
  box.write(".codeium/windsurf/mcp_config.json", {
    mcpServers: { w: { command: "x", disabledTools: ["wipe"] } },
  });
  assert.equal((await box.json("copy codex/s --to claude-code")).error.code, "tools-would-be-on");
  await box.ok("copy codex/s --to gemini");
  await box.ok("copy windsurf/w --to gemini");
  const { s, w } = box.readJson(".gemini/settings.json").mcpServers;
  assert.deepEqual([s.includeTools, w.excludeTools], [["read"], ["wipe"]]);
});
