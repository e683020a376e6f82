// What a request to the model holds of the fixture servers' tools.
import { INSTRUCTIONS } from "./tools.mjs";

/**
 * How each client words what it sends outside its list of tools. `name` is a tool's. A match is
 * taken out of the text before the next wording is tried.
 */
const WORDINGS = {
  "claude-code": [/(?<=\n)(?<name>mcp__\S+)$\n?/gm, `^## .*\n${INSTRUCTIONS}\n*`],
  codex: [/^- mcp__.*\n/gm],
  gemini: [`^The following are instructions .*\n.*\n${INSTRUCTIONS}\n.*\n`],
  qwen: [
    /^#### .*\n(?=- "mcp__)/gm,
    /^- "(?<name>mcp__[^"]+)": .*\n/gm,
    `^### .*\n${INSTRUCTIONS}\n`,
  ],
  opencode: [`^ *<server name=.*\n *${INSTRUCTIONS}\n.*\n`],
};
WORDINGS.kilo = WORDINGS.opencode;

function* texts(value) {
  if (typeof value === "string") yield value;
  else for (const inner of Object.values(value ?? {})) yield* texts(inner);
}

/** The fixture `bare` has no description, so that a client may make one up. */
const isFixture = ({ name, description = "" }) =>
  name !== undefined &&
  /^(\[s\d+-|\[untagged|Execute MCP tool|This tool is part of|$)/.test(description);

function* definitions(tools, namespace) {
  for (const tool of tools) {
    if (tool.functionDeclarations) yield* definitions(tool.functionDeclarations);
    else if (tool.type === "namespace") {
      const inner = [...definitions(tool.tools, `${tool.name}.`)];
      if (inner.length > 0) yield* [{ text: JSON.stringify({ ...tool, tools: [] }) }, ...inner];
    } else if (isFixture(tool.function ?? tool)) {
      const { cache_control: _, defer_loading: isLoaded, ...sent } = tool;
      const name = (namespace ?? "") + (tool.function ?? tool).name;
      yield { name, text: JSON.stringify(sent), isLoaded };
    }
  }
}

function partsOf({ tools = [], ...rest }, client) {
  const parts = [...definitions(tools)];
  for (const text of texts(rest)) {
    // A search's result, in Qwen Code.
    for (const [, json] of text.matchAll(/^<function>(.*)<\/function>$/gm))
      parts.push({ name: JSON.parse(json).name, text: json, isLoaded: true });
    let unread = text;
    for (const wording of WORDINGS[client.id] ?? []) {
      const pattern = new RegExp(wording, "gm");
      for (const match of unread.matchAll(pattern))
        parts.push({ name: match.groups?.name, text: match[0] });
      unread = unread.replace(pattern, "");
    }
    // So that a client which starts to send them does not go unnoticed.
    if (unread.includes(INSTRUCTIONS)) parts.push({ text: INSTRUCTIONS });
  }
  return parts;
}

/**
 * The parts of the request that has most, since a client may also ask for a title or a summary.
 * Each is `{ text }`, with a `name` if it is a tool's, and `isLoaded` if the model asked for it.
 */
export function offered(client, requests) {
  const all = requests.map((request) => partsOf(request, client));
  return all.reduce((most, parts) => (parts.length >= most.length ? parts : most), []);
}
