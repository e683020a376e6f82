import { CircleDot, Plus } from "lucide-react";
import type { ClientRow, Overview, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { duration, shortPath } from "../lib/format";
import { count, t } from "../lib/i18n";
import { groupBy, sum } from "../lib/lists";
import { type Health, useHealth } from "./health";
import { placeOf, sourceName } from "./SourceList";

interface Props {
  overview: Overview;
  servers: ServerRow[];
  selected: string | null;
  onSelect: (id: string) => void;
}

export function findingsOf({ findings }: Overview, { name, file, client, project }: ServerRow) {
  return findings.filter(
    (finding) =>
      finding.server === name &&
      finding.file === file &&
      finding.client === client &&
      finding.project === project,
  );
}

export function Grid({ overview, servers, selected, onSelect }: Props) {
  const health = useHealth();
  const filesOf = (client: ClientRow) =>
    overview.sources.filter(
      (source) =>
        source.client === client.id &&
        overview.servers.some((server) => server.source === source.id),
    );
  const isPresent = (client: ClientRow) =>
    filesOf(client).length > 0 ||
    overview.sources.some((source) => source.client === client.id && source.exists);
  const whyEmpty = ({ id }: ClientRow) =>
    overview.findings.some(({ client, severity }) => client === id && severity === "error")
      ? t("cannot be read", "无法读取")
      : t("no servers", "没有服务器");
  const clients = overview.clients.filter(isPresent);
  const rows = groupBy(servers, (server) => server.name).sort(([a], [b]) =>
    a.localeCompare(b, undefined, { numeric: true }),
  );
  return (
    <table className="grid">
      <thead>
        <tr>
          <th scope="col">{t("Server", "服务器")}</th>
          {clients.map((client) => {
            const files = [
              ...new Set(filesOf(client).map((source) => shortPath(source.file, overview.home))),
            ];
            return (
              <th key={client.id} scope="col" title={files.join("\n")}>
                <strong>{client.label}</strong>
                <div className="clip">
                  {files.length > 1
                    ? count(files.length, "{n} file", "{n} files", "{n} 个文件")
                    : (files[0]?.split(/[\\/]/).pop() ?? whyEmpty(client))}
                </div>
              </th>
            );
          })}
        </tr>
      </thead>
      <tbody>
        {rows.map(
          ([name, [first, ...others]]) =>
            first && (
              <tr key={name}>
                <th scope="row" title={`${name}\n${first.summary}`}>
                  <div className="row">
                    <strong className="clip">{name}</strong>
                    {others.some((copy) => copy.variant !== first.variant) && (
                      <span className="tag warn">{t("copies differ", "副本不一致")}</span>
                    )}
                  </div>
                  <div className="clip mono muted">{first.summary}</div>
                </th>
                {clients.map((client) => {
                  const here = [first, ...others].filter((server) => server.client === client.id);
                  const copy = () =>
                    void propose({
                      kind: "copy",
                      id: first.id,
                      sources: [client.defaultSource],
                      name: null,
                    });
                  return (
                    <td key={client.id}>
                      {here.map((server) => (
                        <button
                          key={server.id}
                          type="button"
                          className="item"
                          data-server={server.address}
                          title={`${sourceName(overview, server)}\n${shortPath(server.file, overview.home)}`}
                          aria-current={server.id === selected}
                          onClick={() => onSelect(server.id)}
                        >
                          <Cell overview={overview} server={server} health={health.of(server)} />
                        </button>
                      ))}
                      {here.length === 0 && (
                        <Button
                          icon={Plus}
                          label={t(
                            `Copy ${name} to ${client.label}`,
                            `把 ${name} 复制到 ${client.label}`,
                          )}
                          onClick={copy}
                        />
                      )}
                    </td>
                  );
                })}
              </tr>
            ),
        )}
        {rows.length === 0 && (
          <tr>
            <td className="muted padded" colSpan={clients.length + 1}>
              {t("No server matches the filter.", "没有服务器符合筛选条件。")}
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

function Cell({
  overview,
  server,
  health,
}: {
  overview: Overview;
  server: ServerRow;
  health: Health | undefined;
}) {
  const report = health?.report?.ok ? health.report : undefined;
  const differs = overview.servers.some(
    (other) => other.name === server.name && other.variant !== server.variant,
  );
  const place = placeOf(overview, server);
  const details = [
    server.scope !== "user" && server.scope.split("@")[0],
    server.overriddenBy.length > 0 && t("overridden", "被覆盖"),
    overview.sources.some(({ id, unread }) => id === server.source && unread) &&
      t("not read", "未被读取"),
    report ? `${report.protocol} · ${duration((report.startupMs ?? 0) * 1000)}` : server.transport,
  ];
  const tokens = sum(
    report?.tools
      .filter((tool) => !server.disabledTools.includes(tool.name))
      .map((tool) => tool.tokens ?? 0) ?? [],
  );
  return (
    <>
      <span className="row">
        <State overview={overview} server={server} health={health} />
        {differs && <span className="tag">{String.fromCharCode(65 + server.variant)}</span>}
        {server.recording && (
          <CircleDot
            className="bad"
            role="img"
            aria-hidden={false}
            aria-label={t("Recording", "记录中")}
          />
        )}
      </span>
      {place && <span className="muted mono wrap">{place}</span>}
      <span className="clip muted">{details.filter(Boolean).join(" · ")}</span>
      {report && (
        <span className="clip muted">{`≈ ${count(tokens, "{n} token", "{n} tokens", "{n} token")}`}</span>
      )}
    </>
  );
}

function State({
  overview,
  server,
  health,
}: {
  overview: Overview;
  server: ServerRow;
  health: Health | undefined;
}) {
  const report = health?.report;
  if (health?.running) return <Mark tone="busy">{t("Checking…", "检查中…")}</Mark>;
  if (findingsOf(overview, server).some(({ severity }) => severity === "error"))
    return <Mark tone="bad">{t("Invalid", "无效")}</Mark>;
  if (!server.enabled) return <Mark tone="off">{t("Off", "已关闭")}</Mark>;
  if (server.needsAcceptance) return <Mark tone="warn">{t("Not accepted", "未接受")}</Mark>;
  if (!health) return <Mark tone="unknown">{t("On", "已开启")}</Mark>;
  if (!report?.ok) return <Mark tone="bad">{t("Failed", "失败")}</Mark>;
  const tone = report.findings.some(({ severity }) => severity === "error")
    ? "bad"
    : report.findings.length > 0
      ? "warn"
      : "good";
  return (
    <Mark tone={tone}>{count(report.tools.length, "{n} tool", "{n} tools", "{n} 个工具")}</Mark>
  );
}
