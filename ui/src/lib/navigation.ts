import type { Operation, Target } from "../api/bindings";
import { createStore } from "./store";

export type Screen =
  "servers" | "playground" | "traffic" | "models" | "doctor" | "history" | "settings";

export const screen = createStore<Screen>("servers");

interface TrafficState {
  filter: string;
  selected: number | null;
  view: "exchanges" | "connections" | "tools";
  paused: boolean;
}

export const traffic = createStore<TrafficState>({
  filter: "",
  selected: null,
  view: "exchanges",
  paused: false,
});
/** Taken up by the playground when it is shown. */
export const playgroundRequest = createStore<{ target: Target; operation?: Operation } | null>(
  null,
);

// No folder has these names.
export const EVERYWHERE = "";
export const NO_PROJECT = " ";
/** One of those two or a project's folder. The Servers screen and the Doctor share it. */
export const narrowing = createStore(EVERYWHERE);

export function openProject(folder: string) {
  narrowing.set(folder);
  screen.set("servers");
}

export const doctorTab = createStore<"checkup" | "cost" | "error">("checkup");
/** The id of a server. Taken up by its card when that is shown. */
export const doctorRequest = createStore<string | null>(null);

/** At a server's card, if one is named. */
export function openDoctor(id: string | null) {
  if (id) narrowing.set(EVERYWHERE);
  doctorRequest.set(id);
  doctorTab.set("checkup");
  screen.set("doctor");
}

export function openTraffic(filter: string, selected: number | null = null) {
  traffic.set({ filter, selected, view: "exchanges", paused: false });
  screen.set("traffic");
}

export function openExchange(id: number) {
  openTraffic(`id:${id} `, id);
}

export function openPlayground(target: Target, operation?: Operation) {
  playgroundRequest.set({ target, operation });
  screen.set("playground");
}

/** The id of the server whose pane is open. */
export const openServerId = createStore<string | null>(null);

export type ServersDialog =
  { kind: "add" | "import" | "secrets" | "setup" | "agent" } | { kind: "sets"; selected: string[] };
export const serversDialog = createStore<ServersDialog | null>(null);

export function openServer(id: string) {
  narrowing.set(EVERYWHERE);
  openServerId.set(id);
  screen.set("servers");
}

export function openServersDialog(dialog: ServersDialog) {
  screen.set("servers");
  serversDialog.set(dialog);
}
