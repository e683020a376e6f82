import { ClipboardCopy, MessageCircleQuestion, Stethoscope } from "lucide-react";
import { useState } from "react";
import { useOverview } from "../api/client";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { Note, ProblemNote } from "../components/Note";
import { CheckAllButton } from "../health/CheckAllButton";
import { fileIssues } from "../health/fileIssues";
import { useSetupIssues } from "../health/queries";
import { copyReport } from "../health/report";
import { SetupIssues } from "../health/SetupIssues";
import { say, t } from "../lib/i18n";
import { clientLabel } from "../servers/sources";
import { AskClientsDialog } from "./AskClientsDialog";
import { Gateways } from "./Gateways";
import { ServerCards } from "./ServerCards";

export function CheckupButtons() {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button icon={MessageCircleQuestion} onClick={() => setAsking(true)}>
        {t("Ask the clients…", "询问客户端…")}
      </Button>
      {isAsking && <AskClientsDialog onClose={() => setAsking(false)} />}
      <Button icon={ClipboardCopy} onClick={() => copyReport(null)}>
        {t("Copy report", "复制报告")}
      </Button>
      <CheckAllButton icon={Stethoscope}>
        {t("Examine all servers", "诊断所有服务器")}
      </CheckAllButton>
    </>
  );
}

export function Checkup() {
  const { data: overview } = useOverview();
  const { data: issues, error } = useSetupIssues();
  // What is wrong with an entry stands in its server's card.
  const ofFiles = overview && issues && fileIssues(overview, issues);
  return (
    <div className="stack padded narrow">
      <ProblemNote problem={error} />
      <h2>{t("Files", "文件")}</h2>
      {!ofFiles && !error && <p className="muted">{t("Reading the files…", "正在读取文件…")}</p>}
      {ofFiles?.length === 0 && <NoFileFault />}
      {overview && ofFiles && <SetupIssues overview={overview} issues={ofFiles} />}
      {/* Only now, or the lines above would push a card away from under the pointer. */}
      {overview && (issues || error) && <ServerCards overview={overview} />}
      {issues && <Gateways issues={issues.filter(({ finding }) => finding.layer === "model")} />}
    </div>
  );
}

function NoFileFault() {
  const { data: overview } = useOverview();
  if (!overview) return null;
  if (!overview.sources.some(({ exists }) => exists)) {
    return (
      <p className="muted">{t("No client's file was found.", "没有找到任何客户端的文件。")}</p>
    );
  }
  const unread = overview.servers.find(({ offBy }) => offBy?.cause === "unreadable");
  if (unread?.offBy) {
    const { file, howToSwitchOn } = unread.offBy;
    const client = clientLabel(overview, unread.client);
    return (
      <Note severity="warning">
        <p className="wrap">
          {t(`${client} does not read ${file}.`, `${client} 不会读取 ${file}。`)}
        </p>
        <p>{say(howToSwitchOn)}</p>
      </Note>
    );
  }
  return (
    <Mark tone="good">{t("Every client can read its files.", "各客户端都能读取自己的文件。")}</Mark>
  );
}
