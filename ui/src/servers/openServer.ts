// Which server's pane is open, and where the focus goes as it opens and closes.
import { type KeyboardEvent, useEffect, useRef } from "react";
import type { ServerRow } from "../api/bindings";
import { createStore } from "../lib/store";

/** The last one that was given a new name in the form. */
export const renamed = createStore<{ id: string; source: string; name: string } | null>(null);

/** The pane follows a new name, and the entry that a project's switch puts in force. */
export function useOpenServer(
  servers: ServerRow[] | undefined,
  id: string | null,
  project: string | null,
) {
  const last = useRef<ServerRow>(undefined);
  const rename = renamed.useValue();
  const exact = servers?.find((server) => server.id === id);
  if (exact) last.current = exact;
  if (exact || !last.current || last.current.id !== id) return exact;
  const { client, name, source } = last.current;
  if (rename?.source === source) {
    const now = servers?.find((server) => server.source === source && server.name === rename.name);
    if (now && rename.id === id) return now;
  }
  if (project === null) return undefined;
  return servers?.find((server) => server.client === client && server.name === name);
}

const PANE = ".server-pane button";
const OPEN_CELL = ".grid [aria-current=true]";
const GRID = ".grid button[tabindex='0']";

export function focusPane() {
  // It may not be drawn yet.
  requestAnimationFrame(() => document.querySelector<HTMLElement>(PANE)?.focus());
}

/** Returns the key handler for the screen. Escape closes the pane, and no focus is lost with it. */
export function usePaneFocus(openId: string | undefined, close: () => void) {
  const wasOpen = useRef(false);
  useEffect(() => {
    if (wasOpen.current && document.activeElement === document.body)
      document.querySelector<HTMLElement>(openId ? PANE : GRID)?.focus();
    wasOpen.current = openId !== undefined;
  }, [openId]);
  return ({ key, target, defaultPrevented }: KeyboardEvent) => {
    const isForOther =
      defaultPrevented || (target as Element).closest("dialog, input, [role=menu]");
    if (key !== "Escape" || isForOther) return;
    document.querySelector<HTMLElement>(OPEN_CELL)?.focus();
    close();
  };
}
