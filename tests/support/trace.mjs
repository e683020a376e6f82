// A stand-in for Claude Code, for what the real one cannot be made to do.
import { join } from "node:path";
import { SETTINGS, TESTS } from "./scratch.mjs";

/** Gives the arguments of a trace in which it runs a script. */
export function standInClaude(box, url) {
  const program = `#!/bin/sh\nexec '${process.execPath}' '${join(TESTS, "servers/claude.mjs")}' "$@"\n`;
  const path = box.write("bin/claude", program, 0o755);
  box.write(SETTINGS, { env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "in-settings" } });
  return (script, ...args) => ["trace", "--", path, ...args, script];
}

/** A script that sends one request, and prints the response. */
export const asking = (body = { model: "m" }, headers = {}, path = "/v1/messages") =>
  `(await post(${[path, JSON.stringify(body), headers].map((it) => JSON.stringify(it))})).pipe(process.stdout)`;
