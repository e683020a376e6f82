import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, CLINE, scratch } from "../support/scratch.mjs";
import { odd, php } from "../support/servers.mjs";

/** Every fake secret here starts with ZZ. */
const leaks = (text) => [...new Set(text.match(/ZZ[a-z]+/g))];

async function exported(box) {
  await box.ok("log --export out.jsonl");
  await box.ok("log --export out.har");
  return box.read("project/out.jsonl") + box.read("project/out.har");
}

test("an entry's secret is hidden where its server repeats it", async (t) => {
  const box = scratch(t, { OUTER_TOKEN: "ZZouter99" });
  const script = 'echo "refused $API_KEY and $PASSWORD at $DB" >&2; exit 1';
  const env = {
    API_KEY: "ZZown0123",
    PASSWORD: `\${OUTER_TOKEN}`,
    DB: "postgres://me:ZZp%40ss@db/app",
  };
  box.write(CLAUDE, { mcpServers: { s: { command: "sh", args: ["-c", script], env } } });
  const report = (await box.fails("doctor --report")).out;
  assert.match(report, /refused •••••• and •••••• at postgres:\/\/me:••••••@db/);
  assert.deepEqual(leaks(report + (await box.ok("log")) + (await exported(box))), []);
});

test("a project's secret is hidden in an export that is made from another folder", async (t) => {
  const box = scratch(t);
  const [file, project] = [box.path("elsewhere/.cursor/mcp.json"), box.path("elsewhere")];
  box.write("elsewhere/.cursor/mcp.json", {
    mcpServers: { s: { command: "cat", env: { API_KEY: "ZZfar0123" } } },
  });
  const tap = [
    "tap",
    "--client",
    "cursor",
    "--name",
    "s",
    "--file",
    file,
    "--project",
    project,
    "--",
    "cat",
  ];
  await box.ok(tap, { input: "refused ZZfar0123\n" });
  assert.match(await exported(box), /refused ••••••/);
  assert.deepEqual(leaks((await box.ok("log")) + (await exported(box))), []);
});

test("secrets under any name and in a URL stay out of lists, diffs and exports", async (t) => {
  const box = scratch(t);
  const url = await php(box);
  const type = "streamableHttp";
  const [command, ...args] = odd();
  const env = {
    PRIVATE: "-----BEGIN PRIVATE KEY-----\nZZpem\n-----END PRIVATE KEY-----",
    DB_PW: "ZZdbpw",
  };
  box.write(CLINE, {
    mcpServers: {
      path: { type, url: url.replace("/mcp", "/fc-ZZpath0123456789abcdef0123456789ab/mcp") },
      user: { type, url: url.replace("//", "//ZZuser@") },
      query: { type, url: `${url}?ak=ZZak&code=ZZcode`, headers: { "X-Custom": "ZZheader" } },
      local: { command, args: [...args, "--header", "apikey: ZZapikey"], env },
    },
  });
  assert.equal((await box.json("probe")).servers.length, 4);
  const shown = [
    await box.ok("list"),
    await box.ok("record on --all"),
    await box.ok("remove cline/local --dry-run"),
  ];
  shown.push(await box.ok("log"), await exported(box));
  for (const text of shown) assert.match(text, /••••••/);
  assert.deepEqual(leaks(shown.join("\n")), []);
});

test("a masked export holds the same messages, with only the secrets gone", async (t) => {
  const box = scratch(t);
  const call = (id, values) =>
    JSON.stringify({
      jsonrpc: "2.0",
      id,
      method: "tools/call",
      params: { name: "echo", arguments: values },
    });
  const harmless = call(1, { text: "Enter your password:", key: "PROJ-123" });
  const secret = (value, pin) =>
    call(2, { api_keys: [value], pin_token: pin, text: `A=1\nDB_PASSWORD="${value}"\n` });
  await box.ok(["tap", "--", "sh", "-c", "cat > /dev/null"], {
    input: `${harmless}\n${secret("ZZa", 918273)}\n`,
  });
  await box.ok("log --export out.jsonl");
  await box.ok("log --import out.jsonl");
  assert.deepEqual(
    (await box.frames("via:import method:tools/call")).map(({ kind, raw }) => [kind, raw]),
    [
      ["request", harmless],
      ["request", secret("••••••", "••••••")],
    ],
  );
});

