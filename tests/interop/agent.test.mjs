// The real clients' models use `mcplumb mcp`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { CODEX, CURSOR } from "../support/scratch.mjs";
import { clientHome } from "./clients.mjs";

const DOCTOR = {
  codex: { namespace: "mcp__mcplumb", name: "doctor" },
  "claude-code": { name: "mcp__mcplumb__doctor" },
};

for (const [client, tool] of Object.entries(DOCTOR)) {
  test(`${client}'s model gets the doctor's findings`, async (t) => {
    const box = clientHome(t);
    box.write(CURSOR, { mcpServers: { broken: { command: "no-such-program" } } });
    await box.ok(`mcp --add-to ${client}`);
    // Otherwise its first request may come before the server has started.
    box.write(CODEX, box.read(CODEX).replace("[mcp_servers.mcplumb]\n", "$&required = true\n"));
    const model = await gateway(box, { call: () => ({ ...tool, arguments: "{}" }) });
    await box.ok(`profile add p --base-url ${model.url} --model m --key-stdin`, { input: "key" });
    await box.ok(`profile use p --client ${client}`);
    const { all } = await box.prompt(client, tool.name);
    assert.ok(
      model.seen.some(({ body }) => String(body).includes("command-not-found")),
      all,
    );
  });
}
