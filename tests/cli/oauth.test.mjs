// Signing in to a remote server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { agreeableBrowser, protectedServer } from "../support/authorization.mjs";
import { probe } from "../support/probe.mjs";
import { CLAUDE, CLINE, DATA, eventually, MCPLUMB, scratch } from "../support/scratch.mjs";
import { launch, speakTo } from "../support/servers.mjs";

async function addProtectedServer(box) {
  agreeableBrowser(box);
  const { url, state } = await protectedServer(box);
  await box.ok(`add s --client cline --url ${url}`);
  return state;
}

test("a server that wants a sign-in says so, and is not recorded", async (t) => {
  const box = scratch(t);
  await addProtectedServer(box);
  assert.equal((await probe(box, ["cline/s"])).findings[0].code, "needs-sign-in");
  assert.equal((await box.json("record on cline/s")).error.code, "not-recordable");
});

function assertTokensOnlyInLogins(box) {
  assert.deepEqual(
    box.holding(DATA, "secret-").map((file) => file.split("/")[0]),
    ["logins"],
  );
}

test("bridges that all need a new token at once renew it once", async (t) => {
  const box = scratch(t);
  const state = await addProtectedServer(box);
  await box.ok("login cline/s");
  await box.ok("record on cline/s");
  state.valid = "revoked";
  const bridges = Array.from({ length: 6 }, () =>
    speakTo(launch(box, box.readJson(CLINE).mcpServers.s)),
  );
  const answers = await Promise.all(bridges.map((bridge) => bridge.greet()));
  assert.deepEqual([answers.filter((answer) => answer.result).length, state.refreshes], [6, 1]);
  assertTokensOnlyInLogins(box);
});

test("each step of a sign-in is in the log, and no token is", async (t) => {
  const box = scratch(t);
  await addProtectedServer(box);
  await box.ok("login cline/s");
  const steps = (await box.frames("via:playground"))
    .map((frame) => `${frame.http?.url} ${frame.raw}`)
    .join("\n");
  for (const step of [
    "oauth-protected-resource",
    "/register",
    "Sign-in page",
    "came back",
    "/token",
  ])
    assert.ok(steps.includes(step), step);
  assertTokensOnlyInLogins(box);
});

test("signing out ends the access", async (t) => {
  const box = scratch(t);
  await addProtectedServer(box);
  await box.ok("login cline/s");
  assert.equal((await probe(box, ["cline/s"])).ok, true);
  await box.ok("logout cline/s");
  assert.equal((await probe(box, ["cline/s"])).ok, false);
});

test("a login uses the entry's own client, and names a refusal and a broken provider", async (t) => {
  const box = scratch(t);
  agreeableBrowser(box);
  const { url, state } = await protectedServer(box);
  box.write(CLAUDE, { mcpServers: { s: { type: "http", url, oauth: { clientId: "mine" } } } });
  const failure = async () => (await box.fails("login claude-code/s")).err;
  state.refuses = true;
  assert.match(await failure(), /Access was refused/);
  Object.assign(state, { refuses: false, isBroken: true });
  assert.match(await failure(), /token endpoint gave no token\.\n {2}→/);
  state.isBroken = false;
  await box.ok("login claude-code/s");
  assert.equal(state.asked.client_id, "mine");
});

test("the official SDK signs in through the proxy, for the server's own address", async (t) => {
  const box = scratch(t);
  const { url, state } = await protectedServer(box);
  const proxy = box.start([MCPLUMB, "--json", "proxy", url]);
  const own = new URL(await eventually(() => JSON.parse(proxy.out()).url));
  const kept = {};
  const authProvider = {
    redirectUrl: "http://127.0.0.1:9/back",
    clientMetadata: { redirect_uris: ["http://127.0.0.1:9/back"] },
    async redirectToAuthorization(page) {
      while (page.port !== "9")
        page = new URL((await fetch(page, { redirect: "manual" })).headers.get("location"));
      kept.code = page.searchParams.get("code");
    },
  };
  for (const name of ["ClientInformation", "Tokens", "CodeVerifier"]) {
    authProvider[`save${name}`] = (value) => Object.assign(kept, { [name]: value });
    authProvider[name[0].toLowerCase() + name.slice(1)] = () => kept[name];
  }
  const transport = () => new StreamableHTTPClientTransport(own, { authProvider });
  const [first, client] = [transport(), new Client({ name: "test", version: "1" })];
  await assert.rejects(new Client({ name: "test", version: "1" }).connect(first), /Unauthorized/);
  await first.finishAuth(kept.code);
  await client.connect(transport());
  await client.close();
  assert.deepEqual([state.asked.resource, state.resource], [url, url]);
  await eventually(async () => (await box.frames("via:proxy method:initialize status:ok")).length);
  assert.deepEqual(box.holding(DATA, "secret-"), []);
});
