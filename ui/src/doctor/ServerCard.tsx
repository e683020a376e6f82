import { Stethoscope } from "lucide-react";
import type { LinkState, ServerCheckup, ServerRow } from "../api/bindings";
import { commandKey, queries, run, useHome } from "../api/client";
import { Button } from "../components/Button";
import { Mark, type Tone } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import type { Check } from "../lib/checks";
import { shortPath } from "../lib/format";
import { t } from "../lib/i18n";
import { layerName } from "../lib/labels";
import { Acceptance } from "../servers/Acceptance";
import { checkups } from "./checkups";
import { IssueNote } from "./IssueNote";

export function ServerCard({
  server,
  check,
}: {
  server: ServerRow;
  check: Check<ServerCheckup> | undefined;
}) {
  const home = useHome();
  // `Acceptance` stands in for that finding.
  const issues =
    check?.report?.issues.filter(({ finding }) => finding.code !== "not-accepted") ?? [];
  // A fix changes the entry, so it is read anew before it is probed again.
  const examineAgain = async () => {
    const overview = await run("servers.overview", {});
    queries.setQueryData(commandKey("servers.overview", {}), overview);
    checkups.start(overview.servers.filter(({ id }) => id === server.id));
  };
  return (
    <section className="card stack" aria-label={server.address}>
      <div className="row wraps">
        <div className="grow server-name">
          <strong className="clip">{server.address}</strong>
          {server.project && (
            <span className="muted clip" title={server.project}>
              {shortPath(server.project, home)}
            </span>
          )}
        </div>
        {!check && <span className="muted">{t("Not examined yet", "尚未诊断")}</span>}
        {check?.running && <Mark tone="busy">{t("Examining…", "诊断中…")}</Mark>}
        {check?.report && <Chain chain={check.report.chain} />}
        {!check?.running && (
          <Button
            icon={Stethoscope}
            label={t(`Examine ${server.address}`, `诊断 ${server.address}`)}
            onClick={() => checkups.start([server])}
          />
        )}
      </div>
      <ProblemNote problem={check?.problem} />
      {server.needsAcceptance && (
        <Acceptance server={server} onAccepted={() => checkups.start([server])} />
      )}
      {issues.map((issue, index) => (
        <IssueNote key={index} issue={issue} server={server} onFixed={examineAgain} />
      ))}
    </section>
  );
}

const TONES: Record<LinkState, Tone> = {
  sound: "good",
  warning: "warn",
  broken: "bad",
  unknown: "unknown",
};

function Chain({ chain }: Pick<ServerCheckup, "chain">) {
  const words: Record<LinkState, string> = {
    sound: t("fine", "正常"),
    warning: t("has a warning", "有警告"),
    broken: t("broken", "有故障"),
    unknown: t("cannot tell", "无法判断"),
  };
  return (
    <ol className="chain">
      {chain.map(([layer, link]) => (
        <li
          key={layer}
          data-link={link}
          title={words[link]}
          aria-label={`${layerName(layer)}: ${words[link]}`}
        >
          <Mark tone={TONES[link]}>{layerName(layer)}</Mark>
        </li>
      ))}
    </ol>
  );
}
