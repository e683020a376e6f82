import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, CODEX, scratch, WINDSURF } from "../support/scratch.mjs";

const URL = "http://127.0.0.1:9/sse";

test("blanks round a command go, and a whole line or an empty argument gets a remark", async (t) => {
  const box = scratch(t);
  const add = (name, ...words) => box.ok(["add", name, "--client", "claude-code", "--", ...words]);
  assert.match(await add("a", " one ", ""), /An argument is empty/);
  assert.equal(box.readJson(CLAUDE).mcpServers.a.command, "one");
  assert.match(await add("b", "npx -y demo"), /Give npx as the command/);
  assert.doesNotMatch(await add("c", "/opt/my tools/one"), /as the command/);
});

test("a value for which the client has no setting is named", async (t) => {
  const box = scratch(t);
  box.write(WINDSURF, { mcpServers: { s: { serverUrl: "http://127.0.0.1:9/mcp" } } });
  assert.match(await box.ok("edit windsurf/s --timeout 5"), /no setting for the timeout/);
  assert.match(await box.ok("edit windsurf/s --transport sse"), /tries both by itself/);
});

test("the bridge goes once the client can reach the server by itself", async (t) => {
  const box = scratch(t);
  await box.ok(["add", "s", "--client", "codex", "--url", URL, "--header", "X-A: 1"]);
  await box.ok("edit codex/s --transport http");
  assert.equal(box.read(CODEX), `[mcp_servers.s]\nurl = "${URL}"\nhttp_headers = { X-A = "1" }\n`);
});

test("a removal that would break a project's entry names that file", async (t) => {
  const box = scratch(t);
  const trust = `[projects."${box.path("project")}"]\ntrust_level = "trusted"\n`;
  box.write(CODEX, `[mcp_servers.s]\ncommand = "one"\n${trust}`);
  const file = box.write(`project/${CODEX}`, '[mcp_servers.s]\nargs = ["1"]\n');
  assert.ok((await box.fails("remove codex:user/s")).err.includes(`break s in ${file}`));
});
