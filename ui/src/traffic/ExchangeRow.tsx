import { ArrowLeft, ArrowRight, Flag, Pin } from "lucide-react";
import { memo } from "react";
import type { Exchange } from "../api/bindings";
import { StatusMark } from "../components/StatusMark";
import { clock, dateTime, dotted, duration, size } from "../lib/format";
import { t } from "../lib/i18n";
import { originName } from "../lib/labels";
import { ServerName } from "./ServerName";

export function ExchangeHeading() {
  return (
    <div className="exchange heading" aria-hidden>
      <span>{t("Time", "时间")}</span>
      <span className="roomy">{t("Client", "客户端")}</span>
      <span>{t("Server", "服务器")}</span>
      <span>{t("Method", "方法")}</span>
      <span>{t("Status", "状态")}</span>
      <span className="number spare">{t("Duration", "耗时")}</span>
      <span className="number roomy">{t("Size", "大小")}</span>
    </div>
  );
}

export const ExchangeCells = memo(function ExchangeCells({
  row,
  flagged,
}: {
  row: Exchange;
  flagged: boolean;
}) {
  const origin = originName(row.origin);
  const Arrow = row.fromServer ? ArrowLeft : ArrowRight;
  return (
    <>
      <span className="mono muted" title={dateTime(row.time)}>
        {clock(row.time)}
      </span>
      <span className="roomy" title={origin}>
        {row.client}
        {row.origin !== "tap" && (
          <span className="muted">{row.client ? ` · ${origin}` : origin}</span>
        )}
      </span>
      <span title={dotted(row.server, row.place)}>
        <ServerName server={row.server} place={row.place} />
      </span>
      <span className="row method">
        <Arrow className="muted" />
        <span className={row.method ? "mono clip" : "mono clip muted"}>
          {row.method && (
            <span className={row.subject ? "spare" : undefined}>
              {row.method}
              {row.subject && " "}
            </span>
          )}
          {row.subject}
        </span>
        {row.byMcplumb && (
          <span
            className="tag"
            title={t("mcplumb said a part of this itself", "其中一部分是 mcplumb 自己发出的")}
          >
            {t("tap", "代发")}
          </span>
        )}
        {row.pinned && <Pin role="img" aria-hidden={false} aria-label={t("Pinned", "已固定")} />}
        {flagged && (
          <Flag
            className="warn"
            role="img"
            aria-hidden={false}
            aria-label={t("The doctor has a finding", "诊断有发现")}
          />
        )}
      </span>
      <StatusMark status={row.status} />
      <span
        className="number bar spare"
        style={{ backgroundSize: `${barPercent(row.duration)}% 3px` }}
      >
        {duration(row.duration)}
      </span>
      <span className="number muted roomy">{size(row.size)}</span>
    </>
  );
});

/** Logarithmic, from a tenth of a millisecond to ten seconds. */
function barPercent(micros: number | null) {
  if (!micros) return 0;
  const percent = (Math.log10(micros) - 2) * 20;
  return Math.min(100, Math.max(2, percent));
}
