import { useId, useState } from "react";
import type {
  Api,
  ApiSettings,
  KeyHeader,
  ModelsOverview,
  Profile,
  ProfileRow,
} from "../api/bindings";
import { run, useAction } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, Group, Input, SecretInput, Select } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { Rows } from "../components/Rows";
import { attempt, toast } from "../components/Toasts";
import { count, say, t } from "../lib/i18n";
import { APIS, options } from "../lib/labels";

const BLANK: Profile = {
  name: "",
  baseUrl: "",
  model: "",
  preferredApi: null,
  apis: {},
  extras: [],
};

export function withApi(profile: Profile, api: Api, settings: Partial<ApiSettings>): Profile {
  return {
    ...profile,
    apis: {
      ...profile.apis,
      [api]: { baseUrl: null, model: null, keyHeader: "bearer", ...profile.apis[api], ...settings },
    },
  };
}

function originOf(url: string) {
  return /^https?:\/\/[^/]+/i.exec(url.trim())?.[0].toLowerCase();
}

/** An API's own address goes when the base URL has left its host, since the key must not follow it there. */
function withoutOtherHosts(profile: Profile): Profile {
  const origin = originOf(profile.baseUrl);
  let cleared = profile;
  for (const [api] of options(APIS)) {
    const own = profile.apis[api]?.baseUrl;
    if (own && origin && originOf(own) !== origin)
      cleared = withApi(cleared, api, { baseUrl: null });
  }
  return cleared;
}

export function ProfileDialog({
  models,
  existing,
  onClose,
}: {
  models: ModelsOverview;
  existing: ProfileRow | undefined;
  onClose: () => void;
}) {
  const [profile, setProfile] = useState(existing?.profile ?? BLANK);
  // Null leaves the stored key as it is.
  const [key, setKey] = useState<string | null>(null);
  const save = useAction("save_profile");
  const list = useAction("list_models");
  const listId = useId();
  const saved = existing?.profile.name ?? null;
  const set = (field: "name" | "baseUrl" | "model") => (value: string) =>
    setProfile({ ...profile, [field]: value });
  const submit = () =>
    save.mutate(
      { profile, key, replaces: saved },
      {
        onSuccess({ notes }) {
          onClose();
          toast({
            lines: [
              saved
                ? t(
                    "Saved. Apply it again to the clients that use it.",
                    "已保存。请重新应用到正在使用它的客户端。",
                  )
                : t("Saved.", "已保存。"),
              ...notes.map(say),
            ],
          });
        },
      },
    );
  const reveal = () =>
    saved && key === null && attempt(run("reveal_key", { name: saved }).then(setKey));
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
          onBlur={() => setProfile(withoutOtherHosts(profile))}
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
      <details
        open={
          Object.keys(existing?.profile.apis ?? {}).length > 0 ||
          Boolean(existing?.profile.extras.length)
        }
      >
        <summary>{t("Per API, and extra settings", "按 API 设置与附加设置")}</summary>
        <Particulars models={models} profile={profile} onChange={setProfile} />
      </details>
    </Dialog>
  );
}

function Particulars({
  models,
  profile,
  onChange,
}: {
  models: ModelsOverview;
  profile: Profile;
  onChange: (profile: Profile) => void;
}) {
  const headers: Record<KeyHeader, string> = {
    bearer: "Bearer",
    "x-api-key": "x-api-key",
    both: t("Both", "两者"),
  };
  const clients = models.clients.map(({ client, label }): [string, string] => [client, label]);
  return (
    <div className="stack particulars">
      {options(APIS).map(([api, label]) => (
        <Group key={api} label={label}>
          <div className="row">
            <Input
              className="grow mono"
              aria-label={t("Another base URL", "其他 Base URL")}
              placeholder={t("Another base URL", "其他 Base URL")}
              value={profile.apis[api]?.baseUrl ?? ""}
              onChange={(baseUrl) => onChange(withApi(profile, api, { baseUrl }))}
            />
            <Input
              className="mono"
              aria-label={t("Model", "模型")}
              placeholder={t("Another model", "其他模型")}
              value={profile.apis[api]?.model ?? ""}
              onChange={(model) => onChange(withApi(profile, api, { model }))}
            />
            <Select
              aria-label={t("Header that carries the key", "携带密钥的请求头")}
              value={profile.apis[api]?.keyHeader ?? "bearer"}
              options={options(headers)}
              onChange={(keyHeader) => onChange(withApi(profile, api, { keyHeader }))}
            />
          </div>
        </Group>
      ))}
      <Field label={t("API for a client that speaks several", "客户端支持多种 API 时使用")}>
        <Select
          value={profile.preferredApi ?? "chat"}
          options={options(APIS)}
          onChange={(preferredApi) => onChange({ ...profile, preferredApi })}
        />
      </Field>
      <Group
        label={t("Settings that come and go with this profile", "随此配置一起应用和移除的设置")}
      >
        <Rows
          items={profile.extras}
          onChange={(extras) => onChange({ ...profile, extras })}
          blank={() => ({ client: "claude-code", name: "", value: "" })}
          addLabel={t("Add a setting", "添加设置")}
        >
          {(extra, change) => (
            <>
              <Select
                aria-label={t("Client", "客户端")}
                value={extra.client}
                options={clients}
                onChange={(client) => change({ ...extra, client })}
              />
              <Input
                className="grow mono"
                aria-label={t("Name", "名称")}
                placeholder="ANTHROPIC_DEFAULT_HAIKU_MODEL"
                value={extra.name}
                onChange={(name) => change({ ...extra, name })}
              />
              <Input
                className="mono"
                aria-label={t("Value", "值")}
                placeholder={t("Value", "值")}
                value={extra.value}
                onChange={(value) => change({ ...extra, value })}
              />
            </>
          )}
        </Rows>
      </Group>
    </div>
  );
}
