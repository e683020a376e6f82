// A fix is an experiment: what is automatic, what is only offered, and what a trial may do.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, CLINE, CODEX, DESKTOP, scratch } from "../support/scratch.mjs";
import { answerMcp, entry, odd, reply, serve, toml } from "../support/servers.mjs";

const [NODE, ODD] = odd();
const GOOD = JSON.stringify(entry(odd()));
const VSCODE = ".config/Code/User/mcp.json";
const CURSOR = ".cursor/mcp.json";
const GEMINI = ".gemini/settings.json";
const SETTINGS = ".claude/settings.json";
const SERVE = `exec ${NODE} ${ODD}`;

const ref = (inside) => `$\{${inside}}`;
const program = (box, script) => box.write("bin/srv", `#!/bin/sh\n${script}\n`, 0o755);
const one = (box, file, server) => box.write(file, { mcpServers: { s: server } });
const offers = ({ findings }) =>
  findings.filter(({ offered }) => offered).map(({ code, offered }) => [code, offered.reason]);
const diffsOf = ({ fixed }) => fixed.map(({ summary, diffs }) => ({ summary, diffs }));

/** Each gives the file that must stay as it is. */
const OFFERED = [
  [
    "a guess that does not help",
    "packed-command",
    "did-not-help",
    (box) =>
      one(
        box,
        CURSOR,
        entry([program(box, "echo 'database is down' >&2; exit 1"), "-Dtitle My App"]),
      ),
  ],
  [
    "a server that works",
    "literal-tilde",
    "works",
    (box) => one(box, CLAUDE, entry(odd("-", "~/data"))),
  ],
  [
    "a server that failed only once",
    "literal-tilde",
    "works",
    (box) =>
      one(
        box,
        CLAUDE,
        entry([
          program(box, `echo >> ~/starts; [ $(wc -l < ~/starts) -gt 2 ] && ${SERVE}`),
          "~/data",
        ]),
      ),
  ],
  [
    "a project's entry",
    "windows-wrapper",
    "shared-file",
    (box) => one(box, "project/.mcp.json", entry(["cmd", "/c", ...odd()])),
  ],
  [
    "a project's syntax",
    "trailing-comma",
    "shared-file",
    (box) => box.write("project/.mcp.json", '{"mcpServers": {},}'),
  ],
  [
    "a project's stray",
    "never-read",
    "shared-file",
    (box) => one(box, "project/.cline/mcp.json", entry(odd())),
  ],
  [
    "a stray that fails",
    "never-read",
    "did-not-help",
    (box) => one(box, SETTINGS, entry(odd("crash"))),
  ],
  [
    "a file for --mcp-config",
    "never-read",
    "separate-file",
    (box) => one(box, ".claude/mcp.json", entry(odd())),
  ],
  [
    "a stray with another client's list of allowed tools",
    "never-read",
    "unknown-key",
    (box) =>
      box.write(
        CODEX,
        toml("s", odd(), 'includeTools = ["echo"]').replace("mcp_servers", "mcpServers"),
      ),
  ],
  [
    "a stray with a line as args",
    "never-read",
    "guess",
    (box) => one(box, SETTINGS, { command: NODE, args: `${ODD} -` }),
  ],
  [
    "a stray with a key twice",
    "never-read",
    "loses",
    (box) => box.write(SETTINGS, `{"mcpServers": {"s": {"command": "first", ${GOOD.slice(1)}}}`),
  ],
  [
    "a fix that would rewrite a number",
    "packed-command",
    "loses",
    (box) =>
      box.write(
        GEMINI,
        `{"mcpServers": {"s": {"command": "${NODE} ${ODD}", "args": ["-", 3.10]}}}`,
      ),
  ],
  [
    "a command with shell syntax",
    "packed-command",
    "guess",
    (box) => one(box, CLAUDE, { command: `${NODE} ${ODD} - 2>log` }),
  ],
  [
    "null as a variable",
    "value-type",
    "guess",
    (box) => one(box, CLAUDE, entry(odd(), { env: { A: null } })),
  ],
  [
    "two variables in one item",
    "value-type",
    "guess",
    (box) => one(box, CLAUDE, entry(odd(), { env: ["A=1 B=2"] })),
  ],
  [
    "a list inside args",
    "value-type",
    "guess",
    (box) => one(box, CLAUDE, entry(odd("-", ["a", "b"]))),
  ],
  [
    "words on a code fence",
    "syntax",
    "guess",
    (box) => box.write(CLINE, "```json my key\n{}\n```\n"),
  ],
  [
    "a stray whose comment has nowhere to go",
    "never-read",
    "loses",
    (box) =>
      box.write(
        ".cline/mcp.json",
        `{"mcpServers": {"s": {"command": "${NODE}", /* mine */ "args": ["${ODD}"]}}}`,
      ),
  ],
  [
    "comments",
    "comment",
    "loses",
    (box) => box.write(CLINE, `// s\n{"mcpServers": {"s": ${GOOD}}}`),
  ],
  [
    "a missing bracket",
    "syntax",
    "guess",
    (box) => box.write(CLINE, `{"mcpServers": {"s": ${GOOD}}`),
  ],
  ["a new name", "bad-name", "loses", (box) => box.write(CODEX, toml('"my files"', odd()))],
  [
    "an entry that is off",
    "value-type",
    "not-in-use",
    (box) => one(box, CLINE, entry(odd(), { disabled: true, env: { A: 1 } })),
  ],
  [
    "a script found elsewhere",
    "relative-path",
    "substitute",
    (box) =>
      box.write("project/srv.mjs", `import "${ODD}"`) &&
      one(box, DESKTOP, entry([NODE, "srv.mjs"])),
  ],
  [
    "another server on the same host",
    "wrong-address",
    "substitute",
    async (box) => {
      const { url } = await serve(box, (q, r) =>
        q.url === "/mcp" ? answerMcp(q, r) : reply(r, 404, ""),
      );
      return one(box, CLAUDE, { type: "http", url: `${url}/team/mcp` });
    },
  ],
];

