// Living with profiles: which one each client has, and whether it is still as it was applied.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { addProfile, PROVIDERS, SECRETS, STATE } from "../support/profiles.mjs";
import { CODEX, DATA, SETTINGS, scratch } from "../support/scratch.mjs";

const CLIENTS = "--client codex,claude-code,cline";

async function standing(box, client = "codex") {
  const { clients } = await box.json("profile list");
  return Object.values(clients.find((known) => known.client === client).standing).join(" ");
}

const names = async (box) => (await box.json("profile list")).profiles.map(({ name }) => name);
const replace = (box, more, input) =>
  box.ok(`profile add work --replace --base-url https://a.test ${more}`, { input });

async function onWork(t) {
  const box = scratch(t);
  await addProfile(box, "work", "https://a.test");
  await box.ok(`profile use work ${CLIENTS}`);
  return box;
}

test("an edit makes its clients out of date, and applying it again breeds no profile", async (t) => {
  const box = await onWork(t);
  for (const [more, key] of [["--model model-work --key-stdin", "second-key"], ["--model b"]]) {
    assert.match(await replace(box, more, key), /use work --client cline,codex,claude-code/);
    assert.equal(await standing(box), "out-of-date work");
    await box.ok(`profile use work ${CLIENTS}`);
    assert.equal(await standing(box), "current work");
  }
  assert.deepEqual(await names(box), ["work"]);
  assert.deepEqual(box.holding(DATA, "plainkeyworkwork"), []);
});

test("an extra dates only its own client, and saving the same again dates none", async (t) => {
  const box = await onWork(t);
  const more = "--model model-work --extra claude-code:ANTHROPIC_CUSTOM_HEADERS=X-Team:blue";
  await replace(box, more);
  assert.deepEqual(
    [await standing(box), await standing(box, "claude-code")],
    ["current work", "out-of-date work"],
  );
  await box.ok("profile use work --client claude-code");
  assert.doesNotMatch(await replace(box, more), /old settings/);
});

test("profiles that write the same are told apart, by undo too", async (t) => {
  const box = await onWork(t);
  await box.ok("profile add twin --base-url https://a.test --model model-work --key-stdin", {
    input: "plainkeyworkwork",
  });
  await box.ok("profile use twin --client codex");
  assert.equal(await standing(box), "current twin");
  assert.match(await box.ok("profile use twin --client codex"), /Nothing needs to change/);
  await box.ok("undo");
  assert.equal(await standing(box), "current work");
});

test("an outside edit is seen, and only another gateway is kept as a profile", async (t) => {
  const box = await onWork(t);
  box.write(CODEX, `${box.read(CODEX)}\n[mcp_servers.s]\ncommand = "x"\n`);
  assert.equal(await standing(box), "current work");
  for (const [from, to, kept] of [
    ["model-work", "other", ["work"]],
    ["a.test", "b.test", ["b.test", "work"]],
  ]) {
    box.write(CODEX, box.read(CODEX).replace(from, to));
    assert.equal(await standing(box), "changed-outside work");
    await box.ok("profile use work --client codex");
    assert.deepEqual(await names(box), kept);
  }
});

test("a removed profile stays removed, and a reset leaves no file that it made", async (t) => {
  const box = await onWork(t);
  await box.ok("profile remove work");
  assert.equal(await standing(box), "removed work");
  await box.ok(`profile reset ${CLIENTS}`);
  assert.deepEqual(await names(box), []);
  const files = [CODEX, SETTINGS, PROVIDERS, STATE, SECRETS];
  const existing = () => files.filter((file) => fs.existsSync(box.path(file)));
  assert.deepEqual(existing(), []);
  await box.ok("undo");
  assert.deepEqual(existing(), files);
});

test("a file that cannot be read is not taken for the client's own login", async (t) => {
  const box = scratch(t);
  box.write(CODEX, "model = ");
  assert.equal(await standing(box), "unreadable");
});

test("a profile without a model serves the clients that have a default", async (t) => {
  const box = scratch(t);
  await box.ok("profile add p --base-url https://a.test");
  assert.match((await box.json("profile use p --all")).error.message, /No client .* is installed/);
  box.write(CODEX, 'model = "mine"\n');
  box.write(STATE, {});
  assert.match(await box.ok("profile use p --all"), /Cline was left as it is.*names no model/);
  assert.match(box.read(CODEX), /model = "mine"/);
  assert.equal(await standing(box), "current p");
});

test("a gateway comes back with the key that its shell gave it, and takes its model along", async (t) => {
  const box = scratch(t, { ANTHROPIC_AUTH_TOKEN: "key-of-shell" });
  box.write(SETTINGS, { model: "glm-5", env: { ANTHROPIC_BASE_URL: "https://old.test" } });
  await box.ok("profile add p --base-url https://a.test");
  await box.ok("profile use p --client claude-code");
  assert.doesNotMatch(box.read(SETTINGS), /glm-5|key-of-shell/);
  await box.ok("profile use old.test --client claude-code");
  const { env } = box.readJson(SETTINGS);
  assert.deepEqual([env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_MODEL], ["key-of-shell", "glm-5"]);
});

for (const [client, file, byHand] of [
  [
    "codex",
    CODEX,
    'model_provider = "x"\n[model_providers.x]\nbase_url = "https://old.test/v1"\nenv_key = "MY_KEY"\n',
  ],
  [
    "opencode",
    ".config/opencode/opencode.json",
    {
      model: "x/m",
      provider: { x: { options: { baseURL: "https://old.test/v1", apiKey: "{env:MY_KEY}" } } },
    },
  ],
]) {
  test(`a reference to a key in ${client} comes back as a reference`, async (t) => {
    const box = scratch(t, { MY_KEY: "key-of-shell" });
    box.write(file, byHand);
    await addProfile(box, "a", "https://a.test");
    for (const name of ["a", "old.test", "a", "old.test"])
      await box.ok(`profile use ${name} --client ${client}`);
    assert.doesNotMatch(box.read(file), /key-of-shell/);
    assert.deepEqual(
      [box.read(file).match(/MY_KEY/g).length, await names(box)],
      [2, ["a", "old.test"]],
    );
    await box.ok("profile edit old.test --key-stdin", { input: "another-key" });
    assert.equal((await box.run(`profile use old.test --client ${client}`)).status, 1);
  });
}

test("a header that was added by hand to a profile's settings is kept at the next switch", async (t) => {
  const box = await onWork(t);
  box.write(CODEX, `${box.read(CODEX)}http_headers = { X-Team = "blue" }\n`);
  await box.ok("profile reset --client codex");
  await box.ok("profile use a.test --client codex");
  assert.match(box.read(CODEX), /blue/);
});
