import { Activity, Ellipsis, FlaskConical, HeartPulse, Pencil, X } from "lucide-react";
import { useState } from "react";
import type { Overview, ProbeReport, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button, Switch } from "../components/Button";
import { Facts } from "../components/Layout";
import { Menu, MenuItem } from "../components/Menu";
import { Findings, Note, ProblemNote } from "../components/Note";
import { trafficFilter } from "../lib/filters";
import { duration, shortPath } from "../lib/format";
import { say, t } from "../lib/i18n";
import { TRANSPORTS } from "../lib/labels";
import { openPlayground, openTraffic } from "../lib/navigation";
import { Acceptance } from "./Acceptance";
import { CopyDialog } from "./CopyDialogs";
import { checkServers, useHealth } from "./health";
import { EditDialog } from "./ServerForm";
import { kindName, sourceName } from "./sources";
import { differingCopies, findingsOf } from "./status";

interface Props {
  overview: Overview;
  server: ServerRow;
  onEditFile: () => void;
  onSelect: (id: string | null) => void;
}

export function ServerDetail({ overview, server, onEditFile, onSelect }: Props) {
  const [dialog, setDialog] = useState<"edit" | "copy" | null>(null);
  const health = useHealth().of(server);
  const { id } = server;
  const report = health?.report;
  const unread = overview.sources.find((source) => source.id === server.source)?.unread;
  const winner = server.overriddenBy.at(-1);
  // `Acceptance` stands in for that finding.
  const checkedFindings = report?.findings.filter(({ code }) => code !== "not-accepted");
  return (
    <section className="pane" aria-label={server.name}>
      <div className="toolbar">
        <h2 className="grow clip">{server.name}</h2>
        <Button icon={Pencil} onClick={() => setDialog("edit")}>
          {t("Edit", "编辑")}
        </Button>
        <Menu icon={Ellipsis} label={t("More", "更多")}>
          <MenuItem onSelect={() => setDialog("copy")}>
            {t("Copy to other clients…", "复制到其他客户端…")}
          </MenuItem>
          <MenuItem onSelect={onEditFile}>{t("Edit the file…", "编辑文件…")}</MenuItem>
          <MenuItem onSelect={() => void propose({ kind: "remove", id })}>
            {t("Remove…", "删除…")}
          </MenuItem>
        </Menu>
        <Button icon={X} label={t("Close", "关闭")} onClick={() => onSelect(null)} />
      </div>
      <div className="scroll padded stack">
        <div className="row wraps switches">
          <Switch
            on={server.enabled}
            onChange={(enabled) => void propose({ kind: "setEnabled", id, enabled })}
          >
            {t("Enabled", "开启")}
          </Switch>
          <Switch
            on={server.recording}
            disabled={server.bridged}
            onChange={(on) => void propose({ kind: "record", id, on })}
          >
            {t("Record", "记录")}
          </Switch>
        </div>
        <div className="row wraps">
          <Button
            icon={HeartPulse}
            busy={Boolean(health?.running)}
            onClick={() => checkServers([server])}
          >
            {t("Check", "检查")}
          </Button>
          <Button icon={FlaskConical} onClick={() => openPlayground({ kind: "entry", id })}>
            {t("Playground", "调试台")}
          </Button>
          <Button icon={Activity} onClick={() => openTraffic(trafficFilter(server))}>
            {t("Traffic", "流量")}
          </Button>
        </div>
        {server.needsAcceptance && (
          <Acceptance server={server} onAccepted={() => checkServers([server])} />
        )}
        {unread && <Note severity="warning">{say(unread)}</Note>}
        {winner && (
          <Note>
            {t(
              `Where both apply, the entry in ${winner} wins.`,
              `两者同时适用时，以 ${winner} 中的条目为准。`,
            )}
          </Note>
        )}
        <ProblemNote problem={health?.problem} />
        <Findings findings={checkedFindings ?? findingsOf(overview, server)} />
        <ServerFacts overview={overview} server={server} report={report} />
        {differingCopies(overview, server).map((other) => (
          <DifferingCopy
            key={other.id}
            overview={overview}
            server={server}
            other={other}
            onOpen={() => onSelect(other.id)}
          />
        ))}
        {report && report.tools.length > 0 && <Tools server={server} report={report} />}
      </div>
      {dialog === "edit" && (
        <EditDialog overview={overview} row={server} onClose={() => setDialog(null)} />
      )}
      {dialog === "copy" && (
        <CopyDialog overview={overview} server={server} onClose={() => setDialog(null)} />
      )}
    </section>
  );
}

type Subject = Pick<Props, "overview" | "server">;

function ServerFacts({ overview, server, report }: Subject & { report: ProbeReport | undefined }) {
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
          <code key="summary">{server.summary}</code>,
        ],
        [
          t("Transport", "传输方式"),
          server.bridged
            ? t(`${transport}, through the bridge`, `${transport}，经由桥接`)
            : transport,
        ],
        [t("Calls itself", "自称"), report?.identity],
        [t("Revision", "协议版本"), report?.protocol],
        [t("Start-up", "启动用时"), report?.protocol && duration((report.startupMs ?? 0) * 1000)],
      ]}
    />
  );
}

function DifferingCopy({
  overview,
  server,
  other,
  onOpen,
}: Subject & { other: ServerRow; onOpen: () => void }) {
  const source = sourceName(overview, other);
  const hasSameSummary = other.summary === server.summary;
  return (
    <Note>
      <button type="button" className="link" onClick={onOpen}>
        {hasSameSummary
          ? t(`${source} has other variables or headers`, `${source} 中的变量或请求头不同`)
          : t(`${source} has instead:`, `${source} 中则是：`)}
      </button>
      {!hasSameSummary && <code>{other.summary}</code>}
    </Note>
  );
}

function Tools({ server, report }: { server: ServerRow; report: ProbeReport }) {
  return (
    <div className="stack tight">
      <div className="row">
        <h3 className="grow">{t("Tools", "工具")}</h3>
        <span className="muted">{t("tokens (estimate)", "token（估算）")}</span>
      </div>
      {report.tools.map(({ name, description, tokens }, index) => (
        <div key={index} className="row" title={description}>
          <button
            type="button"
            className="link mono clip"
            onClick={() =>
              openPlayground(
                { kind: "entry", id: server.id },
                { kind: "tool", name, arguments: "" },
              )
            }
          >
            {name}
          </button>
          {server.disabledTools.includes(name) && <span className="tag">{t("off", "已关闭")}</span>}
          <span className="grow muted number">{tokens}</span>
        </div>
      ))}
    </div>
  );
}