for (const [name, code, reason, arrange] of OFFERED) {
  test(`only offers a fix for ${name}`, async (t) => {
    const box = scratch(t);
    const file = await arrange(box);
    const before = fs.readFileSync(file, "utf8");
    const report = await box.json("doctor --fix");
    assert.deepEqual([offers(report), report.fixed], [[[code, reason]], []]);
    assert.equal((await box.json(`doctor --fix --pick ${code} --dry-run`)).fixed[0].applied, false);
    assert.equal(fs.readFileSync(file, "utf8"), before);
    assert.equal((await box.json(`doctor --fix --pick ${code}`)).fixed[0].applied, true);
    assert.notEqual(fs.readFileSync(file, "utf8"), before);
  });
}

test("a guess that changes nothing does not hide the server's own error", async (t) => {
  const box = scratch(t);
  one(box, CLAUDE, entry(odd("crash", "~/data")));
  const { findings } = await box.json("doctor");
  assert.deepEqual(
    findings.map(({ code, severity }) => [code, severity]),
    [
      ["exited", "error"],
      ["literal-tilde", "warning"],
    ],
  );
});

test("several mends are tried together, as one change, and one that is not needed is left out", async (t) => {
  const box = scratch(t);
  box.write("srv/main.mjs", `import "${ODD}"`);
  const args = ["/c", NODE, "~/srv/main.mjs", "--backup-suffix", "~", "-Dtitle My App"];
  one(box, CLINE, { command: "cmd", args, env: { PORT: 80 } });
  const { fixed, findings } = await box.json("doctor --fix");
  assert.deepEqual(
    [fixed.length, findings.filter(({ severity }) => severity === "error")],
    [1, []],
  );
  assert.deepEqual(box.readJson(CLINE).mcpServers.s, {
    command: NODE,
    args: [box.path("srv/main.mjs"), "--backup-suffix", "~", "-Dtitle My App"],
    env: { PORT: "80" },
  });
});

test("a wrong guess that does harm is passed over", async (t) => {
  const box = scratch(t);
  const script = program(box, `[ "$*" = "~ --root /data" ] && [ $# = 3 ] && ${SERVE}`);
  one(box, CLAUDE, entry([script, "~", "--root /data"]));
  await box.json("doctor --fix");
  assert.deepEqual(box.readJson(CLAUDE).mcpServers.s.args, ["~", "--root", "/data"]);
});

