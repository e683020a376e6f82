import type { Language, Text } from "../api/bindings";

let current: Language = "en";

/** The app is mounted anew after this, so no component needs to subscribe. */
export function setLanguage(chosen: Language | null) {
  current = chosen ?? (navigator.language.startsWith("zh") ? "zh" : "en");
  document.documentElement.lang = current === "zh" ? "zh-CN" : "en";
  return current;
}

/** Both languages stand side by side, so a missing translation does not compile. */
export function t(en: string, zh: string) {
  return current === "zh" ? zh : en;
}

export function say(text: Text) {
  return text[current];
}

export function count(amount: number, one: string, many: string, zh: string) {
  const shown = amount.toLocaleString("en");
  return `${shown} ${t(amount === 1 ? one : many, zh)}`;
}
