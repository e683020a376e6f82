import { useState } from "react";
import type { ServerRow } from "../api/bindings";

export interface Selection {
  has: (server: ServerRow) => boolean;
  /** Selects them all, or none of them if all are selected already. */
  toggle: (servers: ServerRow[]) => void;
  clear: () => void;
}

/** The servers that are ticked. It is empty again when `occasion` changes. */
export function useSelection(occasion: string): Selection {
  const [state, setState] = useState({ occasion, ids: new Set<string>() });
  if (state.occasion !== occasion) setState({ occasion, ids: new Set() });
  const has = ({ id }: ServerRow) => state.ids.has(id);
  return {
    has,
    toggle(servers) {
      const ids = new Set(state.ids);
      const areAllSelected = servers.every(has);
      for (const { id } of servers) {
        if (areAllSelected) ids.delete(id);
        else ids.add(id);
      }
      setState({ occasion, ids });
    },
    clear: () => setState({ occasion, ids: new Set() }),
  };
}
