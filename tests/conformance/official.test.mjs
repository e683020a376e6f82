import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { installed, NODE } from "../interop/clients.mjs";
import { agreeableBrowser } from "../support/authorization.mjs";
import { BIN, eventually, MCPLUMB, scratch, TOOLS } from "../support/scratch.mjs";
import { freePort, listening, python } from "../support/servers.mjs";

const SUITE = [NODE, installed("@modelcontextprotocol/conformance/dist/index.js")];

/** Each scenario's checks, by scenario. */
function results(box, folder) {
  const files = fs
    .readdirSync(box.path(folder), { recursive: true })
    .filter((file) => file.endsWith("checks.json"))
    .sort();
  return files.map((file) => [
    file.replace(/-\d{4}-\d\d-\d\dT.*/, ""),
    box.readJson(join(folder, file)).filter(({ status }) => status !== "INFO"),
  ]);
}

for (const [revision, required] of [
  ["2025-11-25", 18],
  ["2026-07-28", 32],
]) {
  test(`all ${required} required client scenarios of ${revision} pass`, async (t) => {
    const box = scratch(t);
    box.env.TMPDIR = box.home;
    agreeableBrowser(box);
    const listed = (await box.exec([...SUITE, "list", "--client", "--requirements", revision])).out;
    const scenarios = [
      ...listed
        .split(/never scored/)[0]
        .split(/Client scenarios/i)[1]
        .matchAll(/^ +- (\S+)/gm),
    ].map(([, name]) => name);
    assert.equal(scenarios.length, required, listed);
    for (const scenario of scenarios) {
      await t.test(scenario, async () => {
        const { status, out, err } = await box.exec([
          ...SUITE,
          "client",
          "--command",
          join(BIN, "examples/conformance_driver"),
          "--scenario",
          scenario,
          "--spec-version",
          revision,
        ]);
        assert.equal(status, 0, out + err);
      });
    }
  });

  test(`the server checks of ${revision} give the same results through the proxy as directly`, async (t) => {
    const box = scratch(t);
    const port = await freePort(box);
    box.start(python("mcp-2", "-m", "mcp_everything_server", "--port", String(port)), {
      env: { PYTHONPATH: join(TOOLS, "mcp-source/examples/servers/everything-server") },
    });
    const direct = `${await listening(port)}/mcp`;
    const proxy = box.start([MCPLUMB, "--json", "proxy", direct]);
    const proxied = (await eventually(() => JSON.parse(proxy.out()))).url;
    async function outcome(name, url) {
      await box.exec([
        ...SUITE,
        "server",
        "--url",
        url,
        "--requirements",
        revision,
        "-o",
        box.path(name),
      ]);
      return results(box, name).flatMap(([scenario, checks]) =>
        checks.map(({ id, status }) => `${scenario} ${id} ${status}`),
      );
    }
    const wanted = await outcome("direct", direct);
    assert.ok(wanted.filter((check) => check.endsWith("SUCCESS")).length > 80);
    assert.deepEqual(await outcome("proxied", proxied), wanted);

    // The same server is also the SDK's own example of this revision, for our client.
    const call = (tool) => box.json(["call", "--url", direct, "--protocol", revision, tool]);
    assert.deepEqual(
      (await call("test_multiple_content_types")).content.map(({ type }) => type),
      ["text", "image", "resource"],
    );
    assert.equal((await box.json(["probe", "--url", direct])).servers[0].protocol, "2026-07-28");
  });
}
