import type { ReactNode } from "react";
import type { Overview, SourceRow } from "../api/bindings";
import { shortPath } from "../lib/format";
import { say, t } from "../lib/i18n";

type Scoped = Pick<SourceRow, "client" | "scope" | "project">;

/** The client, and the kind of scope where that is not the user's own. */
export function kindName({ clients }: Overview, { client, scope }: Scoped) {
  const label = clients.find(({ id }) => id === client)?.label ?? client;
  return scope === "user" ? label : `${label} · ${scope.split("@")[0]}`;
}

/** The folder or file that sets a scope apart from others of its kind. */
export function placeOf({ home }: Overview, { scope, project }: Scoped) {
  const named = scope.includes("@") ? scope.slice(scope.indexOf("@") + 1) : null;
  const place = project ?? named;
  return place && shortPath(place, home);
}

export function sourceName(overview: Overview, source: Scoped) {
  return [kindName(overview, source), placeOf(overview, source)].filter(Boolean).join(" · ");
}

/** The files that are looked at, and that a server can be put into. */
export function realSources({ sources }: Overview) {
  return sources.filter(({ stranded }) => !stranded);
}

export function SourceList({
  overview,
  action,
}: {
  overview: Overview;
  action?: (source: SourceRow) => ReactNode;
}) {
  return (
    <table className="sources">
      <tbody>
        {realSources(overview).map((source) => (
          <tr key={source.id}>
            <th scope="row">{sourceName(overview, source)}</th>
            <td>
              <code className="wrap">{shortPath(source.file, overview.home)}</code>
              {source.exists && source.unread && <p className="warn">{say(source.unread)}</p>}
            </td>
            <td className="muted number">
              {source.exists ? t("found", "已找到") : t("no file", "无此文件")}
            </td>
            {action && <td className="number">{action(source)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
