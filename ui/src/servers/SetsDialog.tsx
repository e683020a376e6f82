import { Trash2 } from "lucide-react";
import { useState } from "react";
import type { Overview, SetRow } from "../api/bindings";
import { useCommand } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, Input, Select } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { count, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { ProjectSelect } from "./ProjectSelect";

interface Props {
  overview: Overview;
  /** The one that is chosen at first. */
  project: string | null;
  /** The ids of the servers that a new set gets. Without any, it gets those that are on. */
  selected: string[];
  onClose: () => void;
}

export function SetsDialog({ overview, selected, onClose, ...initial }: Props) {
  const { data: sets, error } = useCommand("sets.list", {}, { topics: ["files"] });
  const [client, setClient] = useState("");
  const [project, setProject] = useState(initial.project);
  const [name, setName] = useState("");
  const reach = { clients: client ? [client] : [], project };
  const withServers = overview.clients.filter(({ id }) =>
    overview.servers.some((it) => it.client === id),
  );
  const save = async () => {
    const members =
      selected.length > 0
        ? { servers: selected, clients: [], project: null }
        : { servers: [], ...reach };
    if (await propose({ kind: "saveSet", name: name.trim(), ...members })) setName("");
  };
  const use = async (set: string) => {
    if (await propose({ kind: "useSet", name: set, ...reach })) onClose();
  };
  return (
    <Dialog
      title={t("Sets", "组合")}
      onClose={onClose}
      closeLabel={t("Close", "关闭")}
      hasUnsaved={name !== ""}
      focus={selected.length > 0 ? "input" : "select"}
      submit={{ label: t("Save the set", "保存组合"), run: save, disabled: !name.trim() }}
    >
      <p className="muted">
        {t(
          "Using a set switches its servers on, and the others off.",
          "使用一个组合会开启其中的服务器，并关闭其余的。",
        )}
      </p>
      <div className="row">
        <Field label={t("Client", "客户端")} grow>
          <Select
            value={client}
            options={[
              ["", t("All clients", "所有客户端")],
              ...withServers.map(({ id, label }): [string, string] => [id, label]),
            ]}
            onChange={setClient}
          />
        </Field>
        <Field label={t("Project", "项目")} grow>
          <ProjectSelect
            overview={overview}
            folders={overview.projects.filter(({ hidden }) => !hidden).map(({ folder }) => folder)}
            value={project}
            onChange={setProject}
          />
        </Field>
      </div>
      <ProblemNote problem={error} />
      {sets?.map((set) => (
        <SetCard
          key={set.name}
          set={set}
          showsUse={project === null}
          onUse={() => void use(set.name)}
        />
      ))}
      <Field
        label={
          selected.length > 0
            ? t("Save the selected servers as", "把所选服务器保存为")
            : t("Save the servers that are on there as", "把那里已开启的服务器保存为")
        }
        hint={t("A set of that name is replaced.", "同名的组合会被替换。")}
      >
        <Input value={name} placeholder={t("Name", "名称")} onChange={setName} />
      </Field>
    </Dialog>
  );
}

interface CardProps {
  set: SetRow;
  /** Its use is known only outside projects. */
  showsUse: boolean;
  onUse: () => void;
}

function SetCard({ set: { name, servers, clients }, showsUse, onUse }: CardProps) {
  const users = clients
    .filter(({ inUse }) => inUse)
    .map(({ label }) => label)
    .join(", ");
  return (
    <section className="card stack tight" aria-label={name}>
      <div className="row">
        <strong className="clip">{inert(name)}</strong>
        <span className="muted grow clip">
          {count(servers.length, "{n} server", "{n} servers", "{n} 个服务器")}
          {showsUse && users && t(` · in use in ${users}`, ` · ${users} 正在使用`)}
        </span>
        <Button aria-label={t(`Use ${name}`, `使用 ${name}`)} onClick={onUse}>
          {t("Use", "使用")}
        </Button>
        <Button
          icon={Trash2}
          label={t(`Remove ${name}`, `删除 ${name}`)}
          onClick={() => void propose({ kind: "removeSet", name })}
        />
      </div>
      <p className="mono muted wrap tool-names" title={servers.join(", ")}>
        {inert(servers.join(", "))}
      </p>
    </section>
  );
}
