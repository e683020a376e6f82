import { keepPreviousData } from "@tanstack/react-query";
import { open, save } from "@tauri-apps/plugin-dialog";
import { FolderOpen } from "lucide-react";
import { useState } from "react";
import type { NeededSecret, Overview, SetupReading } from "../api/bindings";
import { run, useCommand, useJob } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Checkbox, Field, SecretInput, TextArea } from "../components/Form";
import { Note, ProblemNote } from "../components/Note";
import { Payload } from "../components/Payload";
import { toast } from "../components/Toasts";
import { useDebounced } from "../lib/hooks";
import { say, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { Destinations } from "./Targets";

export async function exportSetup() {
  const path = await save({ defaultPath: "mcplumb-setup.json" });
  if (!path) return;
  const { summary, notes } = await run("setups.export", { path });
  toast({ lines: [summary, ...notes].map((line) => say(line)) });
}

export function SetupDialog({ overview, onClose }: { overview: Overview; onClose: () => void }) {
  const [text, setText] = useState("");
  /** Null goes by the file. */
  const [chosen, setChosen] = useState<string[] | null>(null);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const settled = useDebounced(text, 200);
  const toRead = { text: settled, sources: chosen ?? [], answers: {} };
  const hasText = text.trim() !== "" && settled.trim() !== "";
  const read = useCommand(
    "setups.read",
    { request: toRead },
    { enabled: hasText, placeholderData: keepPreviousData, gcTime: 0 },
  );
  const reading = hasText ? read.data : undefined;
  // A key that was typed for some commands must not go to others, such as those of another file.
  const keyOf = ({ id }: NeededSecret) =>
    JSON.stringify([id, reading?.servers.map(({ command }) => command), reading?.profiles]);
  const picking = useJob(async () => {
    const path = await open();
    if (path) setText(await run("setups.text_of", { path }));
  });
  const review = async () => {
    const given = reading?.secrets.filter((secret) => typed[keyOf(secret)]) ?? [];
    const answers = Object.fromEntries(given.map((it) => [it.id, typed[keyOf(it)] ?? ""]));
    if (await propose({ kind: "importSetup", ...toRead, answers })) onClose();
  };
  const isCurrent = reading && text === settled && !read.isPlaceholderData;
  return (
    <Dialog
      wide
      title={t("Import a setup", "导入设置文件")}
      onClose={onClose}
      hasUnsaved={text.trim() !== ""}
      focus=".scroll button"
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: !isCurrent || chosen?.length === 0,
      }}
    >
      <div className="import">
        <div className="stack">
          <div className="row">
            <Button icon={FolderOpen} onClick={() => picking.mutate(undefined)}>
              {t("Choose the file…", "选择文件…")}
            </Button>
          </div>
          <Field label={t("Or paste its text", "或粘贴其内容")}>
            <TextArea className="mono" rows={3} value={text} onChange={setText} />
          </Field>
          <Checkbox checked={chosen === null} onChange={(byFile) => setChosen(byFile ? null : [])}>
            {t("Into the clients that the file names", "放入文件中指定的客户端")}
          </Checkbox>
          {chosen && (
            <Destinations overview={overview} project={null} chosen={chosen} onChange={setChosen} />
          )}
          {reading?.secrets.map((secret) => (
            <Field
              key={secret.id}
              label={inert(secret.id)}
              hint={inert(t("For ", "用于 ") + secret.usedBy.join(", "))}
            >
              <SecretInput
                placeholder={t("Empty leaves them off", "留空则保持关闭")}
                value={typed[keyOf(secret)] ?? ""}
                onChange={(value) => setTyped({ ...typed, [keyOf(secret)]: value })}
              />
            </Field>
          ))}
        </div>
        <section className="stack" aria-label={t("What it adds", "将添加的内容")}>
          <ProblemNote problem={picking.error ?? (hasText ? read.error : null)} />
          {reading ? (
            <Additions reading={reading} />
          ) : (
            <p className="muted">
              {t(
                "Each command of the file shows here before anything is written. Nothing is started, and nothing of yours is replaced.",
                "写入之前，文件中的每条命令都会显示在这里。不会启动任何程序，也不会覆盖你已有的内容。",
              )}
            </p>
          )}
        </section>
      </div>
    </Dialog>
  );
}

function Additions({ reading }: { reading: SetupReading }) {
  const { servers, profiles, sets } = reading;
  const omissions = [...reading.omissions, ...reading.kept];
  const item = (name: string, kind: string, lines: string) => (
    <div key={`${name} ${kind}`} className="stack tight">
      <p className="wrap">
        <strong>{inert(name)}</strong> <span className="muted">{kind}</span>
      </p>
      <Payload text={inert(lines)} />
    </div>
  );
  const setNames = inert(sets.join(", "));
  return (
    <>
      {omissions.length > 0 && (
        <Note>
          {omissions.map((omission) => (
            <p key={omission.en}>{say(omission)}</p>
          ))}
        </Note>
      )}
      {servers.length + profiles.length + sets.length === 0 && (
        <p className="muted">{t("It has nothing that you lack.", "其中没有你缺少的内容。")}</p>
      )}
      {servers.length > 0 && (
        <h3>{t("Your clients will run these", "你的客户端将会运行以下内容")}</h3>
      )}
      {servers.map(({ name, clients, command }) => item(name, clients.join(", "), command))}
      {profiles.map(({ name, settings }) => item(name, t("profile", "配置"), settings))}
      {sets.length > 0 && <p>{t(`Sets: ${setNames}`, `组合：${setNames}`)}</p>}
    </>
  );
}