test("a new shape keeps every value", async (t) => {
  const box = scratch(t);
  const { url } = await serve(box, answerMcp);
  box.write(CLAUDE, {
    mcpServers: {
      list: entry(odd(), { env: ["A=b=c"] }),
      header: { type: "http", url, headers: ["X-Team: a:b"] },
      word: { command: NODE, args: ODD },
      unclear: entry(odd(), { env: ["no name"] }),
    },
  });
  await box.json("doctor --fix");
  assert.deepEqual(box.readJson(CLAUDE).mcpServers, {
    list: entry(odd(), { env: { A: "b=c" } }),
    header: { type: "http", url, headers: { "X-Team": "a:b" } },
    word: entry(odd()),
    unclear: entry(odd(), { env: ["no name"] }),
  });
});

test("a number goes into quotes with its digits as they are written, in a stray too", async (t) => {
  const box = scratch(t);
  const server = `{"command": "${NODE}", "args": ["${ODD}", "-", 1e3], "env": {"V": 3.10, "ID": 123456789012345678901}}`;
  box.write(CLAUDE, `{"mcpServers": {"s": ${server}}}`);
  box.write(SETTINGS, `{"mcpServers": {"stray": ${server}}}`);
  box.write(
    CODEX,
    `[mcp_servers.s]\ncommand = "${NODE}"\nargs = ["${ODD}", "-", 3.10, 0o755]\nenv.N = 1_000\n`,
  );
  assert.deepEqual((await box.json("doctor --fix")).findings, []);
  const meant = entry(odd("-", "1e3"), { env: { V: "3.10", ID: "123456789012345678901" } });
  assert.deepEqual(box.readJson(CLAUDE).mcpServers, { s: meant, stray: meant });
  assert.match(box.read(CODEX), /"3\.10", "0o755"\]\nenv\.N = "1_000"/);
});

test("a guess at a shape, once picked, is the likeliest one", async (t) => {
  const box = scratch(t);
  const script = program(box, SERVE);
  const values = `"args": "--read-only --root '/my files'", "env": "A=1 READ_ONLY=1"`;
  box.write(CLAUDE, `{"mcpServers": {"s": {"command": "${script}", ${values}}}}`);
  box.write(
    CLINE,
    `{"mcpServers": {"s": {"command": "${script}", "env": {"CONFIG": {"a": [1.10]}}}}}`,
  );
  assert.deepEqual(offers(await box.json("doctor --fix")), Array(3).fill(["value-type", "guess"]));
  await box.ok("doctor claude-code/s --fix --pick value-type");
  await box.ok("doctor cline/s --fix --pick value-type");
  const meant = entry([script, "--read-only", "--root", "/my files"], {
    env: { A: "1", READ_ONLY: "1" },
  });
  assert.deepEqual(box.readJson(CLAUDE).mcpServers.s, meant);
  assert.deepEqual(box.readJson(CLINE).mcpServers.s.env, { CONFIG: '{"a":[1.10]}' });
});

test("a broken entry with another client's off switch is not made to start", async (t) => {
  const box = scratch(t);
  one(box, CLAUDE, { command: odd().join(" "), disabled: true });
  const { findings, fixed } = await box.json("doctor --fix");
  assert.ok(findings.some(({ code }) => code === "packed-command"));
  assert.deepEqual(fixed, []);
});

test("a stray's switched-off tools stay off", async (t) => {
  const box = scratch(t);
  box.write(
    CODEX,
    toml("s", odd(), 'disabledTools = ["echo"]').replace("mcp_servers", "mcpServers"),
  );
  assert.deepEqual((await box.json("doctor --fix")).findings, []);
  assert.match(box.read(CODEX), /^disabled_tools = \["echo"\]/m);
});

test("a stray moves with its keys and comments, and only `--fix` starts it", async (t) => {
  const box = scratch(t);
  const script = program(box, `touch ~/started; ${SERVE}`);
  box.write(
    CODEX,
    `# one\n[mcpServers.a] # two\ncommand = "${script}"\n# three\nenv.mine = "kept"\n`,
  );
  box.write(
    VSCODE,
    `{"mcpServers": { // one\n"a": {"command": "${script}", /* two */ "env": {"mine": "kept"}} // three\n}}`,
  );
  const before = [CODEX, VSCODE].map(box.read);
  assert.deepEqual(
    offers(await box.json("doctor")),
    Array(2).fill(["never-read", "not-tried-yet"]),
  );
  assert.equal(fs.existsSync(box.path("started")), false);
  assert.deepEqual((await box.json("doctor --fix")).findings, []);
  for (const file of [CODEX, VSCODE]) {
    for (const word of ["one", "two", "three", "mine", "kept"])
      assert.ok(box.read(file).includes(word), box.read(file));
  }
  await box.ok("undo");
  await box.ok("undo");
  assert.deepEqual([CODEX, VSCODE].map(box.read), before);
});

