// Fixes that are only offered, and picking one.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { offers, SERVE, writeScript, writeServer } from "../support/fixes.mjs";
import {
  CLAUDE,
  CLINE,
  CODEX,
  CURSOR,
  DESKTOP,
  GEMINI,
  SETTINGS,
  scratch,
} from "../support/scratch.mjs";
import { answerMcp, entry, GOOD, NODE, ODD, odd, reply, serve, toml } from "../support/servers.mjs";

const BAD_NAMES = `${toml('"a b"', odd())}\n${toml('"c d"', odd())}`;

/** Each gives the file that must stay as it is. */
const OFFERED = [
  [
    "a guess that does not help",
    "packed-command",
    "did-not-help",
    (box) =>
      writeServer(
        box,
        CURSOR,
        entry([writeScript(box, "echo 'database is down' >&2; exit 1"), "-Dtitle My App"]),
      ),
  ],
  [
    "a server that works",
    "literal-tilde",
    "works",
    (box) => writeServer(box, CLAUDE, entry(odd("-", "~/data"))),
  ],
  [
    "a server that failed only once",
    "literal-tilde",
    "works",
    (box) =>
      writeServer(
        box,
        CLAUDE,
        entry([
          writeScript(box, `echo >> ~/starts; [ $(wc -l < ~/starts) -gt 2 ] && ${SERVE}`),
          "~/data",
        ]),
      ),
  ],
  [
    "a project's entry",
    "windows-wrapper",
    "shared-file",
    (box) => writeServer(box, "project/.mcp.json", entry(["cmd", "/c", ...odd()])),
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
    (box) => writeServer(box, "project/.cline/mcp.json", entry(odd())),
  ],
  [
    "a stray that fails",
    "never-read",
    "did-not-help",
    (box) => writeServer(box, SETTINGS, entry(odd("crash"))),
  ],
  [
    "a file for --mcp-config",
    "never-read",
    "separate-file",
    (box) => writeServer(box, ".claude/mcp.json", entry(odd())),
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
    (box) => writeServer(box, SETTINGS, { command: NODE, args: `${ODD} -` }),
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
    (box) => writeServer(box, CLAUDE, { command: `${NODE} ${ODD} - 2>log` }),
  ],
  [
    "null as a variable",
    "value-type",
    "guess",
    (box) => writeServer(box, CLAUDE, entry(odd(), { env: { A: null } })),
  ],
  [
    "two variables in one item",
    "value-type",
    "guess",
    (box) => writeServer(box, CLAUDE, entry(odd(), { env: ["A=1 B=2"] })),
  ],
  [
    "a list inside args",
    "value-type",
    "guess",
    (box) => writeServer(box, CLAUDE, entry(odd("-", ["a", "b"]))),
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
    (box) => writeServer(box, CLINE, entry(odd(), { disabled: true, env: { A: 1 } })),
  ],
  [
    "a script found elsewhere",
    "relative-path",
    "substitute",
    (box) => {
      box.write("project/srv.mjs", `import "${ODD}"`);
      return writeServer(box, DESKTOP, entry([NODE, "srv.mjs"]));
    },
  ],
  [
    "another server on the same host",
    "wrong-address",
    "substitute",
    async (box) => {
      const { url } = await serve(box, (q, r) =>
        q.url === "/mcp" ? answerMcp(q, r) : reply(r, 404, ""),
      );
      return writeServer(box, CLAUDE, { type: "http", url: `${url}/team/mcp` });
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
  const misspelt = await box.run("doctor --fix --pick bad-nmae");
  assert.deepEqual([misspelt.status, /no such code/.test(misspelt.err)], [2, true]);
});

test("a pick is for one server, and follows its new name", async (t) => {
  const box = scratch(t);
  box.write(CODEX, BAD_NAMES);
  const report = await box.json(["doctor", "codex/a b", "--fix", "--pick", "bad-name"]);
  assert.deepEqual([report.servers[0].name, report.findings], ["codex/a-b", []]);
  assert.match(box.read(CODEX), /"c d"/);
});
