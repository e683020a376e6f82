import { serverFilter } from "../lib/navigation";

interface Named {
  server: string;
  /** What tells it from a namesake. */
  place: string | null;
}

export function ServerName({ server, place }: Named) {
  return (
    <>
      {server}
      {place && <span className="muted">{` · ${place}`}</span>}
    </>
  );
}

/** Frames that were stored with only a name are found by that name. */
export function filterFor(client: string | null, server: string, serverId: string | null) {
  return serverId === null
    ? `${serverFilter(client, server)}-server-id:* `
    : `server-id:${serverId} `;
}
