import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CLAUDE,
  CLINE,
  CODEX,
  CURSOR,
  DATA,
  DESKTOP,
  SETTINGS,
  scratch,
} from "../support/scratch.mjs";
import { answerMcp, entry, odd, ref, reply, serve } from "../support/servers.mjs";

const [OLD, NEW] = ["tok-Old4f9a2c77e1", "tok-New8b3d5a90c2"];
const replace = (box, words, value = NEW) =>
  box.json(`secret replace ${words} --value-stdin`, { input: `${value}\r\n` });

async function everywhere(t) {
  const box = scratch(t);
  const url = "http://127.0.0.1:9/mcp";
  box.write(CLINE, {
    mcpServers: {
      env: { command: "one", env: { GITHUB_TOKEN: OLD, OTHER_TOKEN: `${OLD}-2` } },
      header: { type: "streamableHttp", url, headers: { Authorization: `Bearer ${OLD}` } },
    },
  });
  box.write(CODEX, `[mcp_servers.arg]\ncommand = "one"\nargs = ["--token", "${OLD}"] # why\n`);
  box.write(CURSOR, { mcpServers: { address: { url: `${url}?key=${OLD}&v=1` } } });
  box.write(DESKTOP, { mcpServers: { aside: { command: "one", env: { PLAIN: OLD } } } });
  await box.ok("disable claude-desktop/aside");
  await box.ok("record on cline/env");
  await box.ok("copy cline/header --to claude-desktop");
  await box.ok("profile add relay --base-url http://127.0.0.1:9 --model m --key-stdin", {
    input: OLD,
  });
  await box.ok("profile use relay --client claude-code");
  return box;
}

test("a secret's places are shown without it, and it is replaced in all as one change", async (t) => {
  const box = await everywhere(t);
  const files = [CLINE, CODEX, CURSOR, DESKTOP, SETTINGS, `${DATA}/set-aside.json`];
  const before = files.map(box.read);
  const { secrets } = await box.json("secret list");
  assert.deepEqual(secrets[0].places.map((it) => `${it.address} ${it.name} ${it.kind}`).sort(), [
    "claude-desktop/aside PLAIN variable",
    "claude-desktop/header Authorization header",
    "cline/env GITHUB_TOKEN variable",
    "cline/header Authorization header",
    "codex/arg token argument",
    "cursor/address key address",
    "gateway/claude-code key key",
    "profile/relay key key",
  ]);
  const made = await replace(box, "cline/env GITHUB_TOKEN --no-check");
  const said = JSON.stringify([
    secrets,
    made,
    await box.ok("secret list"),
    await box.json("history"),
  ]);
  assert.doesNotMatch(said, /Old4f9|New8b3/);
  const rotated = (text) => text.replace(new RegExp(`${OLD}(?!-2)`, "g"), NEW);
  assert.deepEqual(files.map(box.read), before.map(rotated));
  assert.equal((await box.json("secret list")).secrets[0].places.length, 8);
  const standing = async () =>
    (await box.json("profile list")).clients.find(({ client }) => client === "claude-code")
      .standing;
  assert.match(JSON.stringify(await standing()), /current/);
  assert.deepEqual(
    box.holding(DATA, NEW).filter((file) => file.includes("sqlite")),
    [],
  );

  await box.ok("undo");
  assert.deepEqual(files.map(box.read), before);
  assert.equal((await box.json("secret list")).secrets[0].places.length, 8);
  assert.match(JSON.stringify(await standing()), /current/);
});

test("the servers are checked with the new secret", async (t) => {
  const box = scratch(t);
  const { url } = await serve(box, (request, response) =>
    request.headers.authorization === `Bearer ${NEW}`
      ? answerMcp(request, response)
      : reply(response, 401, {}),
  );
  const mcpServers = {
    api: { type: "http", url, headers: { Authorization: `Bearer ${OLD}` } },
    other: entry(odd()),
  };
  box.write(CLAUDE, { mcpServers });
  const outcome = ({ checked }) => checked.map(({ name, ok }) => [name, ok]);
  assert.deepEqual(outcome(await replace(box, "claude-code/api", "tok-Wrong1234")), [
    ["api", false],
  ]);
  assert.deepEqual(outcome(await replace(box, "claude-code/api", `Bearer ${NEW}`)), [
    ["api", true],
  ]);
});

test("a shared file gets the new secret only when that is asked for", async (t) => {
  const box = scratch(t);
  const mcpServers = { s: { command: "one", env: { API_KEY: OLD } } };
  box.write(CLINE, { mcpServers });
  box.write("project/.mcp.json", { mcpServers });
  const { out } = await box.fails("secret replace cline/s --value-stdin --no-check", {
    input: NEW,
  });
  assert.match(out, /claude-code\/s keeps the old secret/);
  assert.deepEqual(
    [box.read(CLINE).includes(NEW), box.read("project/.mcp.json").includes(NEW)],
    [true, false],
  );
  await replace(box, "claude-code/s --shared --no-check");
  assert.equal(box.readJson("project/.mcp.json").mcpServers.s.env.API_KEY, NEW);
});

