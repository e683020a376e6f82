import { Plus } from "lucide-react";
import type { Overview } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { t } from "../lib/i18n";

export function AgentDialog({ overview, onClose }: { overview: Overview; onClose: () => void }) {
  const installed = overview.clients.filter((client) => client.installed);
  const hasIt = (id: string) =>
    overview.servers.some(({ client, name }) => client === id && name === "mcplumb");
  const addTo = async (source: string) => {
    if (await propose({ kind: "addOwnServer", sources: [source] })) onClose();
  };
  return (
    <Dialog
      title={t("Let an agent use mcplumb", "让智能体使用 mcplumb")}
      onClose={onClose}
      focus=".scroll button:enabled"
    >
      <p>
        {t(
          "mcplumb is an MCP server too. With it, a coding agent can list your servers, run the doctor, read recorded traffic and apply the fixes that the doctor has tried.",
          "mcplumb 本身也是一个 MCP 服务器。有了它，编程智能体可以列出你的服务器、运行诊断、读取已记录的流量，并应用诊断试过的修复。",
        )}
      </p>
      <p className="muted">
        {t(
          "Secrets are masked. It cannot accept a project's command, or write one of its own.",
          "密钥会被遮盖。它无法接受项目中的命令，也无法写入自己的命令。",
        )}
      </p>
      <div className="row wraps">
        {(installed.length > 0 ? installed : overview.clients).map(
          ({ id, label, defaultSource }) => (
            <Button
              key={id}
              icon={Plus}
              disabled={hasIt(id)}
              onClick={() => void addTo(defaultSource)}
            >
              {hasIt(id)
                ? t(`${label} has it`, `${label} 已添加`)
                : t(`Add to ${label}`, `添加到 ${label}`)}
            </Button>
          ),
        )}
      </div>
    </Dialog>
  );
}
