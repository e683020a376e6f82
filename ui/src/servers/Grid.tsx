import { Fragment, type ReactNode } from "react";
import type { ClientRow, Overview, ServerRow } from "../api/bindings";
import { useRunningChecks } from "../health/checks";
import { type Healths, useHealths } from "../health/queries";
import { Tally } from "../health/Tally";
import { shortPath } from "../lib/format";
import { count, t } from "../lib/i18n";
import { GridRows } from "./GridRows";
import { useGridKeys } from "./gridKeys";
import { SectionHeading } from "./SectionHeading";
import { SelectBox } from "./SelectBox";
import { SelectionBar } from "./SelectionBar";
import { FEW_PROJECTS, folderName, projectCount, sectionsOf, useFolds } from "./sections";
import type { Selection } from "./selection";
import { isUsers, matchesFilter } from "./sources";

/** In pixels. The stylesheet has the same width for the names. */
const NAME_WIDTH = 180;
const ROOM_FOR_DETAILS = 116;
const ROOM_FOR_LEVEL_HEADING = 68;

interface Props {
  overview: Overview;
  servers: ServerRow[];
  /** With one, `servers` are those that its clients go by, and they are not grouped. */
  project: string | null;
  selection: Selection;
  filter: string;
  /** Of the whole screen, so that the rows keep their form when the pane opens beside them. */
  width: number;
  selected: string | null;
  onSelect: (id: string) => void;
  /** Scrolls with the grid, above it. */
  children: ReactNode;
}

/** A row for each name, and a column for each client that is installed. */
export function Grid(props: Props) {
  const { overview, servers, project, selection, filter, width, selected, onSelect, children } =
    props;
  const healths = asSeenIn(project, servers, useHealths().healths);
  const running = useRunningChecks();
  const keys = useGridKeys();
  const clients = overview.clients.filter(
    ({ id, installed }) => installed || overview.servers.some(({ client }) => client === id),
  );
  const room = (width - NAME_WIDTH) / clients.length;
  const isCompact = room < ROOM_FOR_DETAILS;
  const matching = servers.filter((server) => matchesFilter(overview, server, filter));
  const together = matching.length > 0 ? [{ key: "own", project: null, servers: matching }] : [];
  const sections = project === null ? sectionsOf(overview, matching) : together;
  const projects = sections.filter(({ project }) => project !== null);
  const folds = useFolds(filter.trim() !== "" || projects.length <= FEW_PROJECTS, filter);
  const classes = ["grid", isCompact && "compact", room < ROOM_FOR_LEVEL_HEADING && "upright"];
  const inSight = sections.filter(folds.isOpen).flatMap((section) => section.servers);
  const ticked = servers.filter(selection.has);
  const context = {
    overview,
    project,
    selection,
    clients,
    healths,
    running,
    isCompact,
    selected,
    onSelect,
  };
  const table = (
    <table className={classes.filter(Boolean).join(" ")} {...keys}>
      <thead>
        <tr>
          <th scope="col">
            <SelectBox label={t("Select all", "全选")} servers={inSight} selection={selection} />
            {t("Server", "服务器")}
          </th>
          {clients.map((client) => (
            <ClientHeading key={client.id} overview={overview} client={client} />
          ))}
        </tr>
      </thead>
      <tbody>
        {sections.map((section) => (
          <Fragment key={section.key}>
            {section === projects[0] && projects.length > FEW_PROJECTS && (
              <tr className="band">
                <th colSpan={clients.length + 1}>
                  <span>{projectCount(projects.length)}</span>
                </th>
              </tr>
            )}
            {(section.key !== "own" || sections.length > 1) && (
              <tr className={folds.isOpen(section) ? "section open" : "section"}>
                <th colSpan={clients.length + 1}>
                  <SectionHeading
                    section={section}
                    home={overview.home}
                    healths={healths}
                    isOpen={folds.isOpen(section)}
                    onChange={(isOpen) => folds.setOpen(section, isOpen)}
                  />
                </th>
              </tr>
            )}
            {(folds.isOpen(section) || (section.key === "own" && sections.length === 1)) && (
              <GridRows context={context} servers={section.servers} />
            )}
          </Fragment>
        ))}
        {sections.length === 0 && (
          <tr>
            <td className="muted padded" colSpan={clients.length + 1}>
              {servers.length > 0
                ? t("No server matches the filter.", "没有服务器符合筛选条件。")
                : t("There is no server here.", "这里没有服务器。")}
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
  return (
    <>
      <div className="scroll grid-port">
        {children}
        {table}
      </div>
      {ticked.length > 0 && (
        <SelectionBar
          overview={overview}
          servers={ticked}
          hidden={ticked.filter((server) => !inSight.includes(server)).length}
          project={project}
          onDone={selection.clear}
        />
      )}
      {/* It also says what the bare marks mean. */}
      {isCompact && (
        <div className="row legend">
          <Tally servers={matching} healths={healths} />
          <span className="muted grow clip">
            {t("A number counts tools.", "数字表示工具数量。")}
          </span>
        </div>
      )}
    </>
  );
}

/** A server's health is that of all folders, and it may be off in this one. */
function asSeenIn(project: string | null, servers: ServerRow[], healths: Healths): Healths {
  if (project === null) return healths;
  const here = new Map(healths);
  for (const { id, enabled } of servers) {
    const health = healths.get(id);
    if (health && !enabled) here.set(id, { ...health, status: "off" });
  }
  return here;
}

function ClientHeading({ overview, client }: { overview: Overview; client: ClientRow }) {
  const servers = overview.servers.filter((server) => server.client === client.id);
  const own = servers.filter((server) => server.project === null && isUsers(server));
  const files = [...new Set(own.map(({ file }) => shortPath(file, overview.home)))];
  const summary = () => {
    if (files.length > 1) return count(files.length, "{n} file", "{n} files", "{n} 个文件");
    if (files[0]) return folderName(files[0]);
    if (servers.length > 0)
      return count(servers.length, "{n} server", "{n} servers", "{n} 个服务器");
    const hasError = overview.findings.some(
      (finding) => finding.client === client.id && finding.severity === "error",
    );
    return hasError ? t("cannot be read", "无法读取") : t("no servers", "没有服务器");
  };
  return (
    <th scope="col" title={[client.label, ...files].join("\n")}>
      <strong>{client.label}</strong>
      <div className="clip">{summary()}</div>
    </th>
  );
}
