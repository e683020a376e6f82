import assert from "node:assert/strict";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { CODEX } from "../support/scratch.mjs";
import { greeting, php } from "../support/servers.mjs";
import { clientHome } from "./clients.mjs";

const SHELL = Object.fromEntries(
  [
    "OPENAI_API_KEY",
    "CODEX_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
  ].map((name) => [name, "forbidden-shell"]),
);

function logIn(box) {
  const jwt = `e30.${Buffer.from('{"email":"a@b.test"}').toString("base64url")}.forbidden`;
  const logins = {
    ".codex/auth.json": {
      auth_mode: "chatgpt",
      tokens: {
        id_token: jwt,
        access_token: "forbidden-login",
        refresh_token: "forbidden-login",
        account_id: "forbidden-account",
      },
      last_refresh: new Date().toISOString(),
    },
    ".claude/.credentials.json": {
      claudeAiOauth: {
        accessToken: "forbidden-login",
        refreshToken: "forbidden-login",
        expiresAt: Date.now() + 1e9,
        scopes: ["user:inference"],
      },
    },
  };
  for (const [file, login] of Object.entries(logins)) box.write(file, login);
  box.write(".claude/settings.json", { apiKeyHelper: "echo forbidden-helper" });
  return () => assert.deepEqual(Object.keys(logins).map(box.readJson), Object.values(logins));
}

for (const [client, path] of [
  ["codex", "/responses"],
  ["claude-code", "/messages?beta=true"],
  ["cline", "/chat/completions"],
]) {
  test(`${client} sends each profile's path, key and model, and no other credential`, async (t) => {
    const box = clientHome(t, { ...SHELL, ANTHROPIC_CUSTOM_HEADERS: "X-Other: forbidden-header" });
    const assertLoginsIntact = logIn(box);
    for (const [name, key, more] of [
      ["a", "key-a", ""],
      ["keyless", "", ""],
      ["b", "key-b", " --key-header x-api-key --prefer anthropic"],
    ]) {
      const { url, seen } = await gateway(box, { prefix: "/api/v1" });
      await box.ok(
        `profile add ${name} --base-url ${url}/api --model model-${name} --key-stdin${more}`,
        {
          input: key,
        },
      );
      await box.ok(`profile use ${name} --client ${client}`);
      const { all } = await box.prompt(client);
      const request = seen.find(({ method }) => method === "POST");
      assert.deepEqual(
        [request?.url, request && JSON.parse(request.body).model],
        [`/api/v1${client === "cline" && more ? "/messages" : path}`, `model-${name}`],
        all,
      );
      const credentials = new Set(
        [
          request.headers.authorization?.replace("Bearer ", ""),
          request.headers["x-api-key"],
        ].filter(Boolean),
      );
      assert.deepEqual(
        [...credentials],
        key ? [key] : client === "codex" ? [] : ["mcplumb-no-key"],
      );
      assert.doesNotMatch(JSON.stringify(seen.map(({ headers }) => headers)), /forbidden/);
    }
    await box.ok(`profile reset --client ${client}`);
    assertLoginsIntact();
  });

  for (const [server, tool, args, answer] of [
    ["greeting", "get_greeting", { language: "zh", name: "小明" }, "你好，小明"],
    ["clock", "echo", { message: "天气" }, "你说的是：天气"],
  ]) {
    test(`${client} calls ${tool} through the tap, and the exchange is in the log`, async (t) => {
      const box = clientHome(t);
      const names = {
        codex: { namespace: `mcp__${server}`, name: tool },
        "claude-code": { name: `mcp__${server}__${tool}` },
        cline: { name: `${server}__${tool}` },
      };
      const { url, seen } = await gateway(box, {
        call: () => ({ ...names[client], arguments: JSON.stringify(args) }),
      });
      await box.ok([
        "add",
        server,
        "--client",
        client,
        ...(server === "clock" ? ["--url", await php(box)] : ["--", ...greeting()]),
      ]);
      if (client === "codex")
        box.write(
          CODEX,
          `${box.read(CODEX)}required = true\ndefault_tools_approval_mode = "approve"\n`,
        );
      await box.ok(`record on ${client}/${server}`);
      await box.ok(`profile add p --base-url ${url} --model m --key-stdin`, { input: "key" });
      await box.ok(`profile use p --client ${client}`);
      const { all } = await box.prompt(client, names[client].name);
      assert.ok(
        seen.some(({ body }) => body.includes(answer)),
        all,
      );
      const frames = await box.frames(
        `via:tap client:${client} server:${server} tool:${tool} status:ok`,
      );
      assert.equal(JSON.parse(frames.at(-1).raw).result.content[0].text, answer);
    });
  }
}
