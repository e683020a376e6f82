// The compilers demand two strings for each text. This checks that the second is a translation of the first.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, TESTS } from "../support/scratch.mjs";

const STRING = String.raw`("(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|\x60[^\x60]*\x60)`;
const VALUES = /\$\{[^}]*\}|\{[\w:.?]*\}/g;

function sources(folder, ending) {
  const root = join(TESTS, "..", folder);
  const files = fs.readdirSync(root, { recursive: true }).filter((file) => ending.test(file));
  assert.notEqual(files.length, 0, folder);
  return files.map((file) => fs.readFileSync(join(root, file), "utf8"));
}

for (const [folder, ending, call] of [
  ["src-tauri", /\.rs$/, "text!"],
  ["ui/src", /\.tsx?$/, "t"],
]) {
  test(`every text in ${folder} is in Chinese too, with the same values`, () => {
    const pattern = new RegExp(String.raw`\b${call}\(\s*${STRING},\s*${STRING}`, "g");
    const pairs = sources(folder, ending).flatMap((source) => [...source.matchAll(pattern)]);
    assert.ok(pairs.length > 300);
    // A value that has both languages is given to each side in that side's own.
    const values = (text, language) =>
      String([...new Set(text.replaceAll(`.${language}}`, "}").match(VALUES))].sort());
    const hasWords = (text) => /[a-z]{3}/.test(text.replace(VALUES, ""));
    const isWrong = ([, en, zh]) =>
      values(en, "en") !== values(zh, "zh") || (hasWords(en) && !/\p{Script=Han}/u.test(zh));
    assert.deepEqual(
      pairs.filter(isWrong).map(([, en, zh]) => `${en} ${zh}`),
      [],
    );
  });
}

test("no words stand in the markup outside a translation", () => {
  const bare =
    /(?<![=-])>\s*([A-Z][a-z]+(?: [a-z]+)*[.…]?)\s*<\/|(?:aria-label|title|placeholder)="([A-Z][a-z]+[^"]*)"/g;
  const found = sources("ui/src", /\.tsx$/).flatMap((source) => [...source.matchAll(bare)]);

  assert.deepEqual(
    found.map(([, text, attribute]) => text ?? attribute),
    [],
  );
});

test("every line of every help is in the user's language", async (t) => {
  const box = scratch(t);
  const commands = [[]];
  for (const words of commands) {
    const english = await box.ok([...words, "--help"]);
    const chinese = await box.ok([...words, "--help"], { env: { LANG: "zh_CN.UTF-8" } });
    assert.doesNotMatch(english, /[一-龥]/);
    assert.match(chinese, /^.*[一-龥].*\n\n用法：mcplumb/);
    const sentences = english.split(/\n| {2,}/).filter((text) => /^[A-Z][a-z]/.test(text));
    assert.deepEqual(
      sentences.filter((text) => chinese.includes(text)),
      [],
      chinese,
    );
    const listed = english.match(/^Commands:\n((?: .*\n)*)/m)?.[1] ?? "";
    for (const [, name] of listed.matchAll(/^ {2}(?!help)([a-z-]+)/gm))
      commands.push([...words, name]);
  }
  assert.ok(commands.some((words) => words.join(" ") === "set use"));
});
