import { useState } from "react";
import type { CallOutcome, Operation, Problem, Progress, SessionView } from "../api/bindings";
import { JsonTree } from "../components/JsonTree";
import { Mark } from "../components/Mark";
import { Findings, ProblemNote } from "../components/Note";
import { Payload } from "../components/Payload";
import { Tabs } from "../components/Tabs";
import { identityFilter } from "../lib/filters";
import { duration } from "../lib/format";
import { useJson } from "../lib/hooks";
import { t } from "../lib/i18n";
import { openTraffic } from "../lib/navigation";
import { ResultView } from "../results/ResultView";
import { CallHistory } from "./CallHistory";
import { ServerLog } from "./ServerLog";

interface Props {
  session: SessionView;
  running: boolean;
  outcome: CallOutcome | undefined;
  problem: Problem | null;
  onRecall: (operation: Operation) => void;
}

export function Output(props: Props) {
  const { session, running, onRecall } = props;
  const [tab, setTab] = useState<"result" | "json" | "history" | "log">("result");
  const [wasRunning, setWasRunning] = useState(running);
  if (running !== wasRunning) {
    setWasRunning(running);
    if (running && tab === "history") setTab("result");
  }
  return (
    <section className="pane" aria-label={t("Result", "结果")}>
      <Tabs
        value={tab}
        onChange={setTab}
        options={[
          ["result", t("Result", "结果")],
          ["json", "JSON"],
          ["history", t("History", "历史")],
          ["log", t("Log", "日志")],
        ]}
      />
      {(tab === "result" || tab === "json") && <Result {...props} asTree={tab === "json"} />}
      {tab === "history" && <CallHistory session={session} onRecall={onRecall} />}
      {tab === "log" && <ServerLog session={session} />}
    </section>
  );
}

function Result({
  session,
  running,
  outcome,
  problem,
  onRecall,
  asTree,
}: Props & { asTree: boolean }) {
  const text = outcome?.result ?? outcome?.error;
  const value = useJson(text);
  return (
    <div className="scroll padded stack" aria-live="polite" tabIndex={0}>
      {running && <Running progress={session.progress} />}
      <ProblemNote problem={problem} />
      {!running && !outcome && !problem && (
        <p className="muted">
          {t("Run a call to see its result.", "运行一次调用即可在此看到结果。")}
        </p>
      )}
      {outcome && (
        <>
          <div className="row">
            <Mark tone={outcome.failed ? "bad" : "good"}>{verdictOf(outcome)}</Mark>
            <span className="muted grow">{duration(outcome.durationMs * 1000)}</span>
            <button
              type="button"
              className="link"
              onClick={() => openTraffic(identityFilter(session.key), outcome.exchange)}
            >
              {t("Show its frames", "查看它的帧")}
            </button>
          </div>
          <Findings findings={outcome.findings} />
          {value === undefined && text && <Payload text={text} />}
          {value !== undefined && asTree && <JsonTree value={value} />}
          {value !== undefined && !asTree && (
            <ResultView value={value} onResource={(uri) => onRecall({ kind: "resource", uri })} />
          )}
        </>
      )}
    </div>
  );
}

function verdictOf({ error, failed }: CallOutcome) {
  if (error) return t("Protocol error", "协议错误");
  if (failed) return t("Tool error", "工具错误");
  return t("OK", "成功");
}

function Running({ progress }: { progress: Progress | null }) {
  return (
    <div className="stack tight">
      <Mark tone="busy">
        {progress?.message ?? t("Waiting for the server…", "正在等待服务器…")}
      </Mark>
      {progress && (
        <progress
          aria-label={t("Progress", "进度")}
          value={progress.total ? progress.done : undefined}
          max={progress.total ?? undefined}
        />
      )}
    </div>
  );
}
