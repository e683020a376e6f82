import { useState } from "react";
import type { Overview, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Dialog } from "../components/Dialog";
import { Field, Input } from "../components/Form";
import { t } from "../lib/i18n";
import { Destinations } from "./Targets";

interface Props {
  overview: Overview;
  server: ServerRow;
  onClose: () => void;
}

export function CopyDialog({ overview, server, onClose }: Props) {
  const [sources, setSources] = useState<string[]>([]);
  const [name, setName] = useState(server.name);
  const review = async () => {
    const applied = await propose({ kind: "copy", id: server.id, sources, name });
    if (applied) onClose();
  };
  return (
    <Dialog
      title={t(`Copy ${server.name}`, `复制 ${server.name}`)}
      onClose={onClose}
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: sources.length === 0,
      }}
    >
      <Field label={t("Name", "名称")}>
        <Input value={name} onChange={setName} />
      </Field>
      <Destinations
        overview={overview}
        project={server.project}
        chosen={sources}
        onChange={setSources}
      />
    </Dialog>
  );
}

export function CopySeveralDialog({
  overview,
  servers,
  onClose,
}: Omit<Props, "server"> & { servers: ServerRow[] }) {
  const [sources, setSources] = useState<string[]>([]);
  const review = async () => {
    const ids = servers.map(({ id }) => id);
    const applied = await propose({ kind: "forEach", ids, job: { kind: "copy", sources } });
    if (applied) onClose();
  };
  return (
    <Dialog
      title={t("Copy the selected servers", "复制所选服务器")}
      onClose={onClose}
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: sources.length === 0,
      }}
    >
      <p className="muted">
        {t(
          "A client that has a name already keeps its own.",
          "客户端已有同名服务器时，保留它自己的。",
        )}
      </p>
      <Destinations overview={overview} project={null} chosen={sources} onChange={setSources} />
    </Dialog>
  );
}
