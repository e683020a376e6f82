import { Cable } from "lucide-react";
import { useState } from "react";
import { useCommand } from "../api/client";
import { Button } from "../components/Button";
import { Empty } from "../components/Layout";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { dateTime } from "../lib/format";
import { t } from "../lib/i18n";
import { isOfPage, originName } from "../lib/labels";
import { toggled } from "../lib/lists";
import { openTraffic } from "../lib/navigation";
import { ConnectionComparison } from "./ConnectionComparison";
import { ServerName } from "./ServerName";

export function Connections({ hidesOwn }: { hidesOwn: boolean }) {
  const [ticked, setTicked] = useState<number[]>([]);
  const [isComparing, setComparing] = useState(false);
  const { data, error } = useCommand("traffic.connections", {}, { refetchInterval: 2000 });
  const connections = data?.filter(
    ({ origin }) =>
      !hidesOwn || (origin !== "probe" && origin !== "playground" && !isOfPage(origin)),
  );
  const [first, second] = ticked
    .filter((id) => connections?.some((it) => it.id === id))
    .sort((a, b) => a - b);
  if (connections?.length === 0)
    return <Empty icon={Cable} title={t("No connections yet", "还没有连接")} />;
  return (
    <div className="scroll">
      <ProblemNote problem={error} />
      <div className="toolbar">
        <span className="muted grow">
          {t("Tick two to compare them call by call.", "勾选两个连接，即可逐个调用地比较。")}
        </span>
        <Button disabled={second === undefined} onClick={() => setComparing(true)}>
          {t("Compare", "比较")}
        </Button>
      </div>
      {isComparing && first !== undefined && second !== undefined && (
        <ConnectionComparison first={first} second={second} onClose={() => setComparing(false)} />
      )}
      <table>
        <thead>
          <tr>
            <th>{t("No.", "编号")}</th>
            <th>{t("Server", "服务器")}</th>
            <th>{t("Client", "客户端")}</th>
            <th>{t("Through", "来源")}</th>
            <th>{t("Started", "开始时间")}</th>
            <th>{t("State", "状态")}</th>
            <th className="number">{t("Exchanges", "交互数")}</th>
          </tr>
        </thead>
        <tbody>
          {connections?.map(({ id, server, place, client, origin, started, open, exchanges }) => (
            <tr key={id}>
              <td>
                <label className="row">
                  <input
                    type="checkbox"
                    aria-label={t(`Select connection ${id}`, `选择连接 ${id}`)}
                    checked={ticked.includes(id)}
                    onChange={() => setTicked(toggled(ticked, id).slice(-2))}
                  />
                  {id}
                </label>
              </td>
              <td>
                <button
                  type="button"
                  className="link"
                  onClick={() => openTraffic(`connection:${id} `)}
                >
                  <ServerName server={server} place={place} />
                </button>
              </td>
              <td>{client}</td>
              <td>{originName(origin)}</td>
              <td className="mono">{dateTime(started)}</td>
              <td>
                {open ? (
                  <Mark tone="good">{t("Open", "进行中")}</Mark>
                ) : (
                  <span className="muted">{t("Ended", "已结束")}</span>
                )}
              </td>
              <td className="number">{exchanges}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
