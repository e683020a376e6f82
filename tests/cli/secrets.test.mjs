// Where secrets are written, and where they are not.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { installSample } from "../support/samples.mjs";
import { CLINE, CODEX, DATA, scratch } from "../support/scratch.mjs";
import { answerMcp, entry, odd, serve } from "../support/servers.mjs";

const TOKEN = "fake-7f3k2m9q1x";
/** Of an entry that only History still has. */
const OLD = "fake-8h4w6c2v0z";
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

test("a file of saved calls replaces the secret, and not the text around it", async (t) => {
  const box = scratch(t);
  const args = `{"token": "ETH", "sql": "select 1 where password = 'fake-pw-1'", "again": "fake-pw-1", "pin_password": 918273}`;
  await box.ok([
    "call",
    "echo",
    "--args",
    args,
    "--save",
    "s",
    "--",
    ...odd(),
    "postgresql://postgres:postgres@db/app",
  ]);
  const [{ target, operation }] = await box.json("saved list");
  assert.match(target.server.args.at(-1), /^postgresql:\/\/postgres:\$\{\w+\}@db\/app$/);
  assert.equal(
    operation.arguments.replace(/\$\{\w+\}/g, "…"),
    args.replace(/fake-pw-1|918273/g, "…"),
  );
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

test("History holds no secret in the clear, and still undoes", async (t) => {
  const box = scratch(t);
  const before = fs.readFileSync(
    box.write(CLINE, { mcpServers: { s: { command: "x", env: { API_KEY: TOKEN } } } }),
  );
  await box.ok("edit cline/s --env A=1");
  await box.ok("remove cline/s");
  assert.deepEqual(box.holding(DATA, TOKEN), []);
  await box.ok("undo");
  await box.ok("undo");
  assert.equal(box.read(CLINE), before.toString());
});

test("a file of saved calls holds variables, and runs once they are set", async (t) => {
  const box = scratch(t);
  const { url, seen } = await serve(box, answerMcp);
  const args = '{"password": "fake-pw\\"1", "n": 9007199254740995, "text": "$HINT"}';
  await box.ok([
    "call",
    "--url",
    url,
    "--header",
    `Authorization: Bearer ${TOKEN}`,
    "t",
    "--args",
    args,
    "--save",
    "s",
  ]);
  const calls = await box.ok("saved list --json");
  assert.doesNotMatch(calls, /fake-/);
  assert.deepEqual(JSON.parse(calls)[0].variables, ["MCP_TOKEN", "PASSWORD"]);
  assert.deepEqual(box.holding(DATA, TOKEN), []);

  const run = `saved run --file ${box.write("calls.json", calls)}`;
  assert.match((await box.fails(run)).err, /MCP_TOKEN, which is not set/);
  seen.length = 0;
  await box.ok(run, { env: { MCP_TOKEN: "fake-ci-token", PASSWORD: 'fake-pw"1' } });
  const call = seen.find(({ body }) => body.includes("tools/call"));
  assert.equal(call.headers.authorization, "Bearer fake-ci-token");
  assert.ok(call.body.includes(args), call.body);
});

test("what version 1 kept in the clear is sealed, and still works", async (t) => {
  const box = scratch(t);
  installSample(box, "format-1");
  const server = { transport: "stdio", ...entry(odd()), env: [{ name: "API_KEY", value: TOKEN }] };
  const operation = { kind: "tool", name: "echo", arguments: "{}" };
  const call = { name: "typed", target: { kind: "direct", server }, operation, expected: null };
  await box.sql(
    "user",
    `INSERT INTO settings VALUES ('direct/odd', '${JSON.stringify(server)}');
     INSERT INTO saved_calls VALUES ('typed', '${JSON.stringify(call)}');
     UPDATE changes SET record = replace(record, '"command":"./greeting"', '"url":"http://h","headers":{"X-Own":"${OLD}"}'),
       diffs = replace(diffs, './greeting', '${OLD}')`,
  );
  const holders = () => [TOKEN, OLD].flatMap((secret) => box.holding(DATA, secret));
  assert.deepEqual(holders(), ["user.sqlite", "user.sqlite"]);
  assert.equal((await box.json("history")).changes.length, 4);
  assert.deepEqual(holders(), []);
  assert.equal(await box.sql("user", "SELECT count(*) FROM typed_in_servers"), "1");
  await box.ok("saved run typed");
  await box.ok("undo 1 --dry-run");
});

test("a key is never sent to another host through an API's own address", async (t) => {
  const box = scratch(t);
  const [ours, other] = [await gateway(box), await gateway(box)];
  const add = (name, more) =>
    `profile add ${name} --base-url ${ours.url} --model m --key-stdin ${more}`;
  const refused = await box.json(add("split", `--api-url anthropic=${other.url}`), {
    input: TOKEN,
  });
  assert.equal(refused.error.code, "other-origin");

  await box.ok(add("preset", "--preset deepseek"), { input: TOKEN });
  await box.ok("profile use preset --client claude-code");
  assert.equal(box.readJson(".claude/settings.json").env.ANTHROPIC_BASE_URL, ours.url);

  await box.sql(
    "user",
    `UPDATE profiles SET profile = json_set(profile, '$.apis.anthropic.baseUrl', '${other.url}')`,
  );
  for (const verb of ["test", "use"])
    assert.equal(
      (await box.json(`profile ${verb} preset --client claude-code`)).error.code,
      "other-origin",
    );
  assert.deepEqual(other.seen, []);
});

test("our JSON files are neither read nor written when a newer mcplumb made them", async (t) => {
  const box = scratch(t);
  box.write(CODEX, "model = 'mine'\n");
  box.write(".cursor/mcp.json", { mcpServers: { a: { command: "x" }, b: { command: "x" } } });
  await box.ok("profile add p --base-url http://127.0.0.1:1 --model m");
  await box.ok("profile use p --client codex");
  await box.ok("disable cursor/a");
  const ours = [`${DATA}/switches.json`, `${DATA}/set-aside.json`];
  for (const file of ours) box.write(file, { ...box.readJson(file), version: 2 });
  const files = () => [...ours, CODEX, ".cursor/mcp.json"].map(box.read);
  const before = files();
  for (const args of [
    "profile reset --client codex",
    "profile use p --client codex",
    "disable cursor/b",
  ])
    assert.equal((await box.json(args)).error.code, "newer-format");
  assert.equal((await box.json("list")).findings[0].code, "newer-format");
  assert.deepEqual(files(), before);
});

test("a saved call whose sealing key is lost is named, and the others still run", async (t) => {
  const box = scratch(t);
  await box.ok(["call", "echo", "--save", "sealed", "--env", `API_KEY=${TOKEN}`, "--", ...odd()]);
  await box.ok(["call", "echo", "--save", "plain", "--", ...odd()]);
  fs.rmSync(box.path(`${DATA}/secrets`), { recursive: true });
  assert.equal(await box.ok("saved list"), "plain\nsealed\n");
  assert.match((await box.fails("saved run")).err, /The saved call sealed/);
  await box.ok("saved run plain");
});
