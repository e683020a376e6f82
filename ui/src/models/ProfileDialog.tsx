import { useId, useState } from "react";
import type { ModelsOverview, PastedProfile, ProfileNotes, ProfileRow } from "../api/bindings";
import { run, useAction } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Checkbox, Field, Input, SecretInput } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { attempt, toast } from "../components/Toasts";
import { count, say, t } from "../lib/i18n";
import { AdvancedFields } from "./AdvancedFields";
import { BLANK_PROFILE, hasAdvancedSettings, withoutOtherOrigins, withPreset } from "./profile";
import { SnippetField } from "./SnippetField";

export function ProfileDialog({
  models,
  existing,
  onClose,
}: {
  models: ModelsOverview;
  existing: ProfileRow | undefined;
  onClose: () => void;
}) {
  const [opened] = useState(existing?.profile ?? BLANK_PROFILE);
  const [profile, setProfile] = useState(opened);
  const [typedKey, setKey] = useState<string | null>(null);
  const [dropsKey, setDropsKey] = useState(false);
  // Null leaves the stored key as it is, and an empty one removes it.
  const key = dropsKey ? "" : typedKey?.trim() || null;
  const save = useAction("profiles.save");
  const list = useAction("models.list");
  const listId = useId();
  const saved = existing?.profile.name ?? null;
  const set = (field: "name" | "baseUrl" | "model") => (value: string) =>
    setProfile({ ...profile, [field]: value });
  const onSaved = async ({ notes }: ProfileNotes) => {
    onClose();
    const name = profile.name.trim();
    const clients = existing ? await run("models.clients_behind", { profile: name }) : [];
    toast({ lines: [t("Saved.", "已保存。"), ...notes.map(say)] });
    if (clients.length > 0) await propose({ kind: "useProfile", profile: name, clients });
  };
  const submit = () => {
    list.reset();
    save.mutate({ profile, key, replaces: saved }, { onSuccess: (done) => attempt(onSaved(done)) });
  };
  const listModels = () => {
    save.reset();
    list.mutate({ profile, key, saved });
  };
  const fillIn = (pasted: PastedProfile) => {
    setProfile({ ...pasted.profile, name: profile.name || pasted.profile.name });
    setKey(pasted.key);
  };
  const reveal = () => {
    if (saved && key === null) attempt(run("profiles.reveal_key", { name: saved }).then(setKey));
  };
  const isComplete = [profile.name, profile.baseUrl].every((text) => text.trim());
  return (
    <Dialog
      title={saved ? t(`Edit ${saved}`, `编辑 ${saved}`) : t("Add a profile", "添加配置")}
      onClose={onClose}
      focus="input"
      hasUnsaved={profile !== opened || Boolean(typedKey)}
      submit={{
        label: t("Save", "保存"),
        run: submit,
        busy: save.isPending,
        disabled: !isComplete,
      }}
    >
      {!saved && (
        <div className="row wraps">
          {models.presets.map((preset) => (
            <Button
              key={preset.name}
              aria-pressed={preset.baseUrl === profile.baseUrl}
              onClick={() => setProfile(withPreset(profile, preset, models.presets))}
            >
              {preset.name}
            </Button>
          ))}
        </div>
      )}
      {!saved && <SnippetField onRead={fillIn} />}
      <Field label={t("Name", "名称")}>
        <Input value={profile.name} onChange={set("name")} />
      </Field>
      <Field
        label="Base URL"
        hint={t(
          "With or without /v1. Each client gets it as it needs it.",
          "带不带 /v1 都可以，会按各客户端的需要写入。",
        )}
      >
        <Input
          className="mono"
          value={profile.baseUrl}
          onChange={set("baseUrl")}
          onBlur={() => setProfile(withoutOtherOrigins(profile))}
        />
      </Field>
      <Field label={t("Key", "密钥")}>
        <SecretInput
          placeholder={
            existing?.keyStore && key === null
              ? t("Unchanged", "保持不变")
              : t("Leave empty if it needs none", "不需要则留空")
          }
          disabled={dropsKey}
          value={dropsKey ? "" : (typedKey ?? "")}
          onChange={setKey}
          onReveal={reveal}
        />
      </Field>
      {existing?.keyStore && (
        <Checkbox checked={dropsKey} onChange={setDropsKey}>
          {t("Remove the stored key", "删除已保存的密钥")}
        </Checkbox>
      )}
      <Field
        label={t("Model", "模型")}
        hint={
          list.data &&
          count(list.data.length, "{n} model listed", "{n} models listed", "{n} 个可选模型")
        }
      >
        <span className="row">
          <Input
            className="grow mono"
            list={listId}
            placeholder={t("Empty for the client's default", "留空则使用客户端的默认模型")}
            value={profile.model}
            onChange={set("model")}
          />
          <Button busy={list.isPending} disabled={!profile.baseUrl} onClick={listModels}>
            {t("List models", "获取模型列表")}
          </Button>
        </span>
      </Field>
      <datalist id={listId}>
        {list.data?.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      <ProblemNote problem={save.error ?? list.error} />
      <details open={existing && hasAdvancedSettings(existing.profile)}>
        <summary>{t("Per API, and extra settings", "按 API 设置与附加设置")}</summary>
        <AdvancedFields models={models} profile={profile} onChange={setProfile} />
      </details>
    </Dialog>
  );
}
