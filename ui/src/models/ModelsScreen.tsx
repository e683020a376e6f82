import { Cpu, Download, Gauge, Plus } from "lucide-react";
import { useState } from "react";
import type { ClientModel, ProfileRow } from "../api/bindings";
import { run } from "../api/client";
import { Button } from "../components/Button";
import { Confirm } from "../components/Dialog";
import { Empty, Folded, Toolbar } from "../components/Layout";
import { ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { ClientCard } from "./ClientCard";
import { ImportDialog } from "./ImportDialog";
import { ProfileCard } from "./ProfileCard";
import { ProfileDialog } from "./ProfileDialog";
import { useModels } from "./queries";
import { TestAllDialog } from "./TestAllDialog";
import { TestDialog } from "./TestDialog";
import "./models.css";

type OpenDialog =
  | { kind: "edit"; row?: ProfileRow }
  | { kind: "remove" | "test"; row: ProfileRow }
  | { kind: "import" | "test-all" };

function isPresent({ installed, standing, misplaced }: ClientModel) {
  return installed || standing.state !== "own-login" || misplaced.length > 0;
}

export default function ModelsScreen() {
  const { data: models, error } = useModels();
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const close = () => setDialog(null);
  const cards = (wanted: (client: ClientModel) => boolean) =>
    models?.clients
      .filter(wanted)
      .map((client) => (
        <ClientCard key={client.client} client={client} profiles={models.profiles} />
      ));
  const others = cards((client) => !isPresent(client)) ?? [];
  return (
    <>
      <Toolbar title={t("Models", "模型")}>
        <span className="grow" />
        <Button
          icon={Gauge}
          disabled={!models?.profiles.length}
          onClick={() => setDialog({ kind: "test-all" })}
        >
          {t("Test all…", "全部测试…")}
        </Button>
        <Button icon={Download} onClick={() => setDialog({ kind: "import" })}>
          {t("Import from CC Switch", "从 CC Switch 导入")}
        </Button>
        <Button look="primary" icon={Plus} onClick={() => setDialog({ kind: "edit" })}>
          {t("Add a profile", "添加配置")}
        </Button>
      </Toolbar>
      <div className="scroll">
        <div className="stack padded narrow above-toast">
          <ProblemNote problem={error} />
          <h2>{t("What each client uses now", "各客户端当前使用的设置")}</h2>
          <div className="client-cards">{cards(isPresent)}</div>
          {others.length > 0 && (
            <Folded
              summary={t(
                `Clients that were not found (${others.length})`,
                `未找到的客户端（${others.length}）`,
              )}
            >
              <div className="client-cards">{others}</div>
            </Folded>
          )}
          <h2>{t("Profiles", "配置")}</h2>
          {models?.profiles.length === 0 && (
            <Empty icon={Cpu} title={t("No profiles yet", "还没有配置")}>
              <p className="muted">
                {t(
                  "A profile is a base URL, a key and a model. It serves every client, each in the form that it needs.",
                  "一个配置包含 Base URL、密钥和模型。它适用于所有客户端，并按各自需要的形式写入。",
                )}
              </p>
            </Empty>
          )}
          {models?.profiles.map((row) => (
            <ProfileCard
              key={row.profile.name}
              row={row}
              onOpen={(kind) => setDialog({ kind, row })}
            />
          ))}
        </div>
      </div>
      {models && dialog?.kind === "edit" && (
        <ProfileDialog models={models} existing={dialog.row} onClose={close} />
      )}
      {models && dialog?.kind === "test" && (
        <TestDialog clients={models.clients} name={dialog.row.profile.name} onClose={close} />
      )}
      {dialog?.kind === "import" && <ImportDialog onClose={close} />}
      {models && dialog?.kind === "test-all" && (
        <TestAllDialog clients={models.clients} onClose={close} />
      )}
      {dialog?.kind === "remove" && (
        <Confirm
          title={t(`Remove ${dialog.row.profile.name}?`, `删除 ${dialog.row.profile.name}？`)}
          label={t("Remove", "删除")}
          onConfirm={() => attempt(run("profiles.remove", { name: dialog.row.profile.name }))}
          onClose={close}
        >
          <p>
            {t(
              "Its stored key is deleted too. Clients that use it now keep their settings.",
              "它保存的密钥也会被删除。正在使用它的客户端会保留当前设置。",
            )}
          </p>
        </Confirm>
      )}
    </>
  );
}
