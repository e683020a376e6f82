import { X } from "lucide-react";
import { useState } from "react";
import type { Action, Job, Overview, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { checkAll } from "../health/checks";
import { count, t } from "../lib/i18n";
import { serversDialog } from "../lib/navigation";
import { CopySeveralDialog } from "./CopyDialog";
import { isUsers, realServer } from "./sources";

interface Props {
  overview: Overview;
  servers: ServerRow[];
  /** How many of them the filter or a fold keeps out of sight. */
  hidden: number;
  /** The project that the screen shows. A switch then holds for it alone. */
  project: string | null;
  onDone: () => void;
}

const idsOf = (servers: ServerRow[]) => servers.map(({ id }) => id);

/** What can be done to the selected servers, each as one change. */
export function SelectionBar({ overview, servers, hidden, project, onDone }: Props) {
  const [isCopying, setCopying] = useState(false);
  const change = async (action: Action) => {
    if (await propose(action)) onDone();
  };
  const button = (label: string, some: ServerRow[], job: Job) =>
    some.length > 0 && (
      <Button onClick={() => void change({ kind: "forEach", ids: idsOf(some), job })}>
        {label}
      </Button>
    );
  const switchTo = (enabled: boolean, label: string, labelInProject: string) => {
    const some = servers.filter((server) => server.enabled !== enabled);
    if (project === null) return button(label, some, { kind: "setEnabled", enabled });
    const action: Action = {
      kind: "setEnabledIn",
      project,
      ids: idsOf(some),
      enabled,
      wherePossible: true,
    };
    return some.length > 0 && <Button onClick={() => void change(action)}>{labelInProject}</Button>;
  };
  // These would reach beyond the project that is shown.
  const editable = project === null ? servers.filter(isUsers) : [];
  const recordable = editable.filter(({ bridged, switchOf }) => !bridged && switchOf === null);
  const recorded = recordable.filter(({ recording }) => recording);
  const unrecorded = recordable.filter(({ recording }) => !recording);
  return (
    <section className="row wraps selection-bar" aria-label={t("Selection", "所选项")}>
      <Button icon={X} label={t("Clear the selection", "清除选择")} onClick={onDone} />
      <strong role="status">
        {count(servers.length, "{n} selected", "{n} selected", "已选 {n} 个")}
        {hidden > 0 && t(`, ${hidden} out of sight`, `，其中 ${hidden} 个未显示`)}
      </strong>
      {switchTo(true, t("Switch on", "开启"), t("Switch on in this project", "在此项目中开启"))}
      {switchTo(false, t("Switch off", "关闭"), t("Switch off in this project", "在此项目中关闭"))}
      {servers.some(({ enabled }) => enabled) && (
        <Button onClick={() => checkAll(servers)}>{t("Check these", "检查所选")}</Button>
      )}
      <Button onClick={() => setCopying(true)}>{t("Copy to…", "复制到…")}</Button>
      <Button onClick={() => serversDialog.set({ kind: "sets", selected: idsOf(servers) })}>
        {t("Save as a set…", "存为组合…")}
      </Button>
      {button(t("Start recording", "开始记录"), unrecorded, { kind: "record", on: true })}
      {button(t("Stop recording", "停止记录"), recorded, { kind: "record", on: false })}
      {button(t("Remove", "删除"), editable, { kind: "remove" })}
      {isCopying && (
        <CopySeveralDialog
          overview={overview}
          servers={servers.map((server) => realServer(overview, server))}
          onClose={() => setCopying(false)}
        />
      )}
    </section>
  );
}
