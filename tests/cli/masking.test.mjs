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
  const env = { API_KEY: "ZZown0123", PASSWORD: `\${OUTER_TOKEN}`, DB: "postgres://me:ZZp%40ss@db/app" };
  box.write(CLAUDE, { mcpServers: { s: { command: "sh", args: ["-c", script], env } } });
  const report = (await box.run("doctor --report")).out;
  assert.match(report, /refused •••••• and •••••• at postgres:\/\/me:••••••@db/);
  assert.deepEqual(leaks(report + (await box.ok("log")) + (await exported(box))), []);
});

test("a project's secret is hidden in an export that is made from another folder", async (t) => {
  const box = scratch(t);
  const [file, project] = [box.path("elsewhere/.cursor/mcp.json"), box.path("elsewhere")];
  box.write("elsewhere/.cursor/mcp.json", { mcpServers: { s: { command: "cat", env: { API_KEY: "ZZfar0123" } } } });
  const tap = ["tap", "--client", "cursor", "--name", "s", "--file", file, "--project", project, "--", "cat"];
  await box.ok(tap, { input: "refused ZZfar0123\n" });
  assert.match(await exported(box), /refused ••••••/);
  assert.deepEqual(leaks((await box.ok("log")) + (await exported(box))), []);
});

test("secrets under any name and in a URL stay out of lists, diffs and exports", async (t) => {
  const box = scratch(t);
  const url = await php(box);
  const type = "streamableHttp";
  const [command, ...args] = odd();
  const env = { PRIVATE: "-----BEGIN PRIVATE KEY-----\nZZpem\n-----END PRIVATE KEY-----", DB_PW: "ZZdbpw" };
  box.write(CLINE, {
    mcpServers: {
      path: { type, url: url.replace("/mcp", "/fc-ZZpath0123456789abcdef0123456789ab/mcp") },
      user: { type, url: url.replace("//", "//ZZuser@") },
      query: { type, url: `${url}?ak=ZZak&code=ZZcode`, headers: { "X-Custom": "ZZheader" } },
      local: { command, args: [...args, "--header", "apikey: ZZapikey"], env },
    },
  });
  await box.run("probe");
  const shown = [await box.ok("list"), await box.ok("record on --all"), await box.ok("remove cline/local --dry-run")];
  assert.deepEqual(leaks([...shown, await box.ok("log"), await exported(box)].join("\n")), []);
});

test("a masked export holds the same messages, with only the secrets gone", async (t) => {
  const box = scratch(t);
  const call = (id, values) =>
    JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "echo", arguments: values } });
  const harmless = call(1, { text: "Enter your password:", key: "PROJ-123" });
  const secret = (value, pin) => call(2, { api_keys: [value], pin_token: pin, text: `A=1\nDB_PASSWORD="${value}"\n` });
  await box.ok(["tap", "--", "sh", "-c", "cat > /dev/null"], { input: `${harmless}\n${secret("ZZa", 918273)}\n` });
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