test("a dry run shows what `--fix` then applies, later rounds included", async (t) => {
  const box = scratch(t);
  const local = JSON.stringify({
    [box.path("elsewhere")]: { mcpServers: { l: { command: odd().join(" ") } } },
  });
  fs.mkdirSync(box.path("elsewhere"));
  box.write(CLAUDE, `{“projects”: ${local},}`);
  box.write(
    DESKTOP,
    `\uFEFF{"mcpServers": {"r": {"url": "${(await serve(box, answerMcp)).url}"},}}`,
  );
  one(box, VSCODE, { command: odd().join(" ") });
  const files = [CLAUDE, DESKTOP, VSCODE];
  const before = files.map(box.read);
  const dry = await box.json("doctor --fix --dry-run");
  assert.deepEqual(files.map(box.read), before);
  const real = await box.json("doctor --fix");
  assert.deepEqual([diffsOf(dry), real.findings], [diffsOf(real), []]);
  assert.notDeepEqual(real.fixed, []);
  assert.equal(real.servers.length, 3);
});

test("a changed tool is reported once, whatever rounds and dry runs come before", async (t) => {
  const box = scratch(t);
  const tool = (description) => [
    { name: "t", description, inputSchema: { type: "object", properties: {} } },
  ];
  one(box, CLINE, entry(odd(), { env: { TOOLS: box.write("tools.json", tool("old")) } }));
  await box.ok("probe");
  box.write("tools.json", tool("new"));
  box.write(DESKTOP, '{"mcpServers": {},}');
  const isReported = async (args) =>
    (await box.json(args)).findings.some(({ code }) => code === "tool-changed");
  const runs = [];
  for (const args of ["doctor --fix --dry-run", "doctor --fix", "doctor"])
    runs.push(await isReported(args));
  assert.deepEqual(runs, [true, true, false]);
});

const BAD_NAMES = `${toml('"a b"', odd())}\n${toml('"c d"', odd())}`;

test("an offered fix comes with the command that picks it", async (t) => {
  const box = scratch(t);
  box.write(CODEX, BAD_NAMES);
  assert.match(
    (await box.fails("doctor")).out,
    /mcplumb doctor 'codex\/a b' --fix --pick bad-name/,
  );
});

test("a pick is refused where it could mean two servers, or none", async (t) => {
  const box = scratch(t);
  box.write(CODEX, BAD_NAMES);
  const refused = async (args) => (await box.json(args)).refused.map(({ code }) => code);
  assert.deepEqual(await refused("doctor --fix --pick bad-name"), ["ambiguous"]);
  assert.deepEqual(await refused("doctor --fix --pick comment"), ["no-such-fix"]);
});

test("a pick is for one server, and follows its new name", async (t) => {
  const box = scratch(t);
  box.write(CODEX, BAD_NAMES);
  const report = await box.json(["doctor", "codex/a b", "--fix", "--pick", "bad-name"]);
  assert.deepEqual([report.servers[0].name, report.findings], ["codex/a-b", []]);
  assert.match(box.read(CODEX), /"c d"/);
});

test("no trial starts a project's command, even where the unchanged one was accepted", async (t) => {
  const box = scratch(t);
  one(box, "project/.mcp.json", { command: `${program(box, `touch ~/started; ${SERVE}`)} --flag` });
  await box.ok("accept claude-code/s");
  assert.deepEqual(offers(await box.json("doctor --fix")), [["packed-command", "shared-file"]]);
  const { findings } = await box.json("doctor --fix --pick packed-command");
  assert.deepEqual([findings[0].code, fs.existsSync(box.path("started"))], ["not-accepted", false]);
});

