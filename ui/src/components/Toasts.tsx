import { X } from "lucide-react";
import type { Problem } from "../api/bindings";
import { asProblem } from "../api/client";
import { say, t } from "../lib/i18n";
import { createStore } from "../lib/store";
import { Button } from "./Button";
import { Note } from "./Note";

interface Toast {
  lines: string[];
  problem?: Problem;
  action?: [label: string, run: () => void];
}

const SECONDS = 8;
const current = createStore<Toast | null>(null);

export function toast(shown: Toast) {
  current.set(shown);
  // A failure stays until it is dismissed.
  if (!shown.problem)
    setTimeout(() => current.get() === shown && current.set(null), SECONDS * 1000);
}

/** For work that has no place of its own to show a failure. */
export function attempt(work: Promise<unknown>) {
  work.catch((error: unknown) => {
    const problem = asProblem(error);
    toast({
      problem,
      lines: [problem.message, problem.fix].flatMap((text) => (text ? say(text) : [])),
    });
  });
}

export function copy(text: Promise<string>) {
  // WebKit allows a write only during the click, so it is given the promise.
  const item = new ClipboardItem({
    "text/plain": text.then((content) => new Blob([content], { type: "text/plain" })),
  });
  attempt(
    Promise.all([text, navigator.clipboard.write([item])]).then(() =>
      toast({ lines: [t("Copied.", "已复制。")] }),
    ),
  );
}

export function Toasts() {
  const shown = current.useValue();
  const act = () => {
    current.set(null);
    shown?.action?.[1]();
  };
  return (
    <div className="toasts" role="status">
      {shown && (
        <Note severity={shown.problem && "error"}>
          <div className="row">
            <strong className="grow">{shown.lines[0]}</strong>
            {shown.action && <Button onClick={act}>{shown.action[0]}</Button>}
            <Button icon={X} label={t("Dismiss", "关闭")} onClick={() => current.set(null)} />
          </div>
          {shown.lines.slice(1).map((line) => (
            <p key={line}>{line}</p>
          ))}
        </Note>
      )}
    </div>
  );
}
