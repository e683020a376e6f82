import { Fragment, useEffect, useState } from "react";
import type { Overview, ServerRow } from "../api/bindings";
import { ProblemNote } from "../components/Note";
import { useRunningChecks } from "../health/checks";
import { type Healths, useHealths } from "../health/queries";
import { STATUSES } from "../health/status";
import { Tally } from "../health/Tally";
import { t } from "../lib/i18n";
import { doctorRequest } from "../lib/navigation";
import { useNarrowing } from "../servers/ProjectSelect";
import { SectionHeading } from "../servers/SectionHeading";
import {
  FEW_PROJECTS,
  projectCount,
  type Section,
  sectionsOf,
  useFolds,
} from "../servers/sections";
import { placeOf } from "../servers/sources";
import { ServerCard } from "./ServerCard";

export function ServerCards({ overview }: { overview: Overview }) {
  const { healths, error } = useHealths();
  const running = useRunningChecks();
  const { servers, value: narrowedTo } = useNarrowing(overview);
  const rankOf = useRanks(healths, running.size);
  const fails = (section: Section) =>
    section.servers.some((server) => rankOf(server) <= STATUSES.indexOf("failed"));
  const all = sectionsOf(
    overview,
    servers.filter(({ id }) => healths.has(id)),
  );
  const projects = all
    .filter(({ project }) => project !== null)
    .sort((a, b) => Number(fails(b)) - Number(fails(a)));
  const sections = [...all.filter(({ project }) => project === null), ...projects];
  const folds = useFolds(projects.length <= FEW_PROJECTS, narrowedTo);
  const requested = doctorRequest.useValue();
  const wanted = sections.find((section) => section.servers.some(({ id }) => id === requested));
  if (wanted && !folds.isOpen(wanted)) folds.setOpen(wanted, true);
  const isAlone = sections.length === 1 && sections[0]?.key === "own";

  const card = (server: ServerRow) => {
    const health = healths.get(server.id);
    if (!health) return null;
    return (
      <ServerCard
        key={server.id}
        server={server}
        health={health}
        isChecking={running.has(server.id)}
        place={placeOf(overview, server)}
        home={overview.home}
      />
    );
  };
  return (
    <>
      <div className="row wraps tally">
        <h2 className="grow">{t("Servers", "服务器")}</h2>
        <Tally servers={servers} healths={healths} />
      </div>
      <ProblemNote problem={error} />
      {servers.length === 0 && (
        <p className="muted">{t("There is no server to examine.", "没有可供诊断的服务器。")}</p>
      )}
      <div className="sections">
        {sections.map((section) => (
          <Fragment key={section.key}>
            {section === projects[0] && projects.length > FEW_PROJECTS && (
              <h3>{projectCount(projects.length)}</h3>
            )}
            {!isAlone && (
              <SectionHeading
                section={section}
                home={overview.home}
                healths={healths}
                isOpen={folds.isOpen(section)}
                onChange={(isOpen) => folds.setOpen(section, isOpen)}
              />
            )}
            {(isAlone || folds.isOpen(section)) && (
              <div className="stack cards">
                {section.servers.toSorted((a, b) => rankOf(a) - rankOf(b)).map(card)}
              </div>
            )}
          </Fragment>
        ))}
      </div>
    </>
  );
}

/**
 * The worst have the lowest rank, as of when the screen was shown or a round of several checks
 * ended. So a card that the user is checking or mending stays where they are looking. A new one
 * comes first.
 */
function useRanks(healths: Healths, checksRunning: number) {
  const [ranked, setRanked] = useState<Healths | null>(null);
  const [isInRound, setInRound] = useState(false);
  useEffect(() => () => setRanked(null), []);
  if (checksRunning > 1 && !isInRound) setInRound(true);
  const hasRoundEnded = checksRunning === 0 && isInRound;
  if (hasRoundEnded) setInRound(false);
  if (hasRoundEnded || (ranked === null && healths.size > 0)) setRanked(healths);
  return ({ id }: ServerRow) => {
    const health = ranked?.get(id);
    return health ? STATUSES.indexOf(health.status) : -1;
  };
}
