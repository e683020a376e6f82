import { useEffect, useRef, useState } from "react";
import type { Api, SessionView } from "../api/bindings";
import { useAction, useCommand } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Checkbox, Field, Group, Select, TextArea } from "../components/Form";
import { Note, ProblemNote } from "../components/Note";
import { dotted } from "../lib/format";
import { t } from "../lib/i18n";
import { APIS, options } from "../lib/labels";
import { toggled } from "../lib/lists";
import { StepView } from "./StepView";
import { sessionLabel } from "./sessions";

export function AskDialog({ sessions, onClose }: { sessions: SessionView[]; onClose: () => void }) {
  const profiles = useCommand("models.overview", {}).data?.profiles.map((row) => row.profile);
  const steps = useCommand("chat.steps", {}, { topics: ["playground"] }).data ?? [];
  const [name, setName] = useState<string>();
  const [chosenApi, setApi] = useState<Api>();
  const [chosen, setChosen] = useState(sessions.filter(({ ended }) => !ended).map(({ id }) => id));
  const [prompt, setPrompt] = useState("");
  const ask = useAction("chat.ask");
  const profile = profiles?.find((known) => known.name === name) ?? profiles?.[0];
  const api = chosenApi ?? profile?.preferredApi ?? "chat";
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!ask.isIdle) end.current?.scrollIntoView({ block: "nearest" });
  }, [steps.length, ask.isIdle, ask.status]);
  const close = () => {
    ask.cancel();
    onClose();
  };
  const submit = () => {
    if (profile) ask.mutate({ request: { profile: profile.name, api, sessions: chosen, prompt } });
  };
  return (
    <Dialog
      wide
      title={t("Ask a model", "询问模型")}
      onClose={close}
      closeLabel={t("Close", "关闭")}
      extra={ask.isPending && <Button onClick={ask.cancel}>{t("Stop", "停止")}</Button>}
      submit={{
        label: t("Ask", "提问"),
        run: submit,
        busy: ask.isPending,
        disabled: !profile || !prompt.trim(),
      }}
    >
      {profiles?.length === 0 && (
        <Note severity="warning">
          {t("This needs a profile. Add one in Models.", "需要先有一个配置。请在模型页添加。")}
        </Note>
      )}
      <div className="row">
        <Field label={t("Profile", "配置")} grow>
          <Select
            value={profile?.name ?? ""}
            options={(profiles ?? []).map((known) => [known.name, dotted(known.name, known.model)])}
            onChange={setName}
          />
        </Field>
        <Field label="API" grow>
          <Select value={api} options={options(APIS)} onChange={setApi} />
        </Field>
      </div>
      <Group label={t("Offer the tools of", "提供以下服务器的工具")}>
        <div className="row wraps">
          {sessions.map((session) => (
            <Checkbox
              key={session.id}
              checked={chosen.includes(session.id)}
              onChange={() => setChosen(toggled(chosen, session.id))}
            >
              {dotted(sessionLabel(session, sessions), session.ended && t("ended", "已结束"))}
            </Checkbox>
          ))}
        </div>
      </Group>
      <Field
        label={t("Your request", "你的请求")}
        hint={t(
          "This costs tokens. No tool runs until you allow it.",
          "这会消耗 token。未经你允许，不会运行任何工具。",
        )}
      >
        <TextArea rows={2} value={prompt} onChange={setPrompt} />
      </Field>
      {!ask.isIdle &&
        steps.map((step, index) => <StepView key={index} step={step} live={ask.isPending} />)}
      <ProblemNote problem={ask.error} />
      <div ref={end} />
    </Dialog>
  );
}
