import { Wrench } from "lucide-react";
import type { Finding, Issue, Repair, ServerRow } from "../api/bindings";
import { useHome } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { trafficFilter } from "../lib/filters";
import { dotted, filePosition, shortPath } from "../lib/format";
import { t } from "../lib/i18n";
import { layerName } from "../lib/labels";
import { openExchange, openTraffic } from "../lib/navigation";

interface Props {
  issue: Issue;
  /** The server in whose card it stands. */
  server?: ServerRow;
  onFixed?: () => void;
}

export function IssueNote({ issue: { finding, repair, exchange }, server, onFixed }: Props) {
  const home = useHome();
  const place = server ? null : placeOf(finding, home);
  const heading = (
    <code className="muted">{dotted(layerName(finding.layer), finding.code, place)}</code>
  );
  const fix = async ({ id }: Repair) => {
    const applied = await propose({ kind: "fix", repair: id });
    if (applied) onFixed?.();
  };
  const showFrames = (row: ServerRow) => {
    if (exchange === null) openTraffic(trafficFilter(row));
    else openExchange(exchange);
  };
  return (
    <ProblemNote problem={finding} heading={heading}>
      {repair && (
        <Button
          icon={Wrench}
          look={repair.decision.kind === "automatic" ? "primary" : undefined}
          onClick={() => void fix(repair)}
        >
          {t("Fix…", "修复…")}
        </Button>
      )}
      {server && finding.layer !== "entry" && (
        <Button onClick={() => showFrames(server)}>{t("Show the frames", "查看相关的帧")}</Button>
      )}
      {repair && <RepairVerdict repair={repair} wasTried={server !== undefined} />}
    </ProblemNote>
  );
}

function placeOf(finding: Finding, home: string) {
  const { client, file, project } = finding;
  const place = dotted(client, filePosition(finding, home));
  // One file can hold the servers of several projects.
  if (project && !file?.startsWith(`${project}/`)) return dotted(place, shortPath(project, home));
  return place;
}

function RepairVerdict({
  repair: { whyOffered },
  wasTried,
}: {
  repair: Repair;
  wasTried: boolean;
}) {
  if (whyOffered) {
    return (
      <span className="muted verdict">
        {t(
          `Read this fix before you apply it. ${whyOffered.en}`,
          `应用前请先看清这项修复。${whyOffered.zh}`,
        )}
      </span>
    );
  }
  return (
    <span className="verdict">
      <Mark tone="good">
        {wasTried
          ? t("Tried: the server works with this fix.", "已试验：应用这项修复后服务器能正常工作。")
          : t("This fix keeps every value.", "这项修复会保留所有的值。")}
      </Mark>
    </span>
  );
}
