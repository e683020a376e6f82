// Two projects whose folders and servers share their names.
import { entry, odd } from "./servers.mjs";

/** A server whose every tool answers with this word. */
export const saying = (word, env = {}) =>
  entry(odd(), {
    env: { RESULT: JSON.stringify({ content: [{ type: "text", text: word }] }), ...env },
  });

/** Each has an accepted server `db` in its `.mcp.json`. Returns the options that run a command in each. */
export async function twoProjects(box) {
  const folders = {};
  for (const stage of ["staging", "production"]) {
    box.write(`${stage}/app/.mcp.json`, { mcpServers: { db: saying(`on ${stage}`) } });
    folders[stage] = { cwd: box.path(`${stage}/app`) };
    await box.ok("accept claude-code/db", folders[stage]);
  }
  return folders;
}