test("a common password changes only in the copies of its server", async (t) => {
  const box = scratch(t);
  const db = (host) => ({ command: "one", args: [`postgres://postgres:postgres@${host}/app`] });
  box.write(CLINE, { mcpServers: { shop: db("shop"), blog: db("blog") } });
  box.write(CURSOR, { mcpServers: { shop: db("shop") } });
  await replace(box, "cline/shop --no-check", "p@ss/1");
  const shop = { command: "one", args: ["postgres://postgres:p%40ss%2F1@shop/app"] };
  assert.deepEqual(box.readJson(CLINE).mcpServers, { shop, blog: db("blog") });
  assert.deepEqual(box.readJson(CURSOR).mcpServers, { shop });
});

test("a gateway that was set by hand gets the new key in its place", async (t) => {
  const box = scratch(t);
  const config = `model_provider = "mine"\n[model_providers.mine]\nname = "m"\nbase_url = "http://127.0.0.1:9/v1"\nexperimental_bearer_token = "${OLD}"\n`;
  box.write(CODEX, config);
  await replace(box, "gateway/codex");
  assert.equal(box.read(CODEX), config.replace(OLD, NEW));
});

test("what cannot be a rotation is refused, and nothing changes", async (t) => {
  const box = scratch(t);
  const env = { API_KEY: OLD, FROM_SHELL: ref("TOKEN") };
  box.write(CLAUDE, { mcpServers: { s: { command: "one", env } } });
  for (const [words, value, code] of [
    ["claude-code/s FROM_SHELL", NEW, "no-such-secret"],
    ["claude-code/s TYPO", NEW, "no-such-secret"],
    ["claude-code/s API_KEY", " ", "bad-input"],
    ["claude-code/s API_KEY", "two\nlines", "bad-input"],
    ["claude-code/s API_KEY", `a${ref("HOME")}b`, "unresolved-variable"],
  ]) {
    assert.equal((await replace(box, words, value)).error.code, code, words);
  }
  assert.deepEqual(box.readJson(CLAUDE).mcpServers.s.env, env);
});

test("a secret that was replaced stays masked in the traffic from before", async (t) => {
  const box = scratch(t);
  box.write(CURSOR, {
    mcpServers: { s: entry(odd(), { env: { DB_PASSWORD: "Hunter2-blue77" } }) },
  });
  await box.ok(["call", "cursor/s", "echo", "--args", '{"m": "login with Hunter2-blue77 ok"}']);
  await replace(box, "cursor/s --no-check");
  const exported = await box.ok("log --export -");
  assert.deepEqual([exported.includes("login with"), exported.includes("Hunter2")], [true, false]);
});

test("a user's name, and another server's placeholder, are not the secret", async (t) => {
  const box = scratch(t);
  const servers = (password, key) => ({
    db: { command: "one", env: { DB_USER: "myapp_dev1", DB_PASS: password } },
    search: { command: "one", env: { API_KEY: key } },
    maps: { command: "one", env: { API_KEY: "YOUR_API_KEY_HERE" } },
  });
  box.write(CURSOR, { mcpServers: servers("myapp_dev1", "YOUR_API_KEY_HERE") });
  await replace(box, "cursor/db DB_PASS --no-check", OLD);
  await replace(box, "cursor/search API_KEY --no-check");
  assert.deepEqual(box.readJson(CURSOR).mcpServers, servers(OLD, NEW));
});

test("a file that keeps the old secret, or cannot be read, is named", async (t) => {
  const box = scratch(t);
  box.write(CLINE, { mcpServers: { s: { command: "one", env: { API_KEY: OLD } } } });
  box.write(SETTINGS, { env: { API_KEY: OLD } });
  box.write(CURSOR, "{ broken");
  assert.match((await box.run("secret list")).err, /mcp\.json cannot be read/);
  const { out } = await box.fails("secret replace cline/s --value-stdin --no-check", {
    input: NEW,
  });
  assert.match(out, /mcp\.json cannot be read[\s\S]*settings\.json still holds the old secret/);
});

test("a client stays on a profile whose extra has the secret too", async (t) => {
  const box = scratch(t);
  const extra = ["--extra", `claude-code:ANTHROPIC_CUSTOM_HEADERS=X-Key: ${OLD}`];
  await box.ok(
    [..."profile add p --base-url http://127.0.0.1:9 --key-stdin".split(" "), ...extra],
    { input: OLD },
  );
  await box.ok("profile use p --client claude-code");
  for (const [change, key] of [
    [() => replace(box, "profile/p key"), NEW],
    [() => box.ok("undo"), OLD],
  ]) {
    await change();
    assert.equal(box.readJson(SETTINGS).env.ANTHROPIC_CUSTOM_HEADERS, `X-Key: ${key}`);
    const { standing } = (await box.json("profile list")).clients.find(
      ({ client }) => client === "claude-code",
    );
    assert.match(JSON.stringify(standing), /current/);
  }
});

test("a value that a shell would read is not put into a script", async (t) => {
  const box = scratch(t);
  box.write(CLINE, {
    mcpServers: { s: { command: "sh", args: ["-c", `API_TOKEN=${OLD} exec one`] } },
  });
  assert.match((await replace(box, "cline/s", "a b&c1234")).error.message, /stands in a script/);
});
