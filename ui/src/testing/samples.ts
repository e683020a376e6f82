// Values of the bindings' types for unit tests, each naming only how it differs from the usual.
import type { Finding, Health, Overview, ServerRow, SourceRow } from "../api/bindings";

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
    owner: { kind: "user" },
    inFoundProject: false,
    canSwitchOff: true,
    switchOf: null,
    transport: "stdio",
    summary: "db-server",
    enabled: true,
    offBy: null,
    offInProjects: [],
    recording: false,
    reload: null,
    bridged: false,
    needsAcceptance: false,
    asksForInput: false,
    sandboxed: false,
    overriddenBy: [],
    variant: 0,
    fingerprint: "f1",
    disabledTools: [],
    ...differences,
  };
}

export function sourceRow(differences: Partial<SourceRow> = {}): SourceRow {
  const { source: id, client, scope, file, project, owner, inFoundProject } = serverRow();
  const state = { label: null, stranded: false, exists: true, unread: null };
  return { id, client, scope, file, project, owner, inFoundProject, ...state, ...differences };
}

export function overview(differences: Partial<Overview> = {}): Overview {
  const cline = {
    id: "cline",
    label: "Cline",
    installed: true,
    fields: [],
    transports: [],
    defaultSource: "cline:user",
  };
  return {
    home: "/home/al",
    clients: [cline],
    projects: [],
    sources: [],
    servers: [],
    findings: [],
    ...differences,
  };
}

/** About the usual `serverRow`. */
export function finding(differences: Partial<Finding> = {}): Finding {
  const { client, name, file } = serverRow();
  return {
    severity: "error",
    layer: "entry",
    client,
    server: name,
    file,
    project: null,
    position: null,
    code: "no-command",
    message: { en: "", zh: "" },
    fix: null,
    evidence: null,
    ...differences,
  };
}

/** Of the usual `serverRow`, before any check. */
export function health(differences: Partial<Health> = {}): Health {
  const { id, address } = serverRow();
  return {
    name: address,
    id,
    project: null,
    status: "not-checked",
    chain: [],
    issues: [],
    blockedBy: [],
    checked: null,
    expired: null,
    log: null,
    ...differences,
  };
}
