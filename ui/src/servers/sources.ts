import type { Overview, Owner, ServerRow, SourceRow } from "../api/bindings";
import { dotted, shortPath, shortPaths } from "../lib/format";
import { say, t } from "../lib/i18n";

type Scoped = SourceRow | ServerRow;

/** Fifty projects make a thousand sources, and each server's is looked up for every keystroke. */
const indexes = new WeakMap<SourceRow[], Map<string, SourceRow>>();

export function sourceOf({ sources }: Overview, server: ServerRow) {
  const index = indexes.get(sources) ?? new Map(sources.map((source) => [source.id, source]));
  indexes.set(sources, index);
  return index.get(server.source);
}

/** A scope is written `KIND` or `KIND@NAME`, where the name may be a path. */
function parseScope(scope: string) {
  const at = scope.indexOf("@");
  if (at < 0) return { kind: scope, name: null };
  return { kind: scope.slice(0, at), name: scope.slice(at + 1) };
}

export function clientLabel({ clients }: Overview, id: string) {
  return clients.find((client) => client.id === id)?.label ?? id;
}

/** Only then may its file be written. */
export function isUsers({ owner }: { owner: Owner }) {
  return owner.kind === "user";
}

/** Neither the user nor a project has set it up. */
export function isProvided({ owner }: { owner: Owner }) {
  return owner.kind !== "user" && owner.kind !== "client";
}

/**
 * What sets a scope apart from the client's others in the same project, or outside any. Null for
 * the usual one, which goes without saying.
 */
export function scopeLabel(overview: Overview, row: Scoped) {
  const label = "source" in row ? sourceOf(overview, row)?.label : row.label;
  if (label) return shortPaths(say(label), overview.home);
  const { owner, project } = row;
  if (owner.kind === "client") return t(`from ${owner.label}'s file`, `来自 ${owner.label} 的文件`);
  const { kind, name } = parseScope(row.scope);
  if (kind === "user" || kind === "project") return null;
  const words: Record<string, string> = {
    local: t("private", "仅自己"),
    file: t("file", "文件"),
    moved: t("moved from", "移自"),
  };
  const word = words[kind] ?? kind;
  return name && !project ? `${word} ${shortPath(name, overview.home)}` : word;
}

/** The client and the scope, without the project. */
export function kindName(overview: Overview, source: Scoped) {
  return dotted(clientLabel(overview, source.client), scopeLabel(overview, source));
}

export function sourceName(overview: Overview, source: Scoped) {
  const project = source.project && shortPath(source.project, overview.home);
  return dotted(kindName(overview, source), project);
}

/** What tells a server from its namesakes, once its client is known. */
export function placeOf(overview: Overview, source: Scoped) {
  const project = source.project && shortPath(source.project, overview.home);
  return dotted(scopeLabel(overview, source), project);
}

/** Its address may hold a whole path, so this is shown, with `placeOf` beside it. */
export function serverTitle({ client, name }: ServerRow) {
  return `${client}/${name}`;
}

/** The files that are looked at. */
export function realSources({ sources }: Overview) {
  return sources.filter(({ stranded }) => !stranded);
}

/** The places that a server can be put into: of one project or, with null, of none. */
export function targetsIn(overview: Overview, project: string | null) {
  return realSources(overview).filter((source) => isUsers(source) && source.project === project);
}

/** Where a server goes when only its client and its project are given. */
export function usualTarget(overview: Overview, client: string, project: string | null) {
  const usual = overview.clients.find(({ id }) => id === client)?.defaultSource;
  const targets = targetsIn(overview, project).filter((source) => source.client === client);
  return (
    targets.find(({ id }) => id === usual) ??
    targets.find((source) => scopeLabel(overview, source) === null) ??
    targets[0]
  );
}

/** The entries of its name that would do something else. Each project may well have its own. */
export function differingCopies({ servers }: Overview, server: ServerRow) {
  return servers.filter(
    ({ name, project, variant }) =>
      name === server.name && project === server.project && variant !== server.variant,
  );
}

/** Whether each word is in its name, its command, its client or its place. */
export function matchesFilter(overview: Overview, server: ServerRow, filter: string) {
  const texts = [serverTitle(server), server.address, server.summary, sourceName(overview, server)];
  const text = texts.join(" ").toLowerCase();
  return filter
    .toLowerCase()
    .split(" ")
    .every((word) => text.includes(word));
}

/** An entry may be no more than a project's switch for it. */
export function realServer({ servers }: Overview, row: ServerRow) {
  return servers.find(({ id }) => id === row.switchOf) ?? row;
}
