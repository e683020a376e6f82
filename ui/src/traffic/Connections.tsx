import { Cable } from "lucide-react";
import { useCommand } from "../api/client";
import { Empty } from "../components/Layout";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { dateTime } from "../lib/format";
import { t } from "../lib/i18n";
import { originName } from "../lib/labels";
import { openTraffic } from "../lib/navigation";
import { ServerName } from "./ServerName";

export function Connections() {
  const { data: connections, error } = useCommand(
    "traffic.connections",
    {},
    { refetchInterval: 2000 },
  );
  if (connections?.length === 0)
    return <Empty icon={Cable} title={t("No connections yet", "还没有连接")} />;
  return (
    <div className="scroll">
      <ProblemNote problem={error} />
      <table>
        <thead>
          <tr>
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
