// Where a profile's key is kept and sent, and the requests that are made with it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { events, gateway, stream } from "../support/gateway.mjs";
import { addProfile } from "../support/profiles.mjs";
import { CODEX, DATA, eventually, scratch } from "../support/scratch.mjs";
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

test("all profiles are tested at once, each as a client that can use it", async (t) => {
  const box = scratch(t);
  box.write(CODEX, "");
  const waiting = [];
  // Neither is answered until both have come.
  const { url } = await serve(box, (request, response) => {
    waiting.push(() => stream(response, events(request)));
    if (waiting.length === 2) for (const answer of waiting) answer();
  });
  const refusing = await serve(box, (_, response) => reply(response, 402, { error: "no credit" }));
  await box.ok(`profile add broke --base-url ${refusing.url} --model m`);
  await box.ok(`profile add one --base-url ${url} --model m`);
  await box.ok(`profile add two --base-url ${url} --prefer anthropic`);
  const { status, out } = await box.run("--json profile test --all");
  const { tests } = JSON.parse(out);
  assert.deepEqual([status, tests[2].profile, tests[2].problem.code], [1, "broke", "quota"]);
  assert.ok(tests[0].first_token_ms <= tests[1].first_token_ms);
  assert.deepEqual(Object.fromEntries(tests.map(({ profile, client }) => [profile, client])), {
    one: "codex",
    two: "claude-code",
    broke: "codex",
  });
});

test("a header that the client cannot send is not offered as the fix", async (t) => {
  const box = scratch(t);
  const { url } = await serve(box, (request, response) => {
    if (request.headers["x-api-key"]) stream(response, events(request));
    else reply(response, 401, { error: { message: "Invalid API key" } });
  });
  await box.ok(`profile add p --base-url ${url} --model m --key-stdin`, { input: "key-12345" });
  assert.match((await box.json("profile test p --client cline")).problem.fix, /Cline cannot/);
  assert.match((await box.json("profile test p --client codex")).problem.fix, /key header/);
});

test("an edit keeps what it does not name, and a replacement names what it drops", async (t) => {
  const box = scratch(t);
  const header = "claude-code:ANTHROPIC_CUSTOM_HEADERS";
  await addProfile(
    box,
    "a",
    "https://a.test",
    ` --key-header x-api-key --extra ${header}=X-Key:${TOKEN}`,
  );
  await box.ok("profile edit a --key-stdin", { input: "second-key" });
  await box.ok("profile use a --client claude-code");
  const { env } = box.readJson(".claude/settings.json");
  assert.deepEqual(
    [env.ANTHROPIC_API_KEY, env.ANTHROPIC_MODEL, env.ANTHROPIC_CUSTOM_HEADERS],
    ["second-key", "model-a", `X-Key:${TOKEN}`],
  );
  assert.deepEqual((await box.json("profile list")).profiles[0].extras, [header]);
  assert.match(
    await box.ok(`profile edit a --without ${header}`),
    /no longer has .*CUSTOM_HEADERS/,
  );
  assert.match(
    await box.ok("profile add a --replace --base-url https://a.test"),
    /no longer has .*model-a/,
  );
});
