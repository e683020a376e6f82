// The host's one way to the workbench.
import type {
  CallEnding,
  FromHost,
  PageAnswer,
  PageStatus,
  ShowingView,
  Theme,
  ToHost,
} from "../api/bindings";
import { setLanguage } from "../lib/i18n";
import { createStore } from "../lib/store";

/** Undefined until the workbench has spoken. */
export const theme = createStore<Theme | undefined>(undefined);
export const showing = createStore<ShowingView | undefined>(undefined);
export const ending = createStore<{ showing: number; ending: CallEnding } | undefined>(undefined);
export const status = createStore<PageStatus | undefined>(undefined);
export const isClosing = createStore(false);

const socket = new WebSocket(new URL("socket", location.href.replace("http", "ws")));
type OnProgress = (params: string) => void;
const waiting = new Map<
  number,
  { onAnswer: (answer: PageAnswer) => void; onProgress: OnProgress }
>();
let lastRequest = 0;

socket.addEventListener("message", ({ data }: MessageEvent<string>) => take(JSON.parse(data)));

function take(message: ToHost) {
  switch (message.kind) {
    case "appearance": {
      setLanguage(message.language);
      const ofSystem = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      return theme.set(message.theme ?? ofSystem);
    }
    case "showing":
      return showing.set(message.showing);
    case "ending":
      return ending.set(message);
    case "status":
      return status.set(message.status);
    case "answer":
      return waiting.get(message.request)?.onAnswer(message.answer);
    case "progress":
      return waiting.get(message.request)?.onProgress(message.params);
    case "ping":
      return tell({ kind: "alive" });
    case "close":
      return isClosing.set(true);
  }
}

export function tell(message: FromHost) {
  // Half of a surrogate pair is no text to the workbench, and would lose the whole message.
  const wellFormed = (_key: string, value: unknown) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
  socket.send(JSON.stringify(message, wellFormed));
}

/** Passes on a request of the page. */
export function ask(method: string, params: unknown, signal: AbortSignal, onProgress: OnProgress) {
  const request = ++lastRequest;
  return new Promise<PageAnswer>((resolve, reject) => {
    waiting.set(request, { onAnswer: resolve, onProgress });
    tell({ kind: "request", request, method, params: JSON.stringify(params ?? {}) });
    signal.addEventListener("abort", () => {
      tell({ kind: "cancel", request });
      reject(signal.reason);
    });
  }).finally(() => waiting.delete(request));
}

/** The workbench then closes the window. */
export function hangUp() {
  socket.close();
}
