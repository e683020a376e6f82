import type { Operation, ServerRow, Target } from "../api/bindings";
import { createStore } from "./store";

export type Screen =
  "servers" | "playground" | "traffic" | "models" | "doctor" | "history" | "settings";

export const screen = createStore<Screen>("servers");
export const traffic = createStore<{ filter: string; selected: number | null }>({
  filter: "",
  selected: null,
});
/** Taken up by the playground when it is shown. */
export const playgroundRequest = createStore<{ target: Target; operation?: Operation } | null>(
  null,
);

export function openTraffic(filter: string, selected: number | null = null) {
  traffic.set({ filter, selected });
  screen.set("traffic");
}

export function openExchange(id: number) {
  openTraffic(`id:${id} `, id);
}

export function openPlayground(target: Target, operation?: Operation) {
  playgroundRequest.set({ target, operation });
  screen.set("playground");
}

export function serverFilter(client: string | null, server: string) {
  return `${client ? `client:${client} ` : ""}server:${/[\s,]/.test(server) ? `"${server}"` : server} `;
}

export function identityFilter(key: string) {
  return `server-id:${key} `;
}

/** By name where that says it all, since it also finds frames that were stored without an identity. */
export function trafficFilter(server: ServerRow) {
  const isOnlyOfItsName =
    server.project === null && server.address === `${server.client}/${server.name}`;
  return isOnlyOfItsName ? serverFilter(server.client, server.name) : identityFilter(server.key);
}
