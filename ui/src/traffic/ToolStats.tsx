import { ChartColumn } from "lucide-react";
import type { ToolStats as Stats } from "../api/bindings";
import { useCommand } from "../api/client";
import { Empty } from "../components/Layout";
import { ProblemNote } from "../components/Note";
import { loggedServerFilter } from "../lib/filters";
import { dateTime, duration } from "../lib/format";
import { t } from "../lib/i18n";
import { openTraffic } from "../lib/navigation";
import { ServerName } from "./ServerName";

const CHART_HEIGHT = 20;
const BAR_PITCH = 6;

export function ToolStats({ filter }: { filter: string }) {
  const { data: tools, error } = useCommand(
    "traffic.tool_stats",
    { filter },
    { refetchInterval: 3000 },
  );
  const first = tools?.[0];
  if (!first) {
    if (error) return <ProblemNote problem={error} />;
    if (!tools) return null;
    return <Empty icon={ChartColumn} title={t("No tool calls match", "没有符合条件的工具调用")} />;
  }
  return (
    <div className="scroll">
      <table>
        <thead>
          <tr>
            <th>{t("Tool", "工具")}</th>
            <th>{t("Server", "服务器")}</th>
            <th>{t("Client", "客户端")}</th>
            {[t("Calls", "调用"), t("Errors", "错误"), "p50", "p95"].map((name) => (
              <th key={name} className="number">
                {name}
              </th>
            ))}
            <th>{t(`Since ${dateTime(first.from)}`, `自 ${dateTime(first.from)} 起`)}</th>
          </tr>
        </thead>
        <tbody>
          {tools.map((stats) => (
            <tr key={JSON.stringify([stats.client, stats.server, stats.server_id, stats.tool])}>
              <td>
                <button
                  type="button"
                  className="link mono"
                  onClick={() =>
                    openTraffic(
                      `${loggedServerFilter(stats.client, stats.server, stats.server_id)}tool:"${stats.tool}" `,
                    )
                  }
                >
                  {stats.tool}
                </button>
              </td>
              <td>
                <ServerName server={stats.server} place={stats.place} />
              </td>
              <td>{stats.client}</td>
              <td className="number">{stats.calls}</td>
              <td className={stats.errors > 0 ? "number bad" : "number"}>{stats.errors}</td>
              <td className="number">{duration(stats.p50)}</td>
              <td className="number">{duration(stats.p95)}</td>
              <td>
                <Chart stats={stats} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Chart({ stats: { buckets } }: { stats: Stats }) {
  const scale = CHART_HEIGHT / Math.max(...buckets.map(([calls]) => calls));
  const bar = (index: number, amount: number, className: string) => (
    <rect
      className={className}
      x={index * BAR_PITCH}
      y={CHART_HEIGHT - amount * scale}
      width={BAR_PITCH - 1}
      height={amount * scale}
    />
  );
  return (
    <svg
      className="chart"
      role="img"
      aria-label={t("Calls over time, with errors in red", "调用随时间的分布，红色为错误")}
      width={buckets.length * BAR_PITCH}
      height={CHART_HEIGHT}
    >
      {buckets.map(([calls, errors], index) => (
        <g key={index}>
          {bar(index, calls, "muted")}
          {bar(index, errors, "bad")}
        </g>
      ))}
    </svg>
  );
}
