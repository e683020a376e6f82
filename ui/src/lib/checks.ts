import type { Problem, ServerRow } from "../api/bindings";
import { asProblem } from "../api/client";
import { createStore } from "./store";

export interface Check<Report> {
  /** Of the command that was checked. Once that changes, the result no longer applies. */
  fingerprint: string;
  running?: AbortController;
  report?: Report;
  problem?: Problem;
}

/** Checks servers side by side, and keeps each one's latest result as it arrives. */
export function createChecks<Report>(
  check: (server: ServerRow, signal: AbortSignal) => Promise<Report>,
) {
  const store = createStore<Record<string, Check<Report> | undefined>>({});
  const setState = (id: string, state: Check<Report> | undefined) =>
    store.set({ ...store.get(), [id]: state });

  /** Undefined if it was cancelled, which says nothing about the server. */
  async function resultOf(server: ServerRow, signal: AbortSignal) {
    const { fingerprint } = server;
    try {
      return { fingerprint, report: await check(server, signal) };
    } catch (error) {
      if (signal.aborted) return undefined;
      return { fingerprint, problem: asProblem(error) };
    }
  }

  async function startOne(server: ServerRow) {
    const { id, fingerprint } = server;
    store.get()[id]?.running?.abort();
    const running = new AbortController();
    setState(id, { fingerprint, running });
    const result = await resultOf(server, running.signal);
    const isLatest = store.get()[id]?.running === running;
    if (isLatest) setState(id, result);
  }

  return {
    start(servers: ServerRow[]) {
      for (const server of servers) void startOne(server);
    },
    cancel() {
      for (const state of Object.values(store.get())) state?.running?.abort();
    },
    useChecks() {
      const all = store.useValue();
      return {
        running: Object.values(all).filter((state) => state?.running).length,
        of: ({ id, fingerprint }: ServerRow) =>
          all[id]?.fingerprint === fingerprint ? all[id] : undefined,
      };
    },
  };
}
