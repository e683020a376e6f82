// What each version stored.
import fs from "node:fs";
import { join } from "node:path";
import { DATA, TESTS } from "./scratch.mjs";

/** Makes a copy of the sample the data folder, and gives the sample's own folder. */
export function installSample(box, format) {
  const sample = join(TESTS, "samples", format);
  fs.cpSync(sample, box.path(DATA), { recursive: true });
  return sample;
}
