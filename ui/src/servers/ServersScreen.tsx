import { ClipboardPaste, FolderSearch, HeartPulse, Plus } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { Overview, ServerRow } from "../api/bindings";
import { useOverview } from "../api/client";
import { Button } from "../components/Button";
import { Input } from "../components/Form";
import { Empty, Toolbar } from "../components/Layout";
import { ProblemNote } from "../components/Note";
import { Split } from "../components/Split";
import { filePosition } from "../lib/format";
import { t } from "../lib/i18n";
import { openPlayground, screen } from "../lib/navigation";
import { ImportDialog } from "./CopyDialogs";
import { Grid } from "./Grid";
import { cancelChecks, checkServers, useHealth } from "./health";
import { ServerDetail } from "./ServerDetail";
import { AddDialog } from "./ServerForm";
import { SourceList } from "./SourceList";
import { TryServer } from "./TryServer";
import "./servers.css";

const FileEditor = lazy(() => import("./FileEditor"));

export function ServersScreen() {
  const { data: overview, error } = useOverview();
  const { running } = useHealth();
  const [query, setQuery] = useState("");
  const [selectedId, select] = useState<string | null>(null);
  const [dialog, setDialog] = useState<"add" | "import" | null>(null);
  const [editedSource, editFile] = useState<string | null>(null);
  const servers = overview?.servers ?? [];
  const enabled = servers.filter((server) => server.enabled);
  const selected = servers.find((server) => server.id === selectedId);
  const matches = (server: ServerRow) =>
    `${server.address} ${server.summary}`.toLowerCase().includes(query.toLowerCase());
  return (
    <>
      <Toolbar title={t("Servers", "服务器")}>
        {servers.length > 0 && (
          <Input
            data-search
            aria-label={t("Filter servers", "筛选服务器")}
            placeholder={t("Filter", "筛选")}
            value={query}
            onChange={setQuery}
          />
        )}
        <span className="grow" />
        <Button icon={ClipboardPaste} onClick={() => setDialog("import")}>
          {t("Import", "导入")}
        </Button>
        <Button icon={Plus} onClick={() => setDialog("add")}>
          {t("Add", "添加")}
        </Button>
        {running > 0 ? (
          <Button onClick={cancelChecks}>
            {t(`Cancel (${running} left)`, `取消（还剩 ${running} 个）`)}
          </Button>
        ) : (
          <Button
            look="primary"
            icon={HeartPulse}
            disabled={enabled.length === 0}
            onClick={() => checkServers(enabled)}
          >
            {t("Check all", "全部检查")}
          </Button>
        )}
      </Toolbar>
      <ProblemNote problem={error} />
      {overview && (
        <Split name="servers" percent={66}>
          <div className="scroll">
            <FileFindings overview={overview} onEdit={editFile} />
            {servers.length === 0 ? (
              <NoServers overview={overview} />
            ) : (
              <Grid
                overview={overview}
                servers={servers.filter(matches)}
                selected={selectedId}
                onSelect={select}
              />
            )}
          </div>
          {selected && (
            <ServerDetail
              key={selected.id}
              overview={overview}
              server={selected}
              onEditFile={() => editFile(selected.source)}
              onSelect={select}
            />
          )}
        </Split>
      )}
      {overview && dialog === "add" && (
        <AddDialog overview={overview} onClose={() => setDialog(null)} />
      )}
      {overview && dialog === "import" && (
        <ImportDialog overview={overview} onClose={() => setDialog(null)} />
      )}
      <Suspense>
        {editedSource && <FileEditor source={editedSource} onClose={() => editFile(null)} />}
      </Suspense>
    </>
  );
}

function FileFindings({
  overview,
  onEdit,
}: {
  overview: Overview;
  onEdit: (source: string) => void;
}) {
  const findings = overview.findings.filter((finding) => finding.server === null);
  if (findings.length === 0) return null;
  return (
    <div className="stack padded">
      {findings.map((finding, index) => {
        const source = overview.sources.find(
          ({ file, client }) => file === finding.file && client === finding.client,
        );
        return (
          <ProblemNote
            key={index}
            problem={finding}
            heading={<code className="muted">{filePosition(finding, overview.home)}</code>}
          >
            {source && (
              <Button onClick={() => onEdit(source.id)}>{t("Edit the file", "编辑文件")}</Button>
            )}
            {source && (
              <Button onClick={() => screen.set("doctor")}>
                {t("See fixes in Doctor", "在诊断中查看修复")}
              </Button>
            )}
          </ProblemNote>
        );
      })}
    </div>
  );
}

function NoServers({ overview }: { overview: Overview }) {
  return (
    <Empty icon={FolderSearch} title={t("No MCP servers were found", "没有找到 MCP 服务器")}>
      <p className="muted">
        {t(
          "Add one to a client, or try one first without changing any client.",
          "可以向客户端添加一个，也可以先直接试连，不改动任何客户端。",
        )}
      </p>
      <TryServer onServer={(server) => openPlayground({ kind: "direct", server })} />
      <details open>
        <summary>{t("Where mcplumb looked", "mcplumb 查找过的位置")}</summary>
        <SourceList overview={overview} />
      </details>
    </Empty>
  );
}
