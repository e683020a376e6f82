// A secret is never written into a project's shared file.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLINE, scratch } from "../support/scratch.mjs";
import { entry, odd } from "../support/servers.mjs";

const TOKEN = "fake-7f3k2m9q1x";

const variable = (name) => `\${${name}}`;

test("a project's shared file gets that client's reference in place of a secret", async (t) => {
  const box = scratch(t);
  const headers = { Authorization: `Bearer ${TOKEN}`, "X-Team": "platform" };
  box.write(CLINE, {
    mcpServers: {
      local: entry(odd(), { env: { API_KEY: TOKEN, NEEDS: "API_KEY" } }),
      remote: { type: "streamableHttp", url: "http://127.0.0.1:1/mcp", headers },
    },
  });
  const projects = "claude-code:project,cursor:project,vscode:project,gemini:project,codex:project";
  assert.match(
    await box.ok(`copy cline/local --to ${projects}`),
    /Set API_KEY where Codex is started/,
  );
  await box.ok(`copy cline/remote --to ${projects}`);
  assert.deepEqual(box.holding("project", TOKEN), []);

  const { local, remote } = box.readJson("project/.mcp.json").mcpServers;
  assert.equal(local.env.API_KEY, variable("API_KEY"));
  assert.deepEqual(remote.headers, {
    Authorization: `Bearer ${variable("REMOTE_TOKEN")}`,
    "X-Team": "platform",
  });
  assert.equal(
    box.readJson("project/.cursor/mcp.json").mcpServers.local.env.API_KEY,
    variable("env:API_KEY"),
  );
  assert.match(
    box.read("project/.codex/config.toml"),
    /env_vars = \["API_KEY"\].*bearer_token_env_var = "REMOTE_TOKEN"/s,
  );
  for (const client of ["claude-code", "cursor", "codex"])
    await box.ok(`probe ${client}/local`, { env: { API_KEY: TOKEN } });
});

test("a secret that cannot become a reference is refused, whichever way it comes", async (t) => {
  const box = scratch(t);
  const file = JSON.stringify({ mcpServers: { s: { command: "x", env: { API_KEY: TOKEN } } } });
  const withOauth = JSON.stringify({
    mcpServers: { s: { url: "http://127.0.0.1:1", oauth: { clientSecret: TOKEN } } },
  });
  for (const [args, input] of [
    [`add s --client codex --scope project -- x --token ${TOKEN}`, ""],
    ["add s --client codex --scope project --url http://127.0.0.1:1/mcp?code=Zk20short9", ""],
    ["edit-file --client gemini --scope project --from -", withOauth],
    ["edit-file --client claude-code --scope project --from -", file],
  ]) {
    assert.equal((await box.json(args, { input })).error.code, "shared-secret");
  }
  assert.deepEqual(fs.readdirSync(box.path("project")), []);
});

test("only the secret itself is replaced, and two servers never share a variable", async (t) => {
  const box = scratch(t);
  const add = (name, rest) => box.ok(`add ${name} --client claude-code --scope project ${rest}`);
  await add("pg", "-- npx server-postgres postgresql://postgres:postgres@localhost/app");
  for (const stage of ["st", "pr"])
    await add(
      stage,
      `--env API_KEY=${stage}-${TOKEN} --env DB=mysql://u:pw${stage}@${stage}/db -- x`,
    );
  await add("admin-tools", "--env GRAFANA_PASSWORD=admin -- x");
  const { pg, st, pr, "admin-tools": grafana } = box.readJson("project/.mcp.json").mcpServers;
  assert.deepEqual(pg.args, [
    "server-postgres",
    `postgresql://postgres:${variable("PG_PASSWORD")}@localhost/app`,
  ]);
  assert.deepEqual(st.env, {
    API_KEY: variable("API_KEY"),
    DB: `mysql://u:${variable("ST_PASSWORD")}@st/db`,
  });
  assert.deepEqual(pr.env, {
    API_KEY: variable("PR_API_KEY"),
    DB: `mysql://u:${variable("PR_PASSWORD")}@pr/db`,
  });
  assert.deepEqual(grafana.env, { GRAFANA_PASSWORD: variable("GRAFANA_PASSWORD") });
});

