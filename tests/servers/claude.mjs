// Stands in for Claude Code under `mcplumb trace`. It runs the script that it is given, in which
// `post` sends a request to the base URL of its settings.
import { readFileSync } from "node:fs";
import { request } from "node:http";

function handed(option) {
  const word = process.argv.find((argument) => argument.startsWith(`${option}=`));
  return word && JSON.parse(readFileSync(word.slice(option.length + 1)));
}

const settings = handed("--settings");

/** Gives the response as it starts, with nothing unpacked. */
function post(path, body, headers = {}) {
  const url = URL.canParse(path) ? path : settings.env.ANTHROPIC_BASE_URL + path;
  return new Promise((resolve) => request(url, { method: "POST", headers }, resolve).end(body));
}

const AsyncFunction = (async () => {}).constructor;
const run = new AsyncFunction("post", "settings", "config", process.argv.at(-1));
await run(post, settings, handed("--mcp-config"));
