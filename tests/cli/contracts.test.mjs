// What a server's CI runs: a file of calls, a single call, and a snapshot.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scratch } from "../support/scratch.mjs";
import { forms, greeting, odd, python } from "../support/servers.mjs";

test("a file written by hand runs in its order on the server that is given, past a crash", async (t) => {
  const box = scratch(t);
  const calls = [
    {
      name: "z <first> & \u001b",
      tool: "echo",
      arguments: { a: 1 },
      expect: { $text: { $matches: '"a": ?1' } },
    },
    { name: "crashes", tool: "die" },
    { name: "hangs", tool: "hang" },
    { name: "fails as it should", tool: "fail", expect: { $error: true } },
    { name: "wrong", tool: "echo", expect: { $text: { $contains: "tiger" } } },
  ];
  box.write(
    "project/calls.json",
    `\uFEFF${JSON.stringify({ calls }, null, 2).replaceAll("\n", "\r\n")}`,
  );
  assert.match(
    (await box.fails("saved run --file calls.json")).err,
    /give the server on the command line/,
  );
  const run = "saved run --file calls.json --timeout 1 --junit out/report.xml --".split(" ");
  const { out } = await box.fails([...run, ...odd()]);
  assert.deepEqual(out.match(/^[✓✗]/gm), ["✓", "✗", "✗", "✓", "✗"]);
  assert.match(out, /expected: {"\$contains":"tiger"}\n.* got: "/);
  const read =
    "import xml.etree.ElementTree as E; s = E.parse('out/report.xml').getroot()[0]; print(s.get('failures'), s.get('errors'), s[0].get('name'), [[f.tag for f in c] for c in s])";
  assert.equal(
    await box.output(python("mcp-1", "-c", read)),
    "1 2 z <first> & \uFFFD [[], ['error'], ['error'], [], ['failure']]\n",
  );
});

test("a slip in the file is named, and nothing runs", async (t) => {
  const box = scratch(t);
  for (const [text, words] of [
    ['{"calls": [{"tool": "echo", "expected": {}}]}', /unknown field `expected`/],
    ['{\n // mine\n "calls": []}', /no comments/],
    [
      '{"calls": [{"tool": "echo"}, {"tool": "a", "expect": {"a": {"$matches": "("}}}]}',
      /no regular expression/,
    ],
    ['{"calls": [{"name": "empty"}]}', /exactly one of tool/],
    ['{"mcplumbCalls": 9, "more": 1}', /newer mcplumb/],
  ]) {
    const { err } = await box.run([
      "saved",
      "run",
      "--file",
      box.write("calls.json", text),
      "--",
      ...odd(),
    ]);
    assert.match(err, words);
  }
  assert.deepEqual(await box.frames(), []);
});

test("`call` types its arguments by the schema, and names what is near", async (t) => {
  const box = scratch(t);
  const call = (words) => box.run(["call", ...words.split(" "), "--", ...forms()]);
  const { out } = await call(
    'everything id=9007199254740993 title=007 note=1 limits={"a":1} --save s',
  );
  assert.equal(out, "got 9007199254740993\n");
  const sent = '{"id":9007199254740993,"title":"007","note":"1","limits":{"a":1}}';
  assert.ok((await box.ok("saved list --json")).includes(`"arguments": ${sent}`));
  assert.match((await call("everything id=x")).err, /id is not of the type integer/);
  assert.match((await call("everything titel=x")).err, /nearest names are: title/);
  assert.match((await call("evrything")).err, /nearest names are: everything/);
});

test("a failed call shows the server's stderr, without what it logged about discovery", async (t) => {
  const box = scratch(t);
  const source = await box.output(["cat", greeting()[1]]);
  const failing = (how) => {
    const code = source.replace(
      "    return [TextContent",
      `    import os, sys; print("no disk", file=sys.stderr, flush=True); ${how}\n$&`,
    );
    return box.fails([
      "call",
      "get_greeting",
      "language=en",
      "name=A",
      "--",
      ...python("mcp-1", box.write("s.py", code)),
    ]);
  };
  for (const how of ["raise OSError()", "os._exit(3)"]) {
    const { err } = await failing(how);
    assert.match(err, /\| no disk/);
    assert.doesNotMatch(err, /validation error/);
  }
});

test("a snapshot tells breaking changes from harmless ones", async (t) => {
  const box = scratch(t);
  const tool = (name, properties, more) => ({
    name,
    description: name[0],
    inputSchema: { type: "object", properties, ...more },
  });
  const [text, whole] = [{ type: "string" }, { type: "integer" }];
  const show = (tools, ...flags) =>
    box.run([
      "show",
      "--snapshot",
      "s.json",
      ...flags,
      "--env",
      `TOOLS=${JSON.stringify(tools)}`,
      "--",
      ...odd(),
    ]);
  const before = [
    tool("a", {}),
    tool("b", { n: text }),
    tool("c", { n: { type: "number" } }),
    tool("d", {}),
    tool("e", {}),
  ];
  assert.match((await show(before)).err, /--update/);
  assert.equal((await show(before, "--update")).status, 0);
  const written = box.read("project/s.json");
  assert.equal((await show(before.toReversed())).status, 0);

  const after = [
    tool("b2", { n: text }),
    tool("c", { n: whole }),
    tool("d", { n: text }, { required: ["n"] }),
    tool("e", { n: text }),
    tool("f", {}),
  ];
  const { status, out } = await show(after);
  assert.deepEqual(out.split("\n").slice(0, -2), [
    "breaking  tool a: removed",
    "breaking  tool b: renamed to b2",
    "breaking  tool c: the argument n takes less: type number → integer",
    "breaking  tool d: the argument n is now required",
    "harmless  tool e: changed at /inputSchema/properties/n",
    "harmless  tool f: added",
  ]);
  assert.deepEqual([status, box.read("project/s.json")], [1, written]);
  box.write("project/s.json", "my notes");
  assert.equal((await show(after, "--update")).status, 1);
  assert.equal(box.read("project/s.json"), "my notes");
});

test("two connections are compared call by call", async (t) => {
  const box = scratch(t);
  for (const name of ["A", "B"])
    await box.ok(["call", "get_greeting", "language=en", `name=${name}`, "--", ...greeting()]);
  const { calls } = await box.json("log --compare 1 2");
  assert.deepEqual(
    calls.map((call) => [call.method, call.requests_differ, call.answers_differ]),
    [
      ["initialize", false, false],
      ["tools/list", false, false],
      ["tools/call", true, true],
    ],
  );
});

test("a run hides an inherited secret, and takes no missing tool for an expected error", async (t) => {
  const RESULT = '{"isError":true,"content":[{"type":"text","text":"refused plumtree-fake-88"}]}';
  const box = scratch(t, { SHOP: "plumtree-fake-88", RESULT });
  const calls = [{ tool: "echo" }, { tool: "ecoh", expect: { $error: true } }];
  box.write("project/calls.json", { variables: ["SHOP"], calls });
  const { out } = await box.fails([
    ..."saved run --file calls.json --junit r.xml --".split(" "),
    ...odd(),
  ]);
  assert.match(out, /refused •+.*✗ ecoh\n.*lists no tool ecoh/s);
  assert.doesNotMatch(box.read("project/r.xml"), /plumtree/);
  await box.fails("saved run --file missing.json --junit r.xml");
  assert.match(box.read("project/r.xml"), /did not finish/);
});