test("a secret is found under a qualified name, in a login, in a shell command and where it is repeated", async (t) => {
  const box = scratch(t);
  const stock = "postgresql://postgres:postgres@localhost/app";
  const mcpServers = {
    first: { command: "npx", args: ["server-postgres"], env: { POSTGRES_USER: "postgres" } },
    second: { command: "npx", args: ["server-postgres", stock, "--dsn", "sqlite://./a.db"] },
    shell: { command: "sh", args: ["-c", "API_KEY=ZZone12345 npx -y foo"] },
    names: {
      command: "x",
      env: { DB_PASSWORD_PROD: "ZZtwo-2024!", API_KEY_2: "ZZthreeabc", SSHPASS: "ZZfour" },
    },
    login: {
      command: "x",
      args: ["-u", "admin:ZZfive"],
      env: { AUTH_HEADER: "Bearer ZZsixabcdef" },
    },
    twice: { command: "x", args: ["-p", "ZZseven123"], env: { DB_PASSWORD: "ZZseven123" } },
  };
  await box.ok("import --client claude-code --scope project", {
    input: JSON.stringify({ mcpServers }),
  });
  assert.doesNotMatch(box.read("project/.mcp.json"), /ZZ|:postgres@/);
  const { second, shell, twice } = box.readJson("project/.mcp.json").mcpServers;
  assert.deepEqual(second.args.slice(2), ["--dsn", "sqlite://./a.db"]);
  assert.equal(shell.args[1], `API_KEY=${variable("SHELL_API_KEY")} npx -y foo`);
  assert.deepEqual(twice.args, ["-p", variable("DB_PASSWORD")]);
});

test("a secret in a URL's query or in a reference's default is refused", async (t) => {
  const box = scratch(t);
  for (const rest of [
    "--url https://h.example/mcp?key=ZZeightabc",
    `--env A_TOKEN=${variable("T:-ZZnine1234")} -- x`,
  ])
    assert.equal(
      (await box.json(`add s --client claude-code --scope project ${rest}`)).error.code,
      "shared-secret",
    );
});

test("ordinary settings go into a shared file as they are", async (t) => {
  const box = scratch(t);
  const env = {
    TOKEN_ENCODING: "cl100k_base",
    MEMORY_KEY: "notes",
    PWD: "/srv",
  };
  const args = [
    "--authentication",
    "azcli",
    "--session",
    "main",
    "--header",
    "X-Team: platform",
    "https://h.example/mcp?workspace=acme",
  ];
  box.write(CLINE, { mcpServers: { s: { command: "x", args, env } } });
  await box.ok("copy cline/s --to claude-code:project,codex:project");
  assert.deepEqual(box.readJson("project/.mcp.json").mcpServers.s, {
    type: "stdio",
    command: "x",
    args,
    env,
  });
});

test("a doubtful value goes into a shared file only when the user insists", async (t) => {
  const box = scratch(t);
  const url = "https://h.example/mcp?project_ref=abcd1234efgh5678ijkl";
  const add = `add r --client claude-code --scope project --url ${url}`;
  assert.equal((await box.json(add)).error.code, "shared-secret");
  await box.ok(`${add} --force`);
  assert.equal(box.readJson("project/.mcp.json").mcpServers.r.url, url);
});

test("a secret that a shared file already holds is left as it is by other changes", async (t) => {
  const box = scratch(t);
  const file = "project/.cursor/mcp.json";
  box.write(file, { mcpServers: { s: { command: "x", env: { API_KEY: TOKEN } } } });
  const steps = [
    "edit cursor/s --env A=1",
    "disable cursor/s",
    "rename cursor/s r",
    "enable cursor/r",
    "rename cursor/r s",
  ];
  for (const args of [...steps, "remove cursor/s", "undo"]) await box.ok(args);
  assert.deepEqual(box.readJson(file).mcpServers.s.env, { API_KEY: TOKEN, A: "1" });
});
