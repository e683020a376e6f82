import { type ReactNode, useState } from "react";
import type { Action, Overview, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Dialog } from "../components/Dialog";
import { Field, Input } from "../components/Form";
import { t } from "../lib/i18n";
import { Destinations } from "./Targets";

interface Props {
  overview: Overview;
  onClose: () => void;
}

export function CopyDialog({ server, ...props }: Props & { server: ServerRow }) {
  const [name, setName] = useState(server.name);
  return (
    <DestinationDialog
      {...props}
      title={t(`Copy ${server.name}`, `复制 ${server.name}`)}
      project={server.project}
      hasUnsaved={name !== server.name}
      copyTo={(sources) => ({ kind: "copy", id: server.id, sources, name })}
    >
      <Field label={t("Name", "名称")}>
        <Input value={name} onChange={setName} />
      </Field>
    </DestinationDialog>
  );
}

export function CopySeveralDialog({ servers, ...props }: Props & { servers: ServerRow[] }) {
  const ids = servers.map(({ id }) => id);
  return (
    <DestinationDialog
      {...props}
      title={t("Copy the selected servers", "复制所选服务器")}
      project={null}
      copyTo={(sources) => ({ kind: "forEach", ids, job: { kind: "copy", sources } })}
    >
      <p className="muted">
        {t(
          "A client that has a name already keeps its own.",
          "客户端已有同名服务器时，保留它自己的。",
        )}
      </p>
    </DestinationDialog>
  );
}

interface DestinationProps extends Props {
  title: string;
  /** The one that is chosen at first. */
  project: string | null;
  copyTo: (sources: string[]) => Action;
  hasUnsaved?: boolean;
  children: ReactNode;
}

function DestinationDialog(props: DestinationProps) {
  const { overview, title, project, copyTo, onClose, children } = props;
  const [sources, setSources] = useState<string[]>([]);
  const review = async () => {
    const applied = await propose(copyTo(sources));
    if (applied) onClose();
  };
  return (
    <Dialog
      title={title}
      hasUnsaved={props.hasUnsaved}
      onClose={onClose}
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: sources.length === 0,
      }}
    >
      {children}
      <Destinations overview={overview} project={project} chosen={sources} onChange={setSources} />
    </Dialog>
  );
}
