// Signing in to a remote server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { agreeableBrowser, protectedServer } from "../support/authorization.mjs";
import { probe } from "../support/probe.mjs";
import { CLINE, DATA, scratch } from "../support/scratch.mjs";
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
