// Putting frames into the log, and reading its exports.
import assert from "node:assert/strict";
import { har } from "har-validator";

const SILENT = ["sh", "-c", "cat > /dev/null"];

export const notification = (params) =>
  `${JSON.stringify({ jsonrpc: "2.0", method: "note", params })}\n`;

export const record = (box, name, input) =>
  box.ok(["tap", "--name", name, "--", ...SILENT], { input });

export const lines = (text) => text.trimEnd().split("\n");

export async function validHar(box, filter = "") {
  await box.ok(["log", "--export", "out.har", "--", filter]);
  const file = box.readJson("project/out.har");
  await har(file).catch((error) => assert.fail(JSON.stringify(error.errors)));
  return file.log;
}
