import type { Overview, ProbeReport, ServerRow } from "../api/bindings";
import type { Tone } from "../components/Mark";
import { count, t } from "../lib/i18n";
import { sum } from "../lib/lists";
import type { Health } from "./health";

/** What its file shows about a server, without starting it. */
export function findingsOf({ findings }: Overview, { name, file, client, project }: ServerRow) {
  return findings.filter(
    (finding) =>
      finding.server === name &&
      finding.file === file &&
      finding.client === client &&
      finding.project === project,
  );
}

/** The one thing most worth saying about a server. Only a check that has passed earns a tick. */
export function statusOf(
  overview: Overview,
  server: ServerRow,
  health: Health | undefined,
): { tone: Tone; label: string } {
  if (health?.running) return { tone: "busy", label: t("Checking…", "检查中…") };
  if (findingsOf(overview, server).some(({ severity }) => severity === "error")) {
    return { tone: "bad", label: t("Invalid", "无效") };
  }
  if (!server.enabled) return { tone: "off", label: t("Off", "已关闭") };
  if (server.needsAcceptance) return { tone: "warn", label: t("Not accepted", "未接受") };
  if (!health) return { tone: "unknown", label: t("On", "已开启") };
  if (!health.report?.ok) return { tone: "bad", label: t("Failed", "失败") };

  const { tools, findings } = health.report;
  const label = count(tools.length, "{n} tool", "{n} tools", "{n} 个工具");
  if (findings.some(({ severity }) => severity === "error")) return { tone: "bad", label };
  if (findings.length > 0) return { tone: "warn", label };
  return { tone: "good", label };
}

/** What the tools that are switched on add to every prompt. */
export function tokensOf(server: ServerRow, report: ProbeReport) {
  const enabled = report.tools.filter((tool) => !server.disabledTools.includes(tool.name));
  return sum(enabled.map((tool) => tool.tokens ?? 0));
}

/** The entries of its name that would do something else. */
export function differingCopies({ servers }: Overview, server: ServerRow) {
  return servers.filter((other) => other.name === server.name && other.variant !== server.variant);
}
