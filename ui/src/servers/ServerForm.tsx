import { useState } from "react";
import type { EntryDetail, Finding, FormField, Overview, Server, ServerRow } from "../api/bindings";
import { run, useCommand } from "../api/client";
import { propose } from "../changes/Proposal";
import { Dialog } from "../components/Dialog";
import { Field, Input } from "../components/Form";
import { Note, ProblemNote } from "../components/Note";
import { t } from "../lib/i18n";
import { openingAt, withoutUnusedRow } from "./formFocus";
import { renamed } from "./openServer";
import { BLANK_SERVER, ServerFields } from "./ServerFields";
import { sourceName, usualTarget } from "./sources";
import { TargetFields } from "./Targets";
import { Trial } from "./Trial";

interface Props {
  overview: Overview;
  onClose: () => void;
}

/** `project` is the one that is offered first. */
export function AddDialog({ overview, project, onClose }: Props & { project: string | null }) {
  const [source, setSource] = useState(() => firstTarget(overview, project));
  const [name, setName] = useState("");
  const [server, setServer] = useState(BLANK_SERVER);
  const client = overview.clients.find(({ id }) => id === source?.client);
  const review = async () => {
    if (!source) return;
    const applied = await propose({ kind: "add", source: source.id, name: name.trim(), server });
    if (applied) onClose();
  };
  return (
    <Dialog
      title={t("Add a server", "添加服务器")}
      onClose={onClose}
      hasUnsaved={name !== "" || server !== BLANK_SERVER}
      submit={reviewButton(name, server, review)}
    >
      <Field label={t("Name", "名称")}>
        <Input value={name} onChange={setName} />
      </Field>
      {source && <TargetFields overview={overview} target={source} onChange={setSource} />}
      {client && <ServerFields client={client} server={server} onChange={setServer} />}
      {source && <FormTrial source={source.id} edited={null} server={server} />}
    </Dialog>
  );
}

/** A file that is there, or else one of an installed client, or else any. */
function firstTarget(overview: Overview, project: string | null) {
  const { clients } = overview;
  const targets = [...clients.filter(({ installed }) => installed), ...clients].flatMap(
    ({ id }) => usualTarget(overview, id, project) ?? [],
  );
  return targets.find(({ exists }) => exists) ?? targets[0];
}

/** What the user has come to mend, and in which field. */
export interface Complaint {
  finding: Finding;
  field: FormField;
}

interface EditProps extends Props {
  row: ServerRow;
  complaint?: Complaint;
  onApplied: () => void;
}

export function EditDialog(props: EditProps) {
  const { data, error } = useCommand("servers.entry", { id: props.row.id }, { gcTime: 0 });
  if (data) return <LoadedEditDialog {...props} entry={data} />;
  if (!error) return null;
  return (
    <Dialog title={props.row.address} onClose={props.onClose}>
      <ProblemNote problem={error} />
    </Dialog>
  );
}

function LoadedEditDialog(props: EditProps & { entry: EntryDetail }) {
  const { overview, row, complaint, onApplied, onClose } = props;
  const [entry] = useState(props.entry);
  const client = overview.clients.find(({ id }) => id === row.client);
  const [opening] = useState(() =>
    openingAt(complaint?.field ?? { kind: "name" }, entry.server, client?.fields ?? []),
  );
  const [name, setName] = useState(entry.name);
  const [server, setServer] = useState(opening.server);
  const typed = withoutUnusedRow(server, opening.server, entry.server);
  const isUnreadable = overview.findings.some(
    ({ code, file }) => code === "syntax" && file === row.file,
  );
  const isGone = !isUnreadable && !overview.servers.some(({ id }) => id === row.id);
  const review = async () => {
    // The grid may hear of the change before this does.
    if (name !== entry.name) renamed.set({ id: row.id, source: row.source, name });
    const applied = await propose(
      isGone
        ? { kind: "add", source: row.source, name, server: typed }
        : { kind: "update", id: row.id, name, server: typed, seen: entry.server },
    );
    if (applied) onApplied();
  };
  const kept = entry.otherKeys.join(", ");
  return (
    <Dialog
      title={t(
        `Edit ${row.name} in ${sourceName(overview, row)}`,
        `编辑 ${sourceName(overview, row)} 中的 ${row.name}`,
      )}
      onClose={onClose}
      hasUnsaved={name !== entry.name || server !== opening.server}
      submit={reviewButton(name, server, review)}
      focus={`[data-field="${opening.focus}"]`}
      // A key that is pasted must not land after the old one, which is hidden.
      selectsText={complaint?.field.kind === "variable" || complaint?.field.kind === "header"}
      lead={complaint && <ProblemNote problem={{ ...complaint.finding, evidence: null }} />}
    >
      {isGone && (
        <Note severity="warning">
          {t(
            "This server is not in its file just now. Saving adds it again.",
            "该服务器目前不在它的文件中。保存会重新添加它。",
          )}
        </Note>
      )}
      <Field label={t("Name", "名称")}>
        <Input data-field="name" value={name} onChange={setName} />
      </Field>
      {client && <ServerFields client={client} server={server} onChange={setServer} />}
      <FormTrial source={row.source} edited={row.id} server={typed} />
      {kept && !isGone && (
        <Note>{t(`These keys are kept as they are: ${kept}`, `以下键会原样保留：${kept}`)}</Note>
      )}
    </Dialog>
  );
}

function FormTrial(form: { source: string; edited: string | null; server: Server }) {
  const attempt = (signal: AbortSignal) => run("imports.try_form", form, signal);
  return <Trial key={JSON.stringify(form)} attempt={isFilledIn(form.server) ? attempt : null} />;
}

function isFilledIn({ transport, command, url }: Server) {
  return (transport === "stdio" ? command : url).trim() !== "";
}

function reviewButton(name: string, server: Server, run: () => unknown) {
  return {
    label: t("Review the change", "查看更改"),
    run,
    disabled: !name.trim() || !isFilledIn(server),
  };
}
