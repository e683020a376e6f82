import { ClipboardCopy, Stethoscope, Wrench } from "lucide-react";
import type { Issue, Link, Overview, Repair, ServerCheckup, ServerRow } from "../api/bindings";
import { queries, run, useAction, useCommand, useHome, useOverview } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { copy } from "../components/clipboard";
import { Mark, type Tone } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { type Check, createChecks } from "../lib/checks";
import { trafficFilter } from "../lib/filters";
import { shortPath } from "../lib/format";
import { say, t } from "../lib/i18n";
import { layerName } from "../lib/labels";
import { openExchange, openTraffic } from "../lib/navigation";
import { Acceptance } from "../servers/Acceptance";

const checks = createChecks(({ id }, signal) =>
  run("check_server", { target: { kind: "entry", id } }, signal),
);
const TONES: Record<Link, Tone> = {
  sound: "good",
  warning: "warn",
  broken: "bad",
  unknown: "unknown",
};

const enabledServers = (overview: Overview | undefined) =>
  overview?.servers.filter((server) => server.enabled) ?? [];

export function CheckupButtons() {
  const servers = enabledServers(useOverview().data);
  const { running } = checks.useChecks();
  return (
    <>
      <Button
        icon={ClipboardCopy}
        onClick={() => copy(run("doctor_report", {}).then((text) => ({ text })))}
      >
        {t("Copy report", "复制报告")}
      </Button>
      {running > 0 ? (
        <Button onClick={checks.cancel}>
          {t(`Cancel (${running} left)`, `取消（还剩 ${running} 个）`)}
        </Button>
      ) : (
        <Button
          look="primary"
          icon={Stethoscope}
          disabled={servers.length === 0}
          onClick={() => checks.start(servers)}
        >
          {t("Examine all servers", "诊断所有服务器")}
        </Button>
      )}
    </>
  );
}

export function Checkup() {
  const { data: overview } = useOverview();
  const setup = useCommand("check_setup", { models: false }, { topic: "files" });
  const tested = useAction("check_setup");
  const { of, running } = checks.useChecks();
  const ofFiles = setup.data?.filter(({ finding }) => finding.layer !== "model");
  const ofModels = (tested.data ?? setup.data)?.filter(({ finding }) => finding.layer === "model");
  // Once all is in, what is broken comes first.
  const rank = (server: ServerRow) =>
    running === 0 && of(server)?.report?.chain.some(([, link]) => link === "broken") ? 0 : 1;
  const servers = enabledServers(overview).toSorted((a, b) => rank(a) - rank(b));
  return (
    <div className="stack padded narrow">
      <ProblemNote problem={setup.error ?? tested.error} />
      <h2>{t("Files", "文件")}</h2>
      {ofFiles?.length === 0 && (
        <Mark tone="good">
          {t("Every client can read its files.", "各客户端都能读取自己的文件。")}
        </Mark>
      )}
      {ofFiles?.map((issue, index) => (
        <IssueNote key={index} issue={issue} />
      ))}
      <h2>{t("Servers", "服务器")}</h2>
      {servers.length === 0 && (
        <p className="muted">
          {t("There is no enabled server to examine.", "没有已开启的服务器可供诊断。")}
        </p>
      )}
      {servers.map((server) => (
        <ServerCard key={server.id} server={server} check={of(server)} />
      ))}
      <div className="row">
        <h2 className="grow">{t("Models", "模型")}</h2>
        <Button busy={tested.isPending} onClick={() => tested.mutate({ models: true })}>
          {t("Test the gateways (costs tokens)", "测试网关（消耗 token）")}
        </Button>
      </div>
      {ofModels?.length === 0 && (
        <Mark tone="good">
          {tested.data
            ? t("No gateway in use has failed.", "正在使用的网关都没有失败。")
            : t("Nothing is wrong in the settings.", "设置中没有发现问题。")}
        </Mark>
      )}
      {ofModels?.map((issue, index) => (
        <IssueNote key={index} issue={issue} />
      ))}
    </div>
  );
}

function ServerCard({
  server,
  check,
}: {
  server: ServerRow;
  check: Check<ServerCheckup> | undefined;
}) {
  const home = useHome();
  const words: Record<Link, string> = {
    sound: t("fine", "正常"),
    warning: t("has a warning", "有警告"),
    broken: t("broken", "有故障"),
    unknown: t("cannot tell", "无法判断"),
  };
  // A fix changes the entry, so it is read anew before it is probed again.
  const again = async () => {
    const overview = await run("overview", {});
    queries.setQueryData(["overview", {}], overview);
    checks.start(overview.servers.filter(({ id }) => id === server.id));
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
        {check?.report && (
          <ol className="chain">
            {check.report.chain.map(([layer, link]) => (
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
        )}
        {!check?.running && (
          <Button
            icon={Stethoscope}
            label={t(`Examine ${server.address}`, `诊断 ${server.address}`)}
            onClick={() => checks.start([server])}
          />
        )}
      </div>
      <ProblemNote problem={check?.problem} />
      {server.needsAcceptance && (
        <Acceptance server={server} onAccepted={() => checks.start([server])} />
      )}
      {check?.report?.issues.map(
        (issue, index) =>
          issue.finding.code !== "not-accepted" && (
            <IssueNote key={index} issue={issue} server={server} onFixed={again} />
          ),
      )}
    </section>
  );
}

function IssueNote({
  issue: { finding, repair, exchange },
  server,
  onFixed,
}: {
  issue: Issue;
  server?: ServerRow;
  onFixed?: () => void;
}) {
  const home = useHome();
  const place =
    !server &&
    finding.file &&
    `${shortPath(finding.file, home)}${finding.position ? `:${finding.position.line}:${finding.position.column}` : ""}`;
  // One file can hold the servers of several projects.
  const isElsewhere = finding.project && !finding.file?.startsWith(`${finding.project}/`);
  const folder = !server && isElsewhere && finding.project && shortPath(finding.project, home);
  const heading = (
    <code className="muted">
      {[layerName(finding.layer), finding.code, !server && finding.client, place, folder]
        .filter(Boolean)
        .join(" · ")}
    </code>
  );
  const showFrames =
    server &&
    finding.layer !== "entry" &&
    (() => (exchange === null ? openTraffic(trafficFilter(server)) : openExchange(exchange)));
  return (
    <ProblemNote problem={finding} heading={heading}>
      {repair && (
        <Button
          icon={Wrench}
          look={repair.decision.kind === "automatic" ? "primary" : undefined}
          onClick={async () => (await propose({ kind: "fix", repair: repair.id })) && onFixed?.()}
        >
          {t("Fix…", "修复…")}
        </Button>
      )}
      {showFrames && <Button onClick={showFrames}>{t("Show the frames", "查看相关的帧")}</Button>}
      {repair && <RepairVerdict repair={repair} wasTried={server !== undefined} />}
    </ProblemNote>
  );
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
        {t("Read this fix before you apply it. ", "应用前请先看清这项修复。")}
        {say(whyOffered)}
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
