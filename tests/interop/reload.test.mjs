// A server's code changes in the middle of a real client's conversation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { draftServer } from "../support/reload.mjs";
import { CODEX } from "../support/scratch.mjs";
import { clientHome, NODE } from "./clients.mjs";

const CLIENTS = {
  "claude-code": { tool: { name: "mcp__s__run" }, noticesNewTools: true },
  codex: { tool: { namespace: "mcp__s", name: "run" }, noticesNewTools: false },
  cline: { tool: { name: "s__run" }, noticesNewTools: false },
};

for (const [client, { tool, noticesNewTools }] of Object.entries(CLIENTS)) {
  test(`${client}'s second call runs the new code`, async (t) => {
    const box = clientHome(t);
    const server = draftServer(box);
    await box.ok(["add", "s", "--client", client, "--scope", "user", "--", NODE, server.file]);
    const settings = 'required = true\ndefault_tools_approval_mode = "approve"\n';
    box.write(CODEX, box.read(CODEX).replace("[mcp_servers.s]\n", `$&${settings}`));
    await box.ok(`record on ${client}/s --watch src`);
    let calls = 0;
    // The third call gives the client time to list the tools again.
    const call = () => {
      if (calls === 1) server.save("second-code", { tools: ["run", "brand_new"] });
      return ++calls > 3
        ? undefined
        : { ...tool, id: `call_${calls}`, arguments: `{"n":${calls}}` };
    };
    const model = await gateway(box, { call, goesOn: true });
    await box.ok(`profile add p --base-url ${model.url} --model m --key-stdin`, { input: "key" });
    await box.ok(`profile use p --client ${client}`);
    const { all } = await box.prompt(client, tool.name);

    const last = String(model.seen.at(-1).body);
    assert.deepEqual(
      last.match(/\w+-code(?=\\*")/g).filter((it) => it !== "claude-code"),
      ["first-code", "second-code", "second-code"],
      all,
    );
    assert.equal(last.includes("brand_new"), noticesNewTools);
  });
}
