import { AppWindow } from "lucide-react";
import { useState } from "react";
import type { CallOutcome, Operation, Problem, Progress, SessionView } from "../api/bindings";
import { run } from "../api/client";
import { Button } from "../components/Button";
import { JsonTree } from "../components/JsonTree";
import { Mark } from "../components/Mark";
import { Findings, ProblemNote } from "../components/Note";
import { Payload } from "../components/Payload";
import { Tabs } from "../components/Tabs";
import { attempt } from "../components/Toasts";
import { identityFilter } from "../lib/filters";
import { duration } from "../lib/format";
import { useJson } from "../lib/hooks";
import { t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { openTraffic } from "../lib/navigation";
import { ResultView } from "../results/ResultView";
import { CallHistory } from "./CallHistory";
import { describe } from "./items";
import { ServerLog } from "./ServerLog";

interface Props {
  session: SessionView;
  running: boolean;
  /** The last call, which the result is of. */
  operation: Operation | undefined;
  /** The form still holds that call. */
  isOfForm: boolean;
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
    if (running && tab !== "json") setTab("result");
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
  operation,
  isOfForm,
  outcome,
  problem,
  onRecall,
  asTree,
}: Props & { asTree: boolean }) {
  const text = outcome?.result ?? outcome?.error;
  const value = useJson(text);
  return (
    <div className="scroll padded stack" aria-live="polite" tabIndex={0}>
      {operation && (
        <div className="row result-of">
          <code className="grow clip" title={describe(operation)}>
            {describe(operation)}
          </code>
          {outcome && outcome.restarts < session.restarts && (
            <span className="tag">{t("before the restart", "重启之前")}</span>
          )}
          {!isOfForm && <span className="tag">{t("an earlier call", "之前的调用")}</span>}
        </div>
      )}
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
            <Verdict outcome={outcome} />
            <span className="muted grow">
              {outcome.result !== null || outcome.error ? duration(outcome.durationMs * 1000) : ""}
            </span>
            <button
              type="button"
              className="link"
              onClick={() => openTraffic(identityFilter(session.key), outcome.exchange)}
            >
              {t("Show its frames", "查看它的帧")}
            </button>
          </div>
          {outcome.page && <PageLinks session={session} uri={outcome.page} />}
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

function PageLinks({ session, uri }: { session: SessionView; uri: string }) {
  return (
    <div className="row wraps">
      <Button
        icon={AppWindow}
        title={inert(uri)}
        onClick={() => attempt(run("pages.show", { session: session.id }))}
      >
        {t("Show the page", "显示页面")}
      </Button>
      <span className="grow" />
      <button
        type="button"
        className="link"
        onClick={() => openTraffic(`${identityFilter(session.key)}via:page `)}
      >
        {t("Show the page's messages", "查看页面的消息")}
      </button>
    </div>
  );
}

function Verdict({ outcome: { error, failed, result, findings } }: { outcome: CallOutcome }) {
  if (error) return <Mark tone="bad">{t("Protocol error", "协议错误")}</Mark>;
  if (failed) return <Mark tone="bad">{t("Tool error", "工具错误")}</Mark>;
  if (result === null && !findings.some(({ code }) => code === "result-too-large"))
    return <Mark tone="info">{t("Sent. No answer is awaited.", "已发送，不等待应答。")}</Mark>;
  return <Mark tone="good">{t("OK", "成功")}</Mark>;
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
