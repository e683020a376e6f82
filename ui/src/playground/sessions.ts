import type { ConnectOptions, ServerRow, SessionView, Target } from "../api/bindings";

export const DEFAULT_OPTIONS: ConnectOptions = {
  revision: null,
  fullProtocol: false,
  signIn: null,
  timeoutSeconds: null,
  watch: null,
};

/** The name, with its place where another session has the same name. */
export function sessionLabel(session: SessionView, sessions: SessionView[]) {
  const hasNamesake = sessions.some(
    ({ name, key }) => name === session.name && key !== session.key,
  );
  return hasNamesake ? `${session.name} · ${session.place}` : session.name;
}

/** An entry's target holds its id or its address. */
export function rowOf(servers: ServerRow[], target: Target) {
  if (target.kind !== "entry") return undefined;
  return servers.find(({ id, address }) => target.id === id || target.id === address);
}

export function isSameServer(servers: ServerRow[], first: Target, second: Target) {
  if (JSON.stringify(first) === JSON.stringify(second)) return true;
  const row = rowOf(servers, first);
  return row !== undefined && row === rowOf(servers, second);
}
