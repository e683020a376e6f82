// Texts in the traffic filter's language. Each ends in a space, so that the user can type on.
import type { ServerRow } from "../api/bindings";

function nameFilter(client: string | null, server: string) {
  const value = /[\s,]/.test(server) ? `"${server}"` : server;
  return client ? `client:${client} server:${value} ` : `server:${value} `;
}

export function identityFilter(key: string) {
  return `server-id:${key} `;
}

/** By name where that says it all, since it also finds frames that were stored without an identity. */
export function trafficFilter(server: ServerRow) {
  const isOnlyOfItsName =
    server.project === null && server.address === `${server.client}/${server.name}`;
  return isOnlyOfItsName ? nameFilter(server.client, server.name) : identityFilter(server.key);
}

/** For a server in the log. Frames that were stored with only a name are found by that name. */
export function loggedServerFilter(client: string | null, server: string, serverId: string | null) {
  if (serverId !== null) return identityFilter(serverId);
  return `${nameFilter(client, server)}-server-id:* `;
}
