import { listen } from "@tauri-apps/api/event";
import type { Topic } from "./bindings";
import { queries } from "./client";

const stale = new Set<Topic>();
const refreshing = new Set<Topic>();

/** One round at a time, so that a flood of news cannot starve a slow query. */
async function refresh(topic: Topic) {
  stale.add(topic);
  if (refreshing.has(topic)) return;
  refreshing.add(topic);
  const concerned = {
    predicate: (query: { meta?: { topic?: Topic } }) => query.meta?.topic === topic,
  };
  while (stale.delete(topic)) {
    // A read that began before the news may have missed it.
    if (queries.isFetching(concerned) > 0) stale.add(topic);
    await queries.invalidateQueries(concerned, { cancelRefetch: false });
  }
  refreshing.delete(topic);
}

/** Reads every answer again when the workbench says that its topic has changed. */
export function followChanges() {
  return listen<Topic>("changed", ({ payload }) => void refresh(payload));
}