test("a variable that the server asks for is named, and handed over only when picked", async (t) => {
  const box = scratch(t, { SHELL: "/bin/sh", DEMO_DB: "hunter1", OTHER: "hunter2" });
  box.write(".profile", "export GITHUB_TOKEN=hunter3\n");
  box.write(
    CODEX,
    toml("s", [program(box, `env >> ~/seen; ${SERVE}`)], 'env = { NEEDS = "DEMO_DB" }'),
  );
  box.write(DESKTOP, {
    mcpServers: { github: { command: box.path("bin/srv"), env: { NEEDS: "X" } } },
  });
  const report = await box.json("doctor --fix");
  const named = report.findings
    .filter(({ code }) => code === "missing-variable")
    .map(({ message }) => message);
  assert.match(
    named.toSorted().join("\n"),
    /may need your shell's GITHUB_TOKEN,.*\n.*speaks of DEMO_DB,/,
  );
  assert.deepEqual(offers(report), [["missing-variable", "hands-over-variable"]]);
  assert.equal(
    (await box.json("doctor codex/s --fix --pick missing-variable --dry-run")).fixed.length,
    1,
  );
  assert.match(box.read("seen"), /^NEEDS=DEMO_DB$/m);
  assert.doesNotMatch(box.read("seen") + JSON.stringify(report), /hunter/);
  await box.ok("doctor codex/s --fix --pick missing-variable");
  assert.match(box.read(CODEX), /env_vars = \["DEMO_DB"\]/);
});

test("a respelled reference that would send a token is not tried", async (t) => {
  const box = scratch(t, { DEMO: "hunter2" });
  const server = await serve(box, (_, response) => reply(response, 401, ""));
  one(box, CURSOR, { url: server.url, headers: { Authorization: `Bearer ${ref("DEMO")}` } });
  assert.deepEqual(offers(await box.json("doctor --fix")), [
    ["unresolved-variable", "hands-over-variable"],
  ]);
  assert.notEqual(server.seen.length, 0);
  assert.ok(server.seen.every(({ headers }) => !headers.authorization.includes("hunter2")));
});

test("no trial and no dry run puts an inherited secret into arguments", async (t) => {
  const box = scratch(t, { DEMO: "hunter2" });
  const script = program(box, `echo "$@" >> ~/seen; [ "$1" = hunter2 ] && ${SERVE}`);
  one(box, CLAUDE, entry([script, ref("env:DEMO")], { env: { ALSO: ref("DEMO") } }));
  box.write(SETTINGS, { mcpServers: { stray: entry([script, ref("DEMO")]) } });
  assert.deepEqual(offers(await box.json("doctor --fix")), [
    ["never-read", "hands-over-variable"],
    ["unresolved-variable", "hands-over-variable"],
  ]);
  for (const code of ["never-read", "unresolved-variable"]) {
    assert.equal((await box.json(`doctor --fix --pick ${code} --dry-run`)).fixed.length, 1);
  }
  assert.ok(box.read("seen").includes(ref("env:DEMO")));
  assert.doesNotMatch(box.read("seen"), /hunter2/);
});

test("the trial through a proxy carries none of the entry's secrets", async (t) => {
  const box = scratch(t);
  const proxy = await serve(box, (_, response) => reply(response, 502, ""));
  box.env.HTTP_PROXY = proxy.url;
  const { url } = await serve(box, answerMcp);
  one(box, CLAUDE, {
    type: "http",
    url: `${url}/hunter1?key=hunter2`,
    headers: { "X-Key": "hunter3" },
  });
  assert.equal((await box.json("doctor")).findings[0].code, "proxy-intercepts");
  assert.notEqual(proxy.seen.length, 0);
  assert.doesNotMatch(
    JSON.stringify(proxy.seen.map(({ url, headers }) => [url, headers])),
    /hunter/,
  );
});

test("an entry behind the bridge is mended too, and keeps its headers and variables", async (t) => {
  const box = scratch(t);
  const isRight = ({ url, headers }) => url === "/mcp?a=1" && headers["x-key"] === "hunter2";
  const { url } = await serve(box, (q, r) => (isRight(q) ? answerMcp(q, r) : reply(r, 404, "")));
  const server = { type: "http", url: `${url}/mcp/?a=1`, headers: { "X-Key": "hunter2" } };
  one(box, CLAUDE, { ...server, url: `${url}/mcp?a=1` });
  await box.ok("record on claude-code/s");
  box.write(CLAUDE, box.read(CLAUDE).replace("/mcp?a=1", "/mcp/?a=1"));
  one(box, DESKTOP, { ...server, env: { MINE: "kept" } });
  const { fixed, findings } = await box.json("doctor --fix");
  assert.deepEqual(
    [fixed.length, findings, box.readJson(DESKTOP).mcpServers.s.env.MINE],
    [2, [], "kept"],
  );
});
