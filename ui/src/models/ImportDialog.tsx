import { open } from "@tauri-apps/plugin-dialog";
import { useAction } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { say, t } from "../lib/i18n";

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const job = useAction("profiles.import_cc_switch");
  const fromFolder = async () => {
    const folder = await open({ directory: true });
    if (folder) job.mutate({ folder });
  };
  const submit = {
    label: t("Import", "导入"),
    run: () => job.mutate({ folder: null }),
    busy: job.isPending,
  };
  return (
    <Dialog
      wide={job.isSuccess}
      title={t("Import from CC Switch", "从 CC Switch 导入")}
      onClose={onClose}
      submit={job.isSuccess ? undefined : submit}
      extra={
        <Button onClick={() => attempt(fromFolder())}>
          {t("From another folder…", "从其他文件夹…")}
        </Button>
      }
    >
      <p className="muted">
        {t(
          "Each provider becomes a profile, or is named with the reason. CC Switch's data is only read, and no client is switched.",
          "每个供应商都会成为一个配置，否则会说明原因。只读取 CC Switch 的数据，不会切换任何客户端。",
        )}
      </p>
      <ProblemNote problem={job.error && { ...job.error, fix: null }} />
      {job.data?.notes.map((note, index) => (
        <p key={index} className="wrap">
          {say(note)}
        </p>
      ))}
    </Dialog>
  );
}
