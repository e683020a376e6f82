import { Plus } from "lucide-react";
import type { ClientRow, Overview, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import type { Healths } from "../health/queries";
import { t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { groupBy } from "../lib/lists";
import { GridCell } from "./GridCell";
import { SelectBox } from "./SelectBox";
import type { Selection } from "./selection";
import { differingCopies, realServer, scopeLabel, usualTarget } from "./sources";

/** What every row of the grid has in common. */
export interface GridContext {
  overview: Overview;
  /** The one project that is shown, as its clients see it. */
  project: string | null;
  selection: Selection;
  clients: ClientRow[];
  healths: Healths;
  running: ReadonlyMap<string, unknown>;
  /** A cell has room for its mark alone. */
  isCompact: boolean;
  selected: string | null;
  onSelect: (id: string) => void;
}

/** A name has a row for each scope that it is in, so that no cell has to hold a list. */
export function GridRows({ context, servers }: { context: GridContext; servers: ServerRow[] }) {
  const { overview, clients } = context;
  const keyOf = (server: ServerRow) => `${server.name}\n${rowLabel(context, server) ?? ""}`;
  const rows = groupBy(servers, keyOf).sort(([a], [b]) =>
    a.localeCompare(b, undefined, { numeric: true }),
  );
  return rows.map(([key, copies]) => (
    <tr key={key}>
      <NameHeading context={context} copies={copies} />
      {clients.map((client) => {
        const ofClient = copies.filter((server) => server.client === client.id);
        return (
          <td key={client.id}>
            {ofClient.map((server) => (
              <GridCell key={server.id} context={context} server={server} />
            ))}
            {ofClient.length === 0 && (
              <CopyButton
                overview={overview}
                project={context.project ?? copies[0].project}
                server={copies[0]}
                client={client}
              />
            )}
          </td>
        );
      })}
    </tr>
  ));
}

/** An entry that a second client reads stands in the row of the first. In a project, a name has one row. */
function rowLabel({ overview, project }: GridContext, server: ServerRow) {
  return project !== null || server.owner.kind === "client" ? null : scopeLabel(overview, server);
}

function NameHeading({
  context,
  copies,
}: {
  context: GridContext;
  copies: [ServerRow, ...ServerRow[]];
}) {
  const { overview, isCompact, selection } = context;
  const [server] = copies;
  const { name, summary } = server;
  const scope = rowLabel(context, server);
  const differs = differingCopies(overview, server).length > 0;
  return (
    <th scope="row" title={[name, scope, summary].filter(Boolean).join("\n")}>
      <SelectBox
        label={t(`Select ${name}`, `选择 ${name}`)}
        servers={copies}
        selection={selection}
      />
      <strong className="clip">{inert(name)}</strong>
      {scope && <div className="clip scope">{inert(scope)}</div>}
      <div className="row">
        {differs && <span className="tag warn">{t("copies differ", "副本不一致")}</span>}
        {!(scope && isCompact) && <span className="clip mono muted">{inert(summary)}</span>}
      </div>
    </th>
  );
}

interface CopyProps {
  overview: Overview;
  server: ServerRow;
  client: ClientRow;
  /** Where the copy goes: a project's server is copied within its project. */
  project: string | null;
}

function CopyButton({ overview, server, client, project }: CopyProps) {
  const { id, name } = realServer(overview, server);
  const target = usualTarget(overview, client.id, project);
  // The filter may hide it, or it may stand in another row.
  const isThere = overview.servers.some(
    (other) => other.name === name && other.client === client.id && other.project === project,
  );
  if (!target || isThere) return null;
  return (
    <Button
      icon={Plus}
      label={t(`Copy ${name} to ${client.label}`, `把 ${name} 复制到 ${client.label}`)}
      onClick={() => void propose({ kind: "copy", id, sources: [target.id], name: null })}
    />
  );
}
