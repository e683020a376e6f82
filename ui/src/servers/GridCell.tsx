import { CircleDot } from "lucide-react";
import type { Overview, ServerRow } from "../api/bindings";
import { Mark } from "../components/Mark";
import { dotted, duration } from "../lib/format";
import { count, t } from "../lib/i18n";
import type { Health } from "./health";
import { placeOf, scopeKind } from "./sources";
import { differingCopies, statusOf, tokensOf } from "./status";

interface Props {
  overview: Overview;
  server: ServerRow;
  health: Health | undefined;
}

export function GridCell({ overview, server, health }: Props) {
  const status = statusOf(overview, server, health);
  const report = health?.report?.ok ? health.report : undefined;
  const differs = differingCopies(overview, server).length > 0;
  const variantLetter = String.fromCharCode("A".charCodeAt(0) + server.variant);
  const place = placeOf(overview, server);
  const isUnread = overview.sources.some(({ id, unread }) => id === server.source && unread);
  const details = dotted(
    scopeKind(server),
    server.overriddenBy.length > 0 && t("overridden", "被覆盖"),
    isUnread && t("not read", "未被读取"),
    report ? dotted(report.protocol, duration((report.startupMs ?? 0) * 1000)) : server.transport,
  );
  return (
    <>
      <span className="row">
        <Mark tone={status.tone}>{status.label}</Mark>
        {differs && <span className="tag">{variantLetter}</span>}
        {server.recording && (
          <CircleDot
            className="bad"
            role="img"
            aria-hidden={false}
            aria-label={t("Recording", "记录中")}
          />
        )}
      </span>
      {place && <span className="muted mono wrap">{place}</span>}
      <span className="clip muted">{details}</span>
      {report && (
        <span className="clip muted">
          {count(tokensOf(server, report), "≈ {n} token", "≈ {n} tokens", "≈ {n} token")}
        </span>
      )}
    </>
  );
}
