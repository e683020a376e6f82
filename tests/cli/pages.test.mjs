// What the doctor and the context cost make of tools' pages.
import assert from "node:assert/strict";
import { test } from "node:test";
import { page, pageServer, tool } from "../support/pages.mjs";
import { DESKTOP, scratch, VSCODE } from "../support/scratch.mjs";

async function doctorOn(t, uris, resources, listed) {
  const box = scratch(t);
  const tools = uris.map((resourceUri, index) => tool(`show${index}`, { resourceUri }));
  const server = pageServer(box, "own", { tools, resources, listed });
  box.write(DESKTOP, { mcpServers: { own: server.entry } });
  const { status, out } = await box.run("doctor claude-desktop/own");
  assert.equal(status, 0, out);
  assert.deepEqual(server.called(), []);
  return { out, codes: out.match(/page-[a-z-]+/g) ?? [] };
}

test("the doctor says nothing of a sound page, as text or as a blob", async (t) => {
  const { mimeType, text } = page("你好");
  const resources = {
    "ui://a": page("a"),
    "ui://b": { mimeType, blob: Buffer.from(text).toString("base64") },
  };
  assert.deepEqual((await doctorOn(t, ["ui://a", "ui://b"], resources)).codes, []);
});

test("the doctor names each page that is missing or has the wrong type, once", async (t) => {
  const uris = ["ui://gone", "ui://gone", "ui://plain", "https://example.test/a.html"];
  const resources = { "ui://plain": { ...page("a"), mimeType: "text/html" } };
  const { out, codes } = await doctorOn(t, uris, resources);
  assert.deepEqual(codes, ["page-missing", "page-missing", "page-type"]);
  assert.match(out, /does not begin with ui:\/\/.*ui:\/\/gone.*Resource not found/s);
  assert.match(out, /ui:\/\/plain of the tool show2 .* wrong type.*"text\/html"/s);
});

test("a server that dies of one page has its other pages left unjudged", async (t) => {
  const resources = { "ui://a": "die", "ui://b": page("b") };
  const { out, codes } = await doctorOn(t, ["ui://a", "ui://b"], resources);
  assert.deepEqual(codes, ["page-missing"]);
  assert.match(out, /page ui:\/\/a of the tool show0 .*status 3.*its stderr/s);
});

test("a policy is also taken from the list of resources", async (t) => {
  const listed = [{ uri: "ui://a", name: "a", _meta: { ui: { csp: { connectDomains: ["*"] } } } }];
  const { codes } = await doctorOn(t, ["ui://a"], { "ui://a": page("a") }, listed);
  assert.deepEqual(codes, ["page-policy"]);
});

test("a tool that is only for a page costs no context", async (t) => {
  const box = scratch(t);
  const tools = [tool("show"), tool("poll", { visibility: ["app"] })];
  const { entry } = pageServer(box, "own", { tools, resources: {} });
  box.write(DESKTOP, { mcpServers: { own: entry } });
  box.write(VSCODE, { servers: { own: { type: "stdio", ...entry } } });
  await box.ok("doctor");
  const cost = await box.json("tools");
  assert.equal(cost.servers.length, 2);
  for (const server of cost.servers) {
    const [poll, show] = cost.tools.filter(({ id }) => id === server.id);
    assert.deepEqual([poll.tool, poll.enabled, show.enabled], ["poll", false, true]);
    assert.equal(server.tokens, show.tokens);
  }
});
