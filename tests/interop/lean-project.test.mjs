// A server that is switched off for one project is off there in the real client, and on elsewhere.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { leanVariables } from "../differential/clients/layered/config.mjs";
import { gateway } from "../support/gateway.mjs";
import { CLAUDE, CODEX } from "../support/scratch.mjs";
import { odd } from "../support/servers.mjs";
import { clientHome } from "./clients.mjs";

const NAMES = ["alpha", "beta"];
const connected = (text) =>
  NAMES.filter((name) => new RegExp(`\\b${name}\\b.*(?<!Dis)[Cc]onnected`).test(text));

/** Each client's program, and the names that are on by its listing. */
const CLIENTS = {
  "claude-code": [["claude", "mcp", "list"], connected],
  gemini: [["gemini", "mcp", "list"], connected],
  // Its listing connects to a server that is off too, so the model's request has to tell.
  qwen: [
    ["qwen", "--auth-type", "openai", "-p", "hi"],
    (_, __, asked) => NAMES.filter((name) => asked.includes(`mcp__${name}__`)),
  ],
  opencode: [["opencode", "mcp", "list"], connected],
  kilo: [["kilo", "mcp", "list"], connected],
  codex: [
    ["codex", "mcp", "list", "--json"],
    (_, out) => JSON.parse(out).flatMap(({ name, enabled }) => (enabled ? name : [])),
  ],
  copilot: [
    ["copilot", "mcp", "list", "--json"],
    (_, out) => NAMES.filter((name) => JSON.parse(out).mcpServers[name]?.enabled),
  ],
};

for (const [client, [words, namesIn]] of Object.entries(CLIENTS)) {
  test(client, async (t) => {
    const box = clientHome(t, { KILO_TELEMETRY_LEVEL: "off" });
    Object.assign(box.env, leanVariables("OPENCODE", box), leanVariables("KILO", box));
    box.install();
    const [project, other] = [box.path("project"), box.path("other")];
    for (const folder of [project, other]) await box.output(["git", "init", "--quiet", folder]);
    fs.appendFileSync(box.path(CODEX), `[projects."${project}"]\ntrust_level = "trusted"\n`);
    box.write(".copilot/config.json", { trustedFolders: [project] });
    box.write(".gemini/trustedFolders.json", { [box.home]: "TRUST_FOLDER" });
    const trusted = { hasTrustDialogAccepted: true };
    box.write(CLAUDE, { projects: { [project]: trusted, [other]: trusted } });
    box.write(".qwen/settings.json", {
      privacy: { usageStatisticsEnabled: false },
      memory: { enableManagedAutoMemory: false },
    });
    const model = await gateway(box);
    const variables = { OPENAI_API_KEY: "fake", OPENAI_BASE_URL: `${model.url}/v1` };
    if (client === "qwen") Object.assign(box.env, variables, { OPENAI_MODEL: "model-a" });
    for (const name of NAMES) await box.ok(["add", name, "--client", client, "--", ...odd()]);

    async function assertOn(cwd, expected) {
      const { out, err } = await box.exec(words, { cwd, timeout: 200_000, killSignal: "SIGKILL" });
      const asked = model.seen
        .splice(0)
        .map(({ body }) => body)
        .join("");
      assert.deepEqual(namesIn(out + err, out, asked), expected, out + err);
      const { servers } = await box.json(["list", "--client", client, "--project", cwd]);
      const on = servers.filter(({ enabled }) => enabled).map(({ name }) => name);
      assert.deepEqual(on.sort(), expected);
    }
    await box.ok(["disable", `${client}/alpha`, "--project", project], { cwd: other });
    await assertOn(project, ["beta"]);
    await assertOn(other, NAMES);
    await box.ok(["enable", `${client}/alpha`, "--project", project], { cwd: other });
    await assertOn(project, NAMES);
    if (!["codex", "opencode", "kilo"].includes(client)) return;
    await box.ok(["disable", `${client}/alpha`], { cwd: other });
    await box.ok(["enable", `${client}/alpha`, "--project", project], { cwd: other });
    await assertOn(project, NAMES);
    await assertOn(other, ["beta"]);
  });
}
