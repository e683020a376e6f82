import { Ellipsis } from "lucide-react";
import type { Overview } from "../api/bindings";
import { Menu, MenuItem } from "../components/Menu";
import { attempt } from "../components/Toasts";
import { ImportDialog } from "../imports/ImportDialog";
import { t } from "../lib/i18n";
import { openServersDialog, serversDialog } from "../lib/navigation";
import { AgentDialog } from "./AgentDialog";
import { SecretsDialog } from "./SecretsDialog";
import { AddDialog } from "./ServerForm";
import { SetsDialog } from "./SetsDialog";
import { exportSetup, SetupDialog } from "./SetupDialog";

/** The jobs that are about all servers, for the menu and the palette. */
export function moreJobs(): [label: string, run: () => void][] {
  return [
    [t("Sets…", "组合…"), () => openServersDialog({ kind: "sets", selected: [] })],
    [t("Replace a secret…", "替换密钥…"), () => openServersDialog({ kind: "secrets" })],
    [t("Export the setup…", "导出设置文件…"), () => attempt(exportSetup())],
    [t("Import a setup…", "导入设置文件…"), () => openServersDialog({ kind: "setup" })],
    [
      t("Let an agent use mcplumb…", "让智能体使用 mcplumb…"),
      () => openServersDialog({ kind: "agent" }),
    ],
  ];
}

export function MoreMenu() {
  return (
    <Menu icon={Ellipsis} label={t("Sets, secrets and setup", "组合、密钥和设置文件")}>
      {moreJobs().map(([label, run]) => (
        <MenuItem key={label} onSelect={run}>
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** `project` is the one that the screen shows. */
export function ServersDialogs({
  overview,
  project,
}: {
  overview: Overview;
  project: string | null;
}) {
  const dialog = serversDialog.useValue();
  const common = { overview, onClose: () => serversDialog.set(null) };
  switch (dialog?.kind) {
    case undefined:
      return null;
    case "add":
      return <AddDialog {...common} project={project} />;
    case "import":
      return <ImportDialog {...common} project={project} />;
    case "sets":
      return <SetsDialog {...common} project={project} selected={dialog.selected} />;
    case "secrets":
      return <SecretsDialog {...common} />;
    case "setup":
      return <SetupDialog {...common} />;
    case "agent":
      return <AgentDialog {...common} />;
  }
}
