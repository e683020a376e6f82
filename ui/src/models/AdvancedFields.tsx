import type { KeyHeader, ModelsOverview, Profile } from "../api/bindings";
import { Checkbox, Field, Group, Input, Select } from "../components/Form";
import { Rows } from "../components/Rows";
import { t } from "../lib/i18n";
import { APIS, options } from "../lib/labels";
import { withApi } from "./profile";

/** A profile's settings for each API, and its extra settings for each client. */
export function AdvancedFields({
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
  const suggested = models.clients.find(({ exampleExtra }) => exampleExtra) ?? models.clients[0];
  const exampleName = (id: string) =>
    models.clients.find(({ client }) => client === id)?.exampleExtra ?? t("Name", "名称");
  return (
    <div className="stack advanced-fields">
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
      <Checkbox
        checked={profile.servesOnlyPreferred}
        onChange={(servesOnlyPreferred) =>
          onChange({
            ...profile,
            preferredApi: profile.preferredApi ?? "chat",
            servesOnlyPreferred,
          })
        }
      >
        {t("The gateway serves only that API", "网关只提供这一种 API")}
      </Checkbox>
      <Group
        label={t("Settings that come and go with this profile", "随此配置一起应用和移除的设置")}
      >
        <Rows
          items={profile.extras}
          onChange={(extras) => onChange({ ...profile, extras })}
          blank={() => ({ client: suggested?.client ?? "", name: "", value: "" })}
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
                placeholder={exampleName(extra.client)}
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
