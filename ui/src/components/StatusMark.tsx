import type { Status } from "../api/bindings";
import { t } from "../lib/i18n";
import { Mark, type Tone } from "./Mark";

export function StatusMark({ status }: { status: Status }) {
  const looks: Record<Status, [Tone, string]> = {
    ok: ["good", t("OK", "成功")],
    "tool-error": ["warn", t("Tool error", "工具错误")],
    "protocol-error": ["bad", t("Protocol error", "协议错误")],
    failed: ["bad", t("Failed", "失败")],
    cancelled: ["off", t("Cancelled", "已取消")],
    pending: ["unknown", t("Pending", "等待中")],
    unanswered: ["bad", t("Never answered", "未应答")],
    unexpected: ["warn", t("Unasked answer", "多余的应答")],
    negotiation: ["info", t("Negotiation", "协商")],
    junk: ["warn", t("Not JSON-RPC", "非 JSON-RPC")],
    notification: ["info", t("Notification", "通知")],
    stderr: ["info", "stderr"],
    event: ["info", t("Event", "事件")],
    gap: ["bad", t("Gap", "缺口")],
  };
  const [tone, label] = looks[status];
  return <Mark tone={tone}>{label}</Mark>;
}
