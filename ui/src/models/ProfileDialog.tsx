import { useId, useState } from "react";
import type { ModelsOverview, ProfileNotes, ProfileRow } from "../api/bindings";
import { run, useAction } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, Input, SecretInput } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { attempt, toast } from "../components/Toasts";
import { count, say, t } from "../lib/i18n";
import { AdvancedFields } from "./AdvancedFields";
import { BLANK_PROFILE, hasAdvancedSettings, withoutOtherOrigins } from "./profile";

export function ProfileDialog({
  models,
  existing,
  onClose,
}: {
  models: ModelsOverview;
  existing: ProfileRow | undefined;
  onClose: () => void;
}) {
  const [profile, setProfile] = useState(existing?.profile ?? BLANK_PROFILE);
  // Null leaves the stored key as it is.
  const [key, setKey] = useState<string | null>(null);
  const save = useAction("profiles.save");
  const list = useAction("models.list");
  const listId = useId();
  const saved = existing?.profile.name ?? null;
  const set = (field: "name" | "baseUrl" | "model") => (value: string) =>
    setProfile({ ...profile, [field]: value });
  const onSaved = ({ notes }: ProfileNotes) => {
    onClose();
    const headline = existing
      ? t(
          "Saved. Apply it again to the clients that use it.",
          "已保存。请重新应用到正在使用它的客户端。",
        )
      : t("Saved.", "已保存。");
    toast({ lines: [headline, ...notes.map(say)] });
  };
  const submit = () => save.mutate({ profile, key, replaces: saved }, { onSuccess: onSaved });
  const reveal = () => {
    if (saved && key === null) attempt(run("profiles.reveal_key", { name: saved }).then(setKey));
  };
  const isComplete = [profile.name, profile.baseUrl, profile.model].every((text) => text.trim());
  return (
    <Dialog
      title={saved ? t(`Edit ${saved}`, `编辑 ${saved}`) : t("Add a profile", "添加配置")}
      onClose={onClose}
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
              onClick={() => setProfile(preset)}
            >
              {preset.name}
            </Button>
          ))}
        </div>
      )}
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
          value={key ?? ""}
          onChange={setKey}
          onReveal={reveal}
        />
      </Field>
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
            value={profile.model}
            onChange={set("model")}
          />
          <Button
            busy={list.isPending}
            disabled={!profile.baseUrl}
            onClick={() => list.mutate({ profile, key, saved })}
          >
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
