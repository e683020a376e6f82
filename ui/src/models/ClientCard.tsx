import type { Action, ClientModel, Gateway, ProfileRow } from "../api/bindings";
import { run } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Select } from "../components/Form";
import { Mark } from "../components/Mark";
import { Findings, Note, ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { say, t } from "../lib/i18n";
import { openTraffic } from "../lib/navigation";
import { useModelTest } from "./queries";
import { StandingNote } from "./StandingNote";
import { Verdict } from "./Verdict";

// No profile can have these names.
const OWN_LOGIN = "";
const UNSAVED = " ";

function currentChoice({ standing }: ClientModel) {
  if (standing.state === "own-login") return OWN_LOGIN;
  const hasProfile = standing.state === "current" || standing.state === "out-of-date";
  return hasProfile ? standing.profile : UNSAVED;
}

function unsavedLabel({ standing, uses }: ClientModel) {
  if (standing.state === "unreadable") return t("Cannot be read", "无法读取");
  if (standing.state === "removed") return t("A removed profile", "已删除的配置");
  if (standing.state === "changed-outside") return t("Changed outside", "已在外部改动");
  return uses.length > 1 ? t("Mixed", "不一致") : t("Set by hand", "手动设置");
}

function switchTo(profile: string, clients: string[]): Action {
  if (profile === OWN_LOGIN) return { kind: "resetModel", clients };
  return { kind: "useProfile", profile, clients };
}

function describe({ part, url, model }: Gateway) {
  const lines = `${url}\n${model || t("its default model", "默认模型")}`;
  return part ? `${say(part)}: ${lines}` : lines;
}

export function ClientCard({ client, profiles }: { client: ClientModel; profiles: ProfileRow[] }) {
  const test = useModelTest();
  const current = currentChoice(client);
  const options: [string, string][] = [
    [OWN_LOGIN, t("Its own login", "官方登录")],
    ...profiles.map(({ profile }): [string, string] => [profile.name, profile.name]),
  ];
  if (current === UNSAVED) options.push([UNSAVED, unsavedLabel(client)]);
  const keep = async (file: string) => {
    const profile = await run("models.keep_misplaced", { client: client.client, file });
    await change(profile);
  };
  const change = async (profile: string) => {
    const applied = await propose(switchTo(profile, [client.client]));
    if (applied) test.reset();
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
            disabled={client.uses.length === 0}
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
      {client.uses.map((gateway, index) => (
        <code key={index} className="muted wrap">
          {describe(gateway)}
        </code>
      ))}
      <StandingNote client={client} />
      {test.isPending && <Mark tone="busy">{t("Testing…", "测试中…")}</Mark>}
      {client.tested && !test.isPending && <Verdict tested={client.tested} />}
      <ProblemNote problem={test.error} />
      <Findings findings={client.problems} />
      <ProblemNote problem={client.traceFailure}>
        <Button onClick={() => openTraffic(`via:trace client:${client.client} `)}>
          {t("Show the requests", "查看请求")}
        </Button>
      </ProblemNote>
      <ProblemNote problem={client.placeholderKey} severity="warning" />
      {client.misplaced.map(({ file, problem }) => (
        <ProblemNote key={file} problem={{ ...problem, fix: null }} severity="warning">
          <Button onClick={() => attempt(keep(file))}>
            {t("Make it a profile…", "存为配置…")}
          </Button>
        </ProblemNote>
      ))}
      {client.overrides.map((note) => (
        <Note key={note.en} severity="warning">
          {say(note)}
        </Note>
      ))}
    </section>
  );
}
