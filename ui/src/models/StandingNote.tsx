import type { ClientModel } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { t } from "../lib/i18n";

/** How a client's files stand to the profile that it was given. */
export function StandingNote({ client: { client, standing } }: { client: ClientModel }) {
  const applyAgain = (profile: string) => (
    <Button onClick={() => void propose({ kind: "useProfile", profile, clients: [client] })}>
      {t("Apply again", "重新应用")}
    </Button>
  );
  switch (standing.state) {
    case "current":
      return <Mark tone="info">{t("Current", "与配置一致")}</Mark>;
    case "out-of-date":
      return (
        <div className="row wraps">
          <Mark tone="warn">
            {t("Out of date: the profile was edited", "已过期：配置被修改过")}
          </Mark>
          {applyAgain(standing.profile)}
        </div>
      );
    case "changed-outside":
      return (
        <div className="row wraps">
          <Mark tone="warn">
            {t(`Changed since ${standing.profile}`, `应用 ${standing.profile} 后被改动`)}
          </Mark>
          {applyAgain(standing.profile)}
        </div>
      );
    case "removed":
      return (
        <p className="muted wrap">
          {t(
            `These are the settings of ${standing.profile}, which you removed. The next switch drops them.`,
            `这些是已删除的配置 ${standing.profile} 的设置，下次切换时不会保留。`,
          )}
        </p>
      );
    case "by-hand":
      return (
        <p className="muted">
          {t(
            "A switch keeps this gateway as a profile, which then returns to it. “Its own login” does not.",
            "切换时会把此网关存为配置，之后选择该配置即可回到它，而不是选择“官方登录”。",
          )}
        </p>
      );
    case "own-login":
    case "unreadable":
      return null;
  }
}
