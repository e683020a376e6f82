import { afterEach, expect, test, vi } from "vitest";
import type { Language } from "../api/bindings";
import { count, say, setLanguage, t } from "./i18n";

function choose(chosen: Language | null, system: string) {
  vi.stubGlobal("navigator", { language: system });
  vi.stubGlobal("document", { documentElement: {} });
  setLanguage(chosen);
}

afterEach(() => vi.unstubAllGlobals());

test.each<[Language | null, string, string, string]>([
  [null, "zh-TW", "zh-CN", "是"],
  [null, "de-DE", "en", "Yes"],
  ["en", "zh-CN", "en", "Yes"],
  ["zh", "en-US", "zh-CN", "是"],
])("with %s chosen on a %s system, the page is in %s", (chosen, system, tag, word) => {
  choose(chosen, system);
  expect(document.documentElement.lang).toBe(tag);
  expect([t("Yes", "是"), say({ en: "Yes", zh: "是" })]).toEqual([word, word]);
});

test.each<[Language, number, string]>([
  ["en", 0, "0 tools"],
  ["en", 1, "1 tool"],
  ["en", 1200, "1,200 tools"],
  ["zh", 1, "1 个工具"],
])("in %s, %i is counted as %s", (language, amount, text) => {
  choose(language, "en");
  expect(count(amount, "{n} tool", "{n} tools", "{n} 个工具")).toBe(text);
});
