import { Activity, Copy, Ellipsis, FlaskConical, HeartPulse, Pencil, X } from "lucide-react";
import { useState } from "react";
import type { Checked, Health, Overview, Owner, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button, Switch } from "../components/Button";
import { Facts, Folded } from "../components/Layout";
import { Menu, MenuItem } from "../components/Menu";
import { Note } from "../components/Note";
import { Chain, ChainEvidence } from "../health/Chain";
import { ClientLog } from "../health/ClientLog";
import { checkServer, useRunningChecks } from "../health/checks";
import { IssueNote } from "../health/IssueNote";
import { useHealths } from "../health/queries";
import { copyReport } from "../health/report";
import { ServerIssues } from "../health/ServerIssues";
import { trafficFilter } from "../lib/filters";
import { duration, shortPath, shortPaths, when } from "../lib/format";
import { say, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { TRANSPORTS } from "../lib/labels";
import { openPlayground, openTraffic } from "../lib/navigation";
import { CopyDialog } from "./CopyDialog";
import { DifferingCopies } from "./DifferingCopies";
import { editEntry, editFile } from "./Editors";
import { ReloadDialog, Reloading } from "./Reloading";
import { isUsers, kindName, realServer, sourceOf } from "./sources";
import { ToolList } from "./ToolList";

interface Props {
  overview: Overview;
  server: ServerRow;
  /** The project that the screen shows. */
  project: string | null;
  onSelect: (id: string | null) => void;
}

export function ServerDetail({ overview, server, project, onSelect }: Props) {
  const [isCopying, setCopying] = useState(false);
  const [isChoosingReload, setChoosingReload] = useState(false);
  const { id } = server;
  const health = useHealths().healths.get(id);
  const isChecking = useRunningChecks().has(id);
  const tools = health?.checked?.tools ?? [];
  const unread = sourceOf(overview, server)?.unread;
  const real = realServer(overview, server);
  const isEditable = isUsers(real);
  // In a project, these would seem to hold for that project alone.
  const isWithinView = project === null || real.project !== null;
  const offersAll = isEditable && isWithinView;
  return (
    <section className="pane server-pane" aria-label={server.name}>
      <div className="toolbar">
        <h2 className="grow clip">{server.name}</h2>
        {isEditable ? (
          <Button icon={Pencil} onClick={() => void editEntry(real)}>
            {t("Edit", "编辑")}
          </Button>
        ) : (
          <Button icon={Copy} onClick={() => setCopying(true)}>
            {t("Copy…", "复制…")}
          </Button>
        )}
        <Menu icon={Ellipsis} label={t("More", "更多")}>
          <MenuItem onSelect={() => setCopying(true)}>
            {t("Copy to other clients…", "复制到其他客户端…")}
          </MenuItem>
          {isEditable && (
            <MenuItem onSelect={() => void editFile(server.source)}>
              {t("Edit the file…", "编辑文件…")}
            </MenuItem>
          )}
          {offersAll && real.transport === "stdio" && (
            <MenuItem onSelect={() => setChoosingReload(true)}>
              {t("Reload on save…", "保存时重新加载…")}
            </MenuItem>
          )}
          <MenuItem onSelect={() => copyReport(id)}>{t("Copy report", "复制报告")}</MenuItem>
          {offersAll && (
            <MenuItem onSelect={() => void propose({ kind: "remove", id })}>
              {t("Remove…", "删除…")}
            </MenuItem>
          )}
        </Menu>
        <Button icon={X} label={t("Close", "关闭")} onClick={() => onSelect(null)} />
      </div>
      <div className="scroll padded stack">
        <OwnerNote owner={server.owner} />
        <div className="row wraps switches">
          {project !== null && (
            <Switch
              on={server.enabled}
              onChange={(enabled) =>
                void propose({
                  kind: "setEnabledIn",
                  project,
                  ids: [id],
                  enabled,
                  wherePossible: false,
                })
              }
            >
              {t("On in this project", "在此项目中开启")}
            </Switch>
          )}
          {project === null && (server.canSwitchOff || !server.enabled) && (
            <Switch
              on={server.enabled}
              disabled={server.offBy?.canSwitchOn === false}
              onChange={(enabled) => void propose({ kind: "setEnabled", id, enabled })}
            >
              {t("Enabled", "开启")}
            </Switch>
          )}
          {offersAll && (
            <Switch
              on={real.recording}
              disabled={real.bridged}
              onChange={(on) => void propose({ kind: "record", id: real.id, on })}
            >
              {t("Record", "记录")}
            </Switch>
          )}
        </div>
        <div className="row wraps">
          <Button icon={HeartPulse} busy={isChecking} onClick={() => void checkServer(id)}>
            {t("Check", "检查")}
          </Button>
          <Button icon={FlaskConical} onClick={() => openPlayground({ kind: "entry", id })}>
            {t("Playground", "调试台")}
          </Button>
          <Button icon={Activity} onClick={() => openTraffic(trafficFilter(server))}>
            {t("Traffic", "流量")}
          </Button>
        </div>
        <Reloading server={real} />
        {unread && <Note severity="warning">{say(unread)}</Note>}
        <Overriders scopes={server.overriddenBy} />
        {health && <ServerHealth overview={overview} server={server} health={health} />}
        {isWithinView && <DifferingCopies overview={overview} server={real} onOpen={onSelect} />}
        <ServerFacts overview={overview} server={server} checked={health?.checked} />
        {tools.length > 0 && <ToolList server={real} tools={tools} canSwitch={isWithinView} />}
      </div>
      {isChoosingReload && <ReloadDialog server={real} onClose={() => setChoosingReload(false)} />}
      {isCopying && (
        <CopyDialog overview={overview} server={real} onClose={() => setCopying(false)} />
      )}
    </section>
  );
}

function OwnerNote({ owner }: { owner: Owner }) {
  const notOurs = t(
    "mcplumb does not write to its file. To change or record it, make a copy of your own.",
    "mcplumb 不会写入它的文件。如需修改或记录，请复制一份自己的副本。",
  );
  const note = (whose: string, advice = notOurs) => (
    <p className="muted wrap">{inert([whose, advice].join(t(" ", "")))}</p>
  );
  switch (owner.kind) {
    case "user":
      return null;
    case "plugin":
      return note(t(`It comes with the plugin ${owner.name}.`, `它来自插件 ${owner.name}。`));
    case "extension":
      return note(t(`It comes with the extension ${owner.name}.`, `它来自扩展 ${owner.name}。`));
    case "administrator":
      return note(t("An administrator has set it up.", "它由管理员设置。"));
    case "variable":
      return note(
        t(`It comes from the variable ${owner.name}.`, `它来自环境变量 ${owner.name}。`),
        t("Change it where that is set.", "请在设置该变量的地方修改它。"),
      );
    case "client":
      return note(
        t(`It comes from ${owner.label}'s file.`, `它来自 ${owner.label} 的文件。`),
        t(`Change it in ${owner.label}'s column.`, `请在 ${owner.label} 一列中修改它。`),
      );
  }
}

function Overriders({ scopes }: { scopes: string[] }) {
  const [first] = scopes;
  if (!first) return null;
  if (scopes.length === 1) {
    return (
      <Note>
        {t(
          `Where both apply, the entry in ${first} wins.`,
          `两者同时适用时，以 ${first} 中的条目为准。`,
        )}
      </Note>
    );
  }
  const summary = t(
    `${scopes.length} other entries of this name win where they apply`,
    `另有 ${scopes.length} 个同名条目，在适用时以它们为准`,
  );
  return (
    <Folded summary={summary}>
      <code className="wrap">{scopes.join("\n")}</code>
    </Folded>
  );
}

type Subject = Pick<Props, "overview" | "server">;

function ServerHealth({ overview: { home }, server, health }: Subject & { health: Health }) {
  return (
    <>
      {/* Its own come first: if it is what spoils the file, the fix is among them. */}
      <ServerIssues server={server} health={health} />
      {health.blockedBy.map((issue, index) => (
        <IssueNote key={index} issue={issue} server={server} />
      ))}
      <div className="stack tight">
        <Chain chain={health.chain} />
        {health.expired && <p className="muted wrap">{shortPaths(say(health.expired), home)}</p>}
        <details>
          <summary>{t("The evidence for each link", "每个环节的依据")}</summary>
          <ChainEvidence chain={health.chain} />
        </details>
        {health.log && <ClientLog log={health.log} />}
      </div>
    </>
  );
}

function ServerFacts({ overview, server, checked }: Subject & { checked?: Checked | null }) {
  const transport = TRANSPORTS[server.transport];
  return (
    <Facts
      facts={[
        [t("Client", "客户端"), kindName(overview, server)],
        [
          t("Project", "项目"),
          server.project && <code key="project">{shortPath(server.project, overview.home)}</code>,
        ],
        [t("File", "文件"), <code key="file">{shortPath(server.file, overview.home)}</code>],
        [
          server.transport === "stdio" ? t("Command", "命令") : "URL",
          <code key="summary">{inert(server.summary)}</code>,
        ],
        [
          t("Transport", "传输方式"),
          server.bridged
            ? t(`${transport}, through the bridge`, `${transport}，经由桥接`)
            : transport,
        ],
        [t("Checked", "检查时间"), checked && when(checked.time)],
        [t("Calls itself", "自称"), checked?.identity],
        [t("Revision", "协议版本"), checked?.protocol],
        [t("Start-up", "启动用时"), checked?.protocol && duration((checked.startupMs ?? 0) * 1000)],
      ]}
    />
  );
}
