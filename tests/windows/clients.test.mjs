// The Windows builds of the real clients.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { CLAUDE, CLINE } from "../support/scratch.mjs";
import { entry } from "../support/servers.mjs";
import { installed, MCPLUMB, ONLY_ON_A_SPARE_MACHINE, windowsHome } from "./home.mjs";

const CLAUDE_EXE = installed("@anthropic-ai/claude-code-win32-x64/claude.exe");
const CLINE_EXE = installed("@cline/cli-windows-x64/bin/cline.exe");
const PROMPT = ["--allowedTools=mcp__my_files", "-p", "hi"];

/** With a server named `my files`, whose tool the model calls. */
async function homeOf(t, client, file, args) {
  const box = windowsHome(t);
  Object.assign(box.env, {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    MCP_CONNECTION_NONBLOCKING: "false",
    MCP_TIMEOUT: "200000",
    ENABLE_TOOL_SEARCH: "false",
    CLINE_NO_AUTO_UPDATE: "1",
    CLINE_SESSION_BACKEND_MODE: "local",
  });
  box.write(".cline/data/settings/global-settings.json", {
    telemetryOptOut: true,
    autoUpdateEnabled: false,
  });
  const patience = client === "cline" ? { timeout: 200 } : {};
  box.write(file, { mcpServers: { "my files": entry(["shim", ...args], patience) } });
  const call = ({ body }) => ({
    name: body.match(/"name":"([^"]*files__start[^"]*)"/)?.[1] ?? "none",
    arguments: "{}",
  });
  const { url, seen } = await gateway(box, { call });
  await box.ok(`profile add p --base-url ${url} --model m --key-stdin`, { input: "key-12345" });
  await box.ok(`profile use p --client ${client}`);
  return { box, seen };
}

async function assertWasCalled(box, seen, args) {
  const [, answer] = await box.frames('via:tap server:"my files" tool:start status:ok');
  assert.deepEqual(JSON.parse(JSON.parse(answer.raw).result.content[0].text).args, args);
  assert.ok(seen.at(-1).body.includes("pid"));
  assert.equal(seen.at(-1).headers.authorization, "Bearer key-12345");
}

for (const [client, file, command, written, received = written] of [
  ["claude-code", CLAUDE, [CLAUDE_EXE, ...PROMPT], ["u?a=1&b=2", "中 文"]],
  ["cline", CLINE, [CLINE_EXE, "--act", "say hi"], ['"中 文"'], ["中 文"]],
]) {
  test(
    `${client} calls a recorded server, and uses its profile`,
    ONLY_ON_A_SPARE_MACHINE,
    async (t) => {
      const { box, seen } = await homeOf(t, client, file, written);
      await box.ok("record on --all");
      await box.output(command);
      await assertWasCalled(box, seen, received);
    },
  );
}

test("Claude Code is traced", ONLY_ON_A_SPARE_MACHINE, async (t) => {
  const { box, seen } = await homeOf(t, "claude-code", CLAUDE, ["x"]);
  await box.output([MCPLUMB, "trace", "--", CLAUDE_EXE, ...PROMPT]);
  await assertWasCalled(box, seen, ["x"]);
  assert.deepEqual(
    (await box.json("log --models")).requests.map(({ status }) => status),
    ["ok", "ok"],
  );
});
