import type { ClientModel, ProfileRow } from "../api/bindings";
import { useAction } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Select } from "../components/Form";
import { Findings, Note, ProblemNote } from "../components/Note";
import { say, t } from "../lib/i18n";
import { Verdict } from "./TestDialog";

// No profile can have these names.
const OWN_LOGIN = "";
const UNSAVED = " ";

export function ClientCard({ client, profiles }: { client: ClientModel; profiles: ProfileRow[] }) {
  const test = useAction("test_model");
  const [first, second] = client.uses;
  const current = first ? (second ? UNSAVED : (first.profile ?? UNSAVED)) : OWN_LOGIN;
  const options: [string, string][] = [
    [OWN_LOGIN, t("Its own login", "官方登录")],
    ...profiles.map(({ profile }): [string, string] => [profile.name, profile.name]),
  ];
  if (current === UNSAVED)
    options.push([
      UNSAVED,
      second ? t("Mixed", "不一致") : t("Not saved as a profile", "未保存为配置"),
    ]);
  const change = async (profile: string) => {
    const clients = [client.client];
    if (
      await propose(
        profile === OWN_LOGIN
          ? { kind: "resetModel", clients }
          : { kind: "useProfile", profile, clients },
      )
    )
      test.reset();
  };
  return (
    <section className="card stack" aria-label={client.label}>
      <div className="row wraps">
        <strong>{client.label}</strong>
        {!client.installed && <span className="tag">{t("not found", "未找到")}</span>}
        {!client.verified && (
          <span className="tag warn">{t("not verified against the app", "未在该应用上验证")}</span>
        )}
      </div>
      <div className="row">
        <Select
          className="grow"
          aria-label={t(`Profile of ${client.label}`, `${client.label} 的配置`)}
          value={current}
          options={options}
          onChange={(profile) => void change(profile)}
        />
        {test.isPending ? (
          <Button onClick={test.cancel}>{t("Cancel", "取消")}</Button>
        ) : (
          <Button
            disabled={!first}
            title={t(
              "Sends one tiny request, which costs tokens",
              "发送一个很小的请求，会消耗 token",
            )}
            onClick={() => test.mutate({ profile: null, client: client.client })}
          >
            {t("Test", "测试")}
          </Button>
        )}
      </div>
      {client.uses.map(({ part, url, model }, index) => (
        <code
          key={index}
          className="muted wrap"
        >{`${part ? `${say(part)}: ` : ""}${url}\n${model}`}</code>
      ))}
      {test.data && <Verdict report={test.data} />}
      <ProblemNote problem={test.error} />
      <Findings findings={client.problems} />
      {client.overrides.map((note) => (
        <Note key={note.en} severity="warning">
          {say(note)}
        </Note>
      ))}
    </section>
  );
}
