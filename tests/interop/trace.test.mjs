// `mcplumb trace` around the real clients.
import assert from "node:assert/strict";
import { test } from "node:test";
import { leanVariables } from "../differential/clients/layered/config.mjs";
import { events, gateway } from "../support/gateway.mjs";
import { CLAUDE, CODEX, DATA, eventually, MCPLUMB, SETTINGS } from "../support/scratch.mjs";
import { greeting, php, reply, serve } from "../support/servers.mjs";
import { clientHome } from "./clients.mjs";

const KEY = "key-0123456789abcdef";
const LIMIT = { timeout: 400_000, killSignal: "SIGKILL" };
const CLIENTS = {
  "claude-code": {
    command: ["claude", "--allowedTools=mcp__greeting,mcp__clock", "-p", "hi"],
    files: [SETTINGS],
    call: (server, tool) => ({ name: `mcp__${server}__${tool}` }),
    named: (server, tool) => `mcp__${server}__${tool}`,
  },
  codex: {
    command: [
      "codex",
      "exec",
      "-c",
      "mcp_optional_startup_grace_ms=0",
      "--skip-git-repo-check",
      "hi",
    ],
    files: [CODEX],
    call: (server, tool) => ({ namespace: `mcp__${server}`, name: tool }),
    named: (server, tool) => `mcp__${server}.${tool}`,
  },
  opencode: {
    command: ["opencode", "run", "--title", "t", "hi"],
    files: [".config/opencode/opencode.json"],
    call: (server, tool) => ({ name: `${server}_${tool}` }),
    named: (server, tool) => `${server}_${tool}`,
  },
};

async function homeWith(t, client, gatewayOf) {
  const box = clientHome(t, { MCP_CONNECTION_NONBLOCKING: "false" });
  Object.assign(box.env, leanVariables("OPENCODE", box));
  box.install();
  const model = await gatewayOf(box);
  await box.ok(`profile add p --base-url ${model.url} --model m --key-stdin`, { input: KEY });
  await box.ok(`profile use p --client ${client}`);
  return { box, model };
}

for (const [client, { command, files, call, named }] of Object.entries(CLIENTS)) {
  test(`${client}'s requests and calls are on one timeline, and no file changes`, async (t) => {
    const calls = [
      { ...call("greeting", "get_greeting"), arguments: '{"language":"zh","name":"小明"}' },
      { ...call("clock", "echo"), arguments: '{"message":"天气"}' },
    ];
    const { box, model } = await homeWith(t, client, (home) =>
      serve(home, (request, response) => {
        if (request.method !== "POST") return reply(response, 404, {});
        const next = calls.shift();
        const parts = events(request, next && { call: next }).join("");
        reply(response, 200, parts.replaceAll("call_1", `call_${calls.length}`), {
          "content-type": "text/event-stream",
        });
      }),
    );
    for (const [name, ...server] of [
      ["greeting", "--", ...greeting()],
      ["clock", "--url", await php(box)],
    ]) {
      await box.ok(["add", name, "--client", client, ...server]);
      if (client === "codex")
        box.write(CODEX, `${box.read(CODEX)}default_tools_approval_mode = "approve"\n`);
    }
    // OpenCode would add this key by itself.
    if (client === "opencode")
      box.write(files[0], {
        $schema: "https://opencode.ai/config.json",
        ...box.readJson(files[0]),
      });
    const state = () => [files.map(box.read), box.readJson(CLAUDE).mcpServers];
    const before = state();
    const { status, out, err } = await box.run(["trace", "--", ...command], LIMIT);
    assert.deepEqual([status, state()], [0, before], out + err);
    assert.doesNotMatch(err, /not recorded|no request to the model named/);
    assert.ok(model.seen.at(-1).body.includes("你好，小明"), out + err);
    assert.equal(model.seen.at(-1).headers.authorization, `Bearer ${KEY}`);

    const starts = (await box.frames()).filter(
      ({ kind, method }) =>
        kind === "model-request" || (kind === "request" && method === "tools/call"),
    );
    const inOrder = starts.toSorted((first, second) => first.time.localeCompare(second.time));
    assert.deepEqual(
      inOrder.map(({ server }) => server),
      ["model", "greeting", "model", "clock", "model"],
    );
    const [first] = (await box.json("log --models")).requests;
    const tool = named("greeting", "get_greeting");
    assert.ok([...first.offered, ...first.only_named].includes(tool), JSON.stringify(first));
    assert.deepEqual([first.status, first.picked[0].name], ["ok", tool]);
    assert.equal(typeof first.first_token_ms, "number");
    if (client !== "opencode") assert.deepEqual([first.tokens.input, first.tokens.output], [1, 1]);
    assert.deepEqual(
      box.holding(DATA, KEY).filter((file) => file.startsWith("traffic")),
      [],
    );
  });
}

for (const [client, streaming] of [
  ["claude-code", ["--output-format", "stream-json", "--verbose", "--include-partial-messages"]],
  ["codex", ["--json"]],
]) {
  const { command } = CLIENTS[client];

  test(`${client} prints the start of a reply while the gateway holds back its end`, async (t) => {
    let child;
    const { box } = await homeWith(t, client, (home) =>
      serve(home, async (request, response) => {
        if (request.method !== "POST") return reply(response, 404, {});
        const parts = events(request, { text: "early-words" });
        response.writeHead(200, { "content-type": "text/event-stream" });
        response.write(parts.slice(0, -1).join(""));
        await eventually(() => child.out().includes("early-words"));
        response.end(parts.at(-1));
      }),
    );
    child = box.start([MCPLUMB, "trace", "--", ...command, ...streaming], LIMIT);
    child.stdin.end();
    assert.equal((await child.done).status, 0, child.err());
    assert.deepEqual(
      (await box.json("log --models")).requests.map(({ status }) => status),
      ["ok"],
    );
  });

  test(`${client} ends with its own status after a refusal, which the doctor then names`, async (t) => {
    const refusal = { error: { message: "The model m does not exist" } };
    const { box } = await homeWith(t, client, (home) =>
      serve(home, (_, response) => reply(response, 400, refusal)),
    );
    const { status, err } = await box.run(["trace", "--", ...command], LIMIT);
    assert.equal(status, 1, err);
    const found = (await box.json("doctor")).findings.find(({ code }) => code === "unknown-model");
    assert.match(found.evidence, /does not exist/);
  });
}

test("Codex's built-in provider is traced too, though it tries a WebSocket first", async (t) => {
  const box = clientHome(t, { CODEX_API_KEY: KEY });
  box.install();
  const { url, seen } = await gateway(box);
  box.write(CODEX, `model = "m"\nopenai_base_url = "${url}/v1"\n${box.read(CODEX)}`);
  await box.ok(["trace", "--", "codex", "exec", "--skip-git-repo-check", "hi"], LIMIT);
  assert.equal(seen.at(-1).headers.authorization, `Bearer ${KEY}`);
  assert.deepEqual(
    (await box.json("log --models")).requests.map(({ status }) => status),
    ["ok"],
  );
});
