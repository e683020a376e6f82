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
  const note = (id: string, state: Check<Report> | undefined) =>
    store.set({ ...store.get(), [id]: state });
  async function start(server: ServerRow) {
    const { id, fingerprint } = server;
    store.get()[id]?.running?.abort();
    const running = new AbortController();
    note(id, { fingerprint, running });
    const result = await check(server, running.signal).then(
      (report) => ({ fingerprint, report }),
      (error: unknown) =>
        running.signal.aborted ? undefined : { fingerprint, problem: asProblem(error) },
    );
    if (store.get()[id]?.running === running) note(id, result);
  }
  return {
    start: (servers: ServerRow[]) => void Promise.all(servers.map(start)),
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
