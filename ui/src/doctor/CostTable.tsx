import { ChevronDown, ChevronRight } from "lucide-react";
import { Fragment, useState } from "react";
import type { ContextCost, Overview, ServerCost, ToolCost, TotalCost } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Switch } from "../components/Button";
import { Diff } from "../components/Payload";
import type { Healths } from "../health/queries";
import { shortPath, shortPaths } from "../lib/format";
import { count, say, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { groupBy, toggled } from "../lib/lists";
import { clientLabel, scopeLabel } from "../servers/sources";

/** With more tools than this, a server is one line until it is opened. */
const FEW_TOOLS = 60;

const weightOf = (tool: ToolCost) => tool.loaded_tokens ?? tool.tokens;

interface Props {
  overview: Overview;
  healths: Healths;
  cost: ContextCost;
}

export function CostTable({ overview, healths, cost: { tools, servers, totals } }: Props) {
  const [flipped, setFlipped] = useState<string[]>([]);
  const isOpen = (id: string) => tools.length <= FEW_TOOLS !== flipped.includes(id);
  const showsLoaded = tools.some((tool) => tool.loaded_tokens !== null);
  const heaviest = Math.max(1, ...tools.map(weightOf));

  const serverRows = (server: ServerCost) => {
    const own = tools.filter(({ id }) => id === server.id);
    const row = overview.servers.find(({ id }) => id === server.id);
    const isOld = healths.get(server.id)?.checked === null;
    return (
      <Fragment key={server.id}>
        <tr className="server">
          <th scope="row">
            <button
              type="button"
              className="row"
              aria-expanded={isOpen(server.id)}
              onClick={() => setFlipped(toggled(flipped, server.id))}
            >
              {isOpen(server.id) ? <ChevronDown /> : <ChevronRight />}
              <strong className="wrap">{inert(server.server)}</strong>
              <span className="muted">{row && scopeLabel(overview, row)}</span>
              <span className="muted">
                {count(own.length, "{n} tool", "{n} tools", "{n} 个工具")}
              </span>
              {isOld && <span className="tag">{t("as last seen", "上次所见")}</span>}
              {own.some((tool) => tool.changed) && !isOpen(server.id) && (
                <span className="tag warn">{t("changed", "有变化")}</span>
              )}
            </button>
          </th>
          <Figures of={server} showsLoaded={showsLoaded} />
        </tr>
        {isOpen(server.id) &&
          own
            .toSorted((a, b) => weightOf(b) - weightOf(a))
            .map((tool) => (
              <ToolRow
                key={tool.tool}
                cost={tool}
                share={weightOf(tool) / heaviest}
                showsLoaded={showsLoaded}
                home={overview.home}
              />
            ))}
        {isOpen(server.id) && server.wrapping_tokens > 0 && (
          <tr className="tool muted">
            <td>{t("Instructions and wrapping", "使用说明及外层结构")}</td>
            <Figures
              of={{ tokens: server.wrapping_tokens, loaded_tokens: null }}
              showsLoaded={showsLoaded}
            />
          </tr>
        )}
      </Fragment>
    );
  };

  const clientRows = ([client, ofClient]: [string, ServerCost[]]) => {
    const totalIn = (folder: string | null) =>
      totals.find((total) => total.client === client && total.project === folder);
    const ofProjects = ofClient.filter(({ project }) => project !== null);
    return (
      <tbody key={client} aria-label={clientLabel(overview, client)}>
        <tr className="client">
          <th scope="row">
            {clientLabel(overview, client)}
            {ofClient.some((server) => server.loaded_tokens !== null) && (
              <span className="muted aside">
                {t(
                  "It sends a tool's definition only when the model asks for it.",
                  "只有当模型需要某个工具时，它才发送该工具的定义。",
                )}
              </span>
            )}
          </th>
          <Figures of={totalIn(null)} showsLoaded={showsLoaded} />
        </tr>
        {ofClient.filter(({ project }) => project === null).map(serverRows)}
        {groupBy(ofProjects, ({ project }) => project ?? "").map(([folder, ofProject]) => (
          <Fragment key={folder}>
            <tr className="in-project">
              <th scope="row" className="wrap">
                {inProject(inert(shortPath(folder, overview.home)))}
              </th>
              <Figures of={totalIn(folder)} showsLoaded={showsLoaded} />
            </tr>
            {ofProject.map(serverRows)}
          </Fragment>
        ))}
      </tbody>
    );
  };

  return (
    <table className="costs">
      <thead>
        <tr>
          <th>{t("Tool", "工具")}</th>
          <th className="number">{t("Tokens in every request", "每次请求的 token 数")}</th>
          {showsLoaded && <th className="number">{t("Once loaded", "加载后")}</th>}
          <th className="number">{t("Calls", "调用次数")}</th>
          <th className="number">{t("On", "开启")}</th>
        </tr>
      </thead>
      {groupBy(servers, ({ client }) => client).map(clientRows)}
    </table>
  );
}

function inProject(folder: string) {
  return t(`In ${folder}, with its own servers`, `在 ${folder} 中，连同它自己的服务器`);
}

interface FiguresProps {
  of: Pick<TotalCost, "tokens" | "loaded_tokens"> | undefined;
  showsLoaded: boolean;
}

function Figures({ of, showsLoaded }: FiguresProps) {
  return (
    <>
      <td className="number always">{of?.tokens.toLocaleString("en")}</td>
      {showsLoaded && <td className="number loaded">{of?.loaded_tokens?.toLocaleString("en")}</td>}
      <td colSpan={2} />
    </>
  );
}

interface ToolProps {
  cost: ToolCost;
  /** Of the heaviest tool's weight. */
  share: number;
  showsLoaded: boolean;
  home: string;
}

function ToolRow({ cost, share, showsLoaded, home }: ToolProps) {
  const { id, tool, tokens, calls, enabled, changed, left_out: leftOut } = cost;
  const bar = { backgroundSize: `${share * 65}% 6px` };
  return (
    <tr className={enabled ? "tool" : "tool muted"}>
      <td>
        <code className="wrap" title={cost.model_name}>
          {inert(tool)}
        </code>
        {leftOut && !cost.can_switch && <p className="wrap">{shortPaths(say(leftOut), home)}</p>}
        {changed && (
          <details>
            <summary className="warn">{t("It has changed", "定义有变化")}</summary>
            <Diff diff={changed} />
          </details>
        )}
      </td>
      <td className="number always" style={cost.loaded_tokens === null ? bar : undefined}>
        {tokens.toLocaleString("en")}
      </td>
      {showsLoaded && (
        <td className="number loaded" style={cost.loaded_tokens === null ? undefined : bar}>
          {cost.loaded_tokens?.toLocaleString("en")}
        </td>
      )}
      <td className="number">{calls ?? "–"}</td>
      <td className="number">
        <Switch
          aria-label={tool}
          title={leftOut ? say(leftOut) : undefined}
          on={enabled}
          disabled={!cost.can_switch}
          onChange={(on) =>
            void propose({ kind: "setToolsEnabled", ids: [id], tools: [tool], enabled: on })
          }
        />
      </td>
    </tr>
  );
}
