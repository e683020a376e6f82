import { ClipboardPaste, FolderSearch, HeartPulse, Plus } from "lucide-react";
import { startTransition, useEffect, useState } from "react";
import type { Overview, ServerRow } from "../api/bindings";
import { useCommand, useOverview } from "../api/client";
import { Button } from "../components/Button";
import { Input } from "../components/Form";
import { Empty, Toolbar } from "../components/Layout";
import { Findings, ProblemNote } from "../components/Note";
import { Split } from "../components/Split";
import { CheckAllButton } from "../health/CheckAllButton";
import { fileIssues } from "../health/fileIssues";
import { useSetupIssues } from "../health/queries";
import { SetupIssues } from "../health/SetupIssues";
import { useWidth } from "../lib/hooks";
import { t } from "../lib/i18n";
import { openPlayground, openServerId, serversDialog } from "../lib/navigation";
import { Grid } from "./Grid";
import { useOpenServer, usePaneFocus } from "./openServer";
import { NarrowingSelect, useNarrowing } from "./ProjectSelect";
import { ServerDetail } from "./ServerDetail";
import { MoreMenu, ServersDialogs } from "./ServersDialogs";
import { ClientFiles } from "./SourceList";
import { useSelection } from "./selection";
import { TryServer } from "./TryServer";
import "./servers.css";

/** Holds its own text, so that typing does not wait for a grid of hundreds of cells. */
function FilterField({ initial, onChange }: { initial: string; onChange: (text: string) => void }) {
  const [text, setText] = useState(initial);
  const change = (typed: string) => {
    setText(typed);
    startTransition(() => onChange(typed));
  };
  return (
    <Input
      data-search
      aria-label={t("Filter servers", "筛选服务器")}
      placeholder={t("Filter", "筛选")}
      value={text}
      onChange={change}
    />
  );
}

export function ServersScreen() {
  const { data: overview, error } = useOverview();
  const [query, setQuery] = useState("");
  const [selectedId, select] = [openServerId.useValue(), openServerId.set];
  const servers = overview?.servers ?? [];
  const narrowed = useNarrowing(overview);
  const { project } = narrowed;
  const inProject = useCommand(
    "servers.in_project",
    { folder: project ?? "" },
    { topics: ["files"], enabled: project !== null },
  );
  const shown =
    project === null ? narrowed.servers : inProject.data?.map(withAddressAmong(servers));
  const selected = useOpenServer(project === null ? servers : shown, selectedId, project);
  const selection = useSelection(narrowed.value);
  const onKeyDown = usePaneFocus(selected?.id, () => select(null));
  // So that it can be followed to yet another name.
  useEffect(() => {
    if (selected && project === null) openServerId.set(selected.id);
  }, [selected, project]);
  const [width, measured] = useWidth();
  return (
    <>
      <Toolbar title={t("Servers", "服务器")}>
        {servers.length > 0 && <FilterField initial={query} onChange={setQuery} />}
        {overview && <NarrowingSelect overview={overview} />}
        <span className="grow" />
        <Button icon={ClipboardPaste} onClick={() => serversDialog.set({ kind: "import" })}>
          {t("Import", "导入")}
        </Button>
        <Button icon={Plus} onClick={() => serversDialog.set({ kind: "add" })}>
          {t("Add", "添加")}
        </Button>
        <CheckAllButton icon={HeartPulse} among={shown}>
          {t("Check all", "全部检查")}
        </CheckAllButton>
        <MoreMenu />
      </Toolbar>
      <ProblemNote problem={error ?? inProject.error} />
      {!(overview && shown) && !error && !inProject.error && (
        <p className="muted padded">{t("Reading the files…", "正在读取文件…")}</p>
      )}
      {overview && shown && (
        // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from its buttons
        <div ref={measured} className="pane" onKeyDown={onKeyDown}>
          <Split name="servers" percent={66}>
            {servers.length === 0 ? (
              <div className="scroll">
                <FileFindings overview={overview} />
                <NoServers overview={overview} />
              </div>
            ) : (
              <Grid
                overview={overview}
                servers={shown}
                project={project}
                selection={selection}
                filter={query}
                width={width}
                selected={selected?.id ?? null}
                onSelect={select}
              >
                <FileFindings overview={overview} />
              </Grid>
            )}
            {selected && (
              <ServerDetail
                key={selected.id}
                overview={overview}
                server={selected}
                project={project}
                onSelect={select}
              />
            )}
          </Split>
        </div>
      )}
      {overview && <ServersDialogs overview={overview} project={project} />}
    </>
  );
}

/** An address that is short enough within one project may not be so among all of them. */
function withAddressAmong(all: ServerRow[]) {
  const addresses = new Map(all.map(({ id, address }) => [id, address]));
  return (row: ServerRow) => ({ ...row, address: addresses.get(row.id) ?? row.id });
}

function FileFindings({ overview }: { overview: Overview }) {
  const issues = fileIssues(overview, useSetupIssues().data ?? []).filter(
    ({ finding }) => finding.file !== null && finding.server === null,
  );
  const ofNoFile = overview.findings.filter(({ file, server }) => file === null && server === null);
  if (issues.length + ofNoFile.length === 0) return null;
  return (
    <div className="stack padded setup-findings">
      <Findings findings={ofNoFile} />
      <SetupIssues overview={overview} issues={issues} />
    </div>
  );
}

function NoServers({ overview }: { overview: Overview }) {
  const hasClient = overview.clients.some(({ installed }) => installed);
  // What is wrong stands above, and the file may well have servers.
  if (overview.findings.some(({ severity, file }) => severity === "error" && file !== null))
    return <Empty icon={FolderSearch} title={t("No server can be read", "无法读取任何服务器")} />;
  const title = hasClient
    ? t("No MCP servers were found", "没有找到 MCP 服务器")
    : t("No AI client was found", "没有找到 AI 客户端");
  const advice = hasClient
    ? t(
        "Add one to a client, or try one first without changing any client.",
        "可以向客户端添加一个，也可以先直接试连，不改动任何客户端。",
      )
    : t(
        "A client shows here once it has been started. If its file is somewhere else, add that in Settings. You can try a server without any client.",
        "客户端启动过一次后就会显示在这里。如果它的文件在别处，请在设置中添加。没有客户端也可以试连服务器。",
      );
  return (
    <Empty icon={FolderSearch} title={title}>
      <p className="muted">{advice}</p>
      <TryServer onServer={(server) => openPlayground({ kind: "direct", server })} />
      <details open>
        <summary>{t("Where mcplumb looked", "mcplumb 查找过的位置")}</summary>
        <ClientFiles overview={overview} />
      </details>
    </Empty>
  );
}
