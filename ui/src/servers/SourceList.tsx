import type { ReactNode } from "react";
import type { Overview, SourceRow } from "../api/bindings";
import { shortPath } from "../lib/format";
import { say, t } from "../lib/i18n";

/** The client, and the scope where that is not the user's own. */
export function sourceName({ clients }: Overview, { client, scope }: Pick<SourceRow, "client" | "scope">) {
  const label = clients.find(({ id }) => id === client)?.label ?? client;
  return scope === "user" ? label : `${label} · ${scope}`;
}

export function SourceList({ overview, action }: { overview: Overview; action?: (source: SourceRow) => ReactNode }) {
  return (
    <table className="sources">
      <tbody>
        {overview.sources.map((source) => (
          <tr key={source.id}>
            <th scope="row">{sourceName(overview, source)}</th>
            <td>
              <code className="wrap">{shortPath(source.file, overview.home)}</code>
              {source.exists && source.unread && <p className="warn">{say(source.unread)}</p>}
            </td>
            <td className="muted number">{source.exists ? t("found", "已找到") : t("no file", "无此文件")}</td>
            {action && <td className="number">{action(source)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
