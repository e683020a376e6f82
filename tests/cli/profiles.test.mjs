// Where a profile's key is kept and sent, and importing profiles.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gateway } from "../support/gateway.mjs";
import { addProfile } from "../support/profiles.mjs";
import { CODEX, DATA, eventually, SETTINGS, scratch } from "../support/scratch.mjs";
import { reply, serve } from "../support/servers.mjs";
import { sessionBus } from "../support/window.mjs";

const TOKEN = "fake-7f3k2m9q1x";

test("a saved key is not carried to another host", async (t) => {
  const box = scratch(t);
  await addProfile(box, "a", "https://a.test");
  await box.ok("profile add a --replace --base-url https://a.test/other --model m");
  assert.equal(
    (await box.json("profile add a --replace --base-url https://b.test --model m")).error.code,
    "key-needed",
  );
});

test("without a keychain the key goes into a file", async (t) => {
  const box = scratch(t, { MCPLUMB_SECRETS: "" });
  assert.match(await addProfile(box, "f", "https://f.test"), /owner-only file/);
});

test("with a real Secret Service the key goes there and into no file of ours", async (t) => {
  const box = scratch(t, { MCPLUMB_SECRETS: "" });
  await sessionBus(box);
  box
    .start(["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"])
    .stdin.end("password");
  await eventually(
    async () =>
      (await box.exec(["secret-tool", "store", "--label=ready", "a", "b"], { input: "x" }))
        .status === 0,
  );
  const stored = () => box.output("secret-tool search --all service mcplumb".split(" "));

  assert.match(await addProfile(box, "k", "https://k.test"), /system keychain/);
  await box.ok("profile use k --client codex");
  assert.match(box.read(CODEX), /plainkeykk/);
  assert.match(await stored(), /secret = plainkeykk/);
  assert.deepEqual(box.holding(DATA, "plainkeykk"), []);
  await box.ok("undo");
  await box.ok("profile remove k");
  assert.doesNotMatch(await stored(), /plainkeykk/);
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

test("CC Switch's providers are imported once, and its database is only read", async (t) => {
  const box = scratch(t);
  const database = box.write(".cc-switch/cc-switch.db", "");
  const rows = [
    [
      "claude",
      "Relay",
      {
        env: {
          ANTHROPIC_BASE_URL: "https://r.test/anthropic",
          ANTHROPIC_AUTH_TOKEN: "k1",
          ANTHROPIC_MODEL: "m",
          API_TIMEOUT_MS: 5,
        },
      },
    ],
    [
      "codex",
      "Relay",
      {
        auth: { OPENAI_API_KEY: "k2" },
        config:
          'model = "n"\nmodel_provider = "x"\n[model_providers.x]\nbase_url = "https://r.test/openai"',
      },
    ],
    ["claude", "Official", { env: {} }],
  ];
  const values = rows.map(
    ([app, name, settings]) => `('${app}', '${name}', '${JSON.stringify(settings)}')`,
  );
  await box.output([
    "sqlite3",
    database,
    `CREATE TABLE providers (app_type, name, settings_config); INSERT INTO providers VALUES ${values}`,
  ]);
  const before = fs.readFileSync(database);
  await box.ok("profile import");
  await box.ok("profile import");
  assert.deepEqual(
    (await box.json("profile list")).profiles.map(({ name }) => name),
    ["Relay", "Relay-2"],
  );
  assert.match(
    await box.ok("profile use Relay-2 --client codex"),
    /https:\/\/r\.test\/openai\/responses/,
  );
  await box.ok("profile use Relay --client claude-code");
  assert.deepEqual(
    [
      box.readJson(SETTINGS).env.API_TIMEOUT_MS,
      box.readJson(SETTINGS).env.ANTHROPIC_AUTH_TOKEN,
      fs.readFileSync(database),
    ],
    ["5", "k1", before],
  );
});

test("a list of models is read to its last page", async (t) => {
  const box = scratch(t);
  const { url } = await serve(box, (request, response) =>
    reply(
      response,
      200,
      request.url.endsWith("after_id=b")
        ? { data: [{ id: "c" }], has_more: false }
        : { data: [{ id: "a" }, { id: "b" }], has_more: true, last_id: "b" },
    ),
  );
  await addProfile(box, "p", url);
  assert.deepEqual((await box.json("profile models p")).models, ["a", "b", "c"]);
});
