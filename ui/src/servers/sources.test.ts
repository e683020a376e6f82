import { expect, test } from "vitest";
import { overview } from "../testing/samples";
import { sourceName } from "./sources";

test.each([
  ["cline", "user", null, "Cline"],
  ["unknown", "user", null, "unknown"],
  ["cline", "project@app", "/home/al/shop/app", "Cline · project · ~/shop/app"],
  ["cline", "file@/home/al/@work/mcp.json", null, "Cline · file · ~/@work/mcp.json"],
])("%s, in the scope %s and the project %s, is named %s", (client, scope, project, name) => {
  expect(sourceName(overview(), { client, scope, project })).toBe(name);
});
