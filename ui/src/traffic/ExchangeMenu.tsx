import { Ellipsis } from "lucide-react";
import type { CopyAs, Exchange } from "../api/bindings";
import { run } from "../api/client";
import { copy } from "../components/clipboard";
import { Menu, MenuItem } from "../components/Menu";
import { toast } from "../components/Toasts";
import { loggedServerFilter } from "../lib/filters";
import { t } from "../lib/i18n";
import { openTraffic } from "../lib/navigation";

const CALL_METHODS = ["tools/call", "prompts/get", "resources/read"];

interface Props {
  /** The selection. While it loads, `exchange` is still the one before. */
  id: number;
  exchange: Exchange;
  isHttp: boolean;
  /** The exchange that was chosen for comparing. */
  baseline: number | undefined;
  onBaseline: (id: number) => void;
  onCompare: () => void;
}

export function ExchangeMenu({ id, exchange, isHttp, baseline, onBaseline, onCompare }: Props) {
  const isCall = CALL_METHODS.includes(exchange.method ?? "");
  const copyAs = (format: CopyAs) => () => copy(run("traffic.copy", { id, format }));
  const chooseBaseline = () => {
    onBaseline(id);
    toast({
      lines: [
        t(
          "Now select another exchange, and compare it from this menu.",
          "现在请选择另一次交互，再从此菜单进行比较。",
        ),
      ],
    });
  };
  return (
    <Menu icon={Ellipsis} label={t("More for this exchange", "此交互的更多操作")}>
      <MenuItem onSelect={copyAs("json")}>{t("Copy as JSON", "复制为 JSON")}</MenuItem>
      {isHttp && <MenuItem onSelect={copyAs("curl")}>{t("Copy as curl", "复制为 curl")}</MenuItem>}
      {isCall && (
        <MenuItem onSelect={copyAs("call")}>
          {t("Copy as a mcplumb command", "复制为 mcplumb 命令")}
        </MenuItem>
      )}
      <MenuItem onSelect={chooseBaseline}>{t("Choose for comparing", "选作比较对象")}</MenuItem>
      {baseline !== undefined && baseline !== id && (
        <MenuItem onSelect={onCompare}>
          {t(`Compare with #${baseline}`, `与 #${baseline} 比较`)}
        </MenuItem>
      )}
      <MenuItem onSelect={() => openTraffic(`connection:${exchange.connectionId} `, id)}>
        {t("Show its connection", "查看它所在的连接")}
      </MenuItem>
      <MenuItem
        onSelect={() =>
          openTraffic(loggedServerFilter(exchange.client, exchange.server, exchange.serverId), id)
        }
      >
        {t("Show this server's traffic", "查看该服务器的流量")}
      </MenuItem>
    </Menu>
  );
}
