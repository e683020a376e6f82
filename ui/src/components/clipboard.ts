import type { Text } from "../api/bindings";
import { say, t } from "../lib/i18n";
import { attempt, toast } from "./Toasts";

interface Content {
  text: string;
  /** Shown once it is copied. */
  notes?: Text[];
}

/** Call it during the click, and before any `await`: WebKit allows a write only then. */
export function copy(content: Content | Promise<Content>) {
  attempt(write(Promise.resolve(content)));
}

async function write(content: Promise<Content>) {
  const blob = content.then(({ text }) => new Blob([text], { type: "text/plain" }));
  const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const [{ notes = [] }] = await Promise.all([content, written]);
  toast({ lines: [t("Copied.", "已复制。"), ...notes.map(say)] });
}
