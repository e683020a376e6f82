import { useEffect, useState } from "react";
import type { PageStatus, ShowingView } from "../api/bindings";
import { Findings, Note } from "../components/Note";
import { Payload } from "../components/Payload";
import { t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { ending } from "./workbench";

const CONNECT_MS = 5000;

/** The latest of each, as JSON. */
export interface ForModel {
  showing: number;
  message?: string;
  context?: string;
}

interface Props {
  showing: ShowingView;
  status: PageStatus | undefined;
  isConnected: boolean;
  forModel: ForModel | undefined;
}

/** What the page's author should know, below the page. */
export function Remarks({ showing, status, isConnected, forModel }: Props) {
  const { clientWithoutPages: client, permissions } = showing;
  const call = ending.useValue();
  const callEnding = call?.showing === showing.id ? call.ending : undefined;
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLate(true), CONNECT_MS);
    return () => clearTimeout(timer);
  }, []);
  const asked = inert(permissions.join(", "));
  return (
    <section className="remarks padded stack tight" aria-label={t("Remarks", "说明")} tabIndex={0}>
      {status?.isServerAsking && (
        <Note severity="warning">
          {t(
            "The server waits for your answer in the main window.",
            "服务器正在主窗口中等待你作答。",
          )}
        </Note>
      )}
      {status?.hasServerEnded && (
        <Note severity="error">
          {t(
            "The server is not running, so the page's calls fail. Restart it in the main window.",
            "服务器没有在运行，因此页面的调用会失败。请在主窗口中重启它。",
          )}
        </Note>
      )}
      {status?.hasServerRestarted && !status.hasServerEnded && (
        <Note>
          {t(
            "The server has restarted since this page was read. Reload it to see the new one.",
            "读取此页面之后，服务器已重启。重新加载即可看到新的页面。",
          )}
        </Note>
      )}
      <Listed
        severity="error"
        title={t(
          "The page's script has failed. For the details, right-click the page, choose Inspect Element, and reload it.",
          "页面的脚本出错了。要查看详情，请右键单击页面，选择“检查元素”，再重新加载。",
        )}
        lines={status?.scriptErrors}
      />
      <Findings findings={status?.findings ?? []} />
      {isLate && showing.url && !isConnected && (
        <Note severity="warning">
          {t(
            "The page has not connected, so it gets no input or result. It must call App.connect(), which sends ui/initialize and then ui/notifications/initialized.",
            "页面尚未连接，因此收不到输入和结果。它必须调用 App.connect()，即先后发送 ui/initialize 和 ui/notifications/initialized。",
          )}
        </Note>
      )}
      <Listed
        severity="warning"
        title={t(
          "The call has no result, and the page is told:",
          "调用没有结果，页面收到的说明是：",
        )}
        lines={callEnding?.kind === "cancelled" ? [callEnding.reason] : []}
      />
      <Listed
        title={t("Not loaded, since the page is offline:", "页面未联网，因此没有加载：")}
        lines={status?.keptOffline}
      />
      <Listed
        title={t("In a chat, the page would now say:", "在对话中，页面此时会发送：")}
        lines={forModel?.message ? [forModel.message] : []}
      />
      <Listed
        title={t("In a chat, the model would now know:", "在对话中，模型此时会得知：")}
        lines={forModel?.context ? [forModel.context] : []}
      />
      {asked && (
        <Note>
          {t(
            `The page asks for permissions that mcplumb does not give: ${asked}.`,
            `页面请求了 mcplumb 不会授予的权限：${asked}。`,
          )}
        </Note>
      )}
      {client && (
        <Note>
          {t(
            `${client} does not declare MCP Apps, so expect only the tool's result there.`,
            `${client} 没有声明支持 MCP Apps，因此在那里预计只能看到工具的结果。`,
          )}
        </Note>
      )}
    </section>
  );
}

function Listed({
  severity,
  title,
  lines = [],
}: {
  severity?: "error" | "warning";
  title: string;
  lines: string[] | undefined;
}) {
  if (lines.length === 0) return null;
  return (
    <Note severity={severity}>
      <p>{title}</p>
      <Payload text={inert(lines.join("\n"))} />
    </Note>
  );
}
