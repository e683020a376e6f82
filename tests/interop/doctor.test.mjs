// The real clients are the judges of what works: the doctor must leave alone what they connect to.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, GEMINI } from "../support/scratch.mjs";
import { entry, NODE, ODD, odd, ref } from "../support/servers.mjs";
import { clientHome } from "./clients.mjs";

test("entries that Claude Code and Gemini CLI connect to get no error and no automatic fix", async (t) => {
  const box = clientHome(t);
  const inBoth = {
    fallback: entry([NODE, ref(`NOT_SET:-${ODD}`)]),
    own: entry([NODE, ref("OWN_SCRIPT")]),
    tilde: entry(odd("-", "~/data")),
  };
  box.write(".claude/settings.json", { env: { OWN_SCRIPT: ODD } });
  box.write(".gemini/.env", `OWN_SCRIPT=${ODD}\n`);
  const inGemini = {
    ...inBoth,
    typed: entry(odd(), { type: "local" }),
    quoted: entry(odd(), { timeout: "60000" }),
    number: entry(odd("-", 5)),
    flag: entry(odd("-", true)),
    nested: entry(odd("-", ["a", "b"], null)),
    listed: entry(odd(), { env: ["A=b"] }),
    unset: entry(odd(), { env: { A: null } }),
    excluding: entry(odd(), { excludeTools: "echo" }),
  };
  for (const [client, file, mcpServers] of [
    ["claude", CLAUDE, inBoth],
    ["gemini", GEMINI, inGemini],
  ]) {
    box.write(file, { ...box.readJson(file), mcpServers });
    const { all } = await box.client(client, "mcp", "list");
    for (const name of Object.keys(mcpServers))
      assert.match(all, new RegExp(`${name}:.*- (. )?Connected`));
  }
  const before = [CLAUDE, GEMINI].map(box.read);
  await box.ok("doctor --fix");
  assert.deepEqual([CLAUDE, GEMINI].map(box.read), before);
});
