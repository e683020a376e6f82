import type { ReactNode } from "react";
import type { Overview, SourceRow } from "../api/bindings";
import { shortPath } from "../lib/format";
import { say, t } from "../lib/i18n";
import { realSources, sourceName } from "./sources";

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