test("a secret in colour or over several lines of stderr is hidden", async (t) => {
  const box = scratch(t);
  const stderr = [
    "\x1b[31mZZown0123\x1b[0m \x1b[2mapi_key\x1b[0m=\x1b[35mZZnamed\x1b[0m",
    JSON.stringify({ api_keys: ["ZZlisted"], hosts: ["db"] }, null, 2),
    "-----BEGIN PRIVATE KEY-----\nZZpemAAAABBBBCCCCDDDD\nZZend\n-----END PRIVATE KEY-----\n",
  ];
  const args = ["-c", 'cat "$0" >&2; exit 1', box.write("stderr", stderr.join("\n"))];
  box.write(CLAUDE, { mcpServers: { s: { command: "sh", args, env: { API_KEY: "ZZown0123" } } } });
  const report = (await box.fails("doctor --report")).out;
  const [all, last] = [await box.ok("log"), await box.ok("log --limit 2 status:stderr")];
  for (const text of [report, all]) assert.match(text, /"db"/);
  assert.match(last, /END PRIVATE KEY/);
  assert.deepEqual(leaks(report + all + last + (await exported(box))), []);
});

test("a frame that is not UTF-8 keeps all its bytes but the secret", async (t) => {
  const box = scratch(t);
  const bytes = (secret) =>
    Buffer.concat([Buffer.from([0xd6, 0xd0]), Buffer.from(` password=${secret}`)]);
  await box.ok(["tap", "--", "sh", "-c", "cat > /dev/null"], {
    input: Buffer.concat([bytes("ZZa"), Buffer.from("\n")]),
  });
  const [, frame] = (await box.ok("log --export - status:junk")).split("\n");
  assert.deepEqual(Buffer.from(JSON.parse(frame).raw_base64, "base64"), bytes("••••••"));
});

function writeServerThatRepeatsItsKey(box) {
  const script = `require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const text = "uses " + process.env.API_KEY + ", as in password=abc";
    const results = {
      initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
      "tools/list": { tools: [{ name: "dump", description: text, inputSchema: { type: "object" } }] },
      dump: { content: [{ type: "text", text }] },
    };
    const result = results[params?.name ?? method];
    const answer = result ? { result } : { error: { code: -32601, message: text } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });`;
  const server = {
    command: "node",
    args: [box.write("server.cjs", script)],
    env: { API_KEY: "ZZown0123" },
  };
  box.write(CLAUDE, { mcpServers: { s: server } });
}

test("a key that a server repeats in an error or a description is not shown", async (t) => {
  const box = scratch(t);
  writeServerThatRepeatsItsKey(box);
  const commands = ["call claude-code/s other", "show claude-code/s"].flatMap((words) => [
    words,
    `--json ${words}`,
  ]);
  for (const command of [...commands, "--json probe"]) {
    const { out, err } = await box.run(command);
    assert.match(out + err, /uses ••••••, as in password=abc/, command);
  }
});

test("a tool's result is shown as it is, even with a key in it", async (t) => {
  const box = scratch(t);
  writeServerThatRepeatsItsKey(box);
  assert.match(await box.ok("call claude-code/s dump"), /ZZown0123/);
});

test("a key that a server repeats in a description is not kept", async (t) => {
  const box = scratch(t);
  writeServerThatRepeatsItsKey(box);
  const sql = (query) => box.sql("user", query);
  await box.ok("probe");
  assert.match(await sql("SELECT definition FROM seen_tools"), /uses ••••••/);

  // As an earlier version stored it.
  await sql("UPDATE seen_tools SET definition = replace(definition, '••••••', 'ZZown0123')");
  assert.deepEqual(leaks(await sql("SELECT * FROM seen_tools")), ["ZZown"]);
  const report = await box.ok("doctor");
  assert.match(report, /claude-code\/s/);
  assert.doesNotMatch(report, /changed/);
  assert.deepEqual(leaks(await sql("SELECT * FROM seen_tools")), []);
});

test("the value of a profile's extra header is hidden on its own", async (t) => {
  const box = scratch(t);
  const extra = ["--extra", "claude-code:ANTHROPIC_CUSTOM_HEADERS=X-Gw: ZZextra19"];
  const profile = [
    "profile",
    "add",
    "g",
    "--base-url",
    "http://127.0.0.1:9/v1",
    "--model",
    "m",
    "--key-stdin",
  ];
  await box.ok([...profile, ...extra], { input: "ZZprofile18" });
  await box.ok("tap -- cat", { input: "refused ZZextra19\n" });
  const exports = await exported(box);
  assert.match(exports, /refused ••••••/);
  assert.deepEqual(leaks(exports), []);
});

for (const command of ["probe", "doctor", "show", "call echo"]) {
  test(`${command} of a typed-in server masks a secret that an entry holds`, async (t) => {
    const box = scratch(t);
    box.write(CLAUDE, { mcpServers: { s: { command: "x", env: { API_KEY: "ZZhunterhunter" } } } });
    const script = `echo "rejected $(cat ${box.write("key", "ZZhunterhunter")})" >&2; exit 1`;

    const { out, err } = await box.run([...command.split(" "), "--", "sh", "-c", script]);
    assert.match(out + err, /rejected ••••••/);
    assert.deepEqual(leaks(out + err), []);
  });
}
