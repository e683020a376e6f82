// Values of the bindings' types for unit tests, each naming only how it differs from the usual.
import type { ServerRow } from "../api/bindings";

export function serverRow(differences: Partial<ServerRow> = {}): ServerRow {
  return {
    id: "cline:user/db",
    address: "cline/db",
    key: "k1",
    client: "cline",
    name: "db",
    source: "cline:user",
    scope: "user",
    file: "/home/al/cline.json",
    project: null,
    transport: "stdio",
    summary: "db-server",
    enabled: true,
    recording: false,
    bridged: false,
    needsAcceptance: false,
    sandboxed: false,
    overriddenBy: [],
    variant: 0,
    fingerprint: "f1",
    disabledTools: [],
    ...differences,
  };
}
