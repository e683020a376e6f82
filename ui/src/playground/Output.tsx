import { useState } from "react";
import type { Operation, Outcome, Problem, Progress, SessionView } from "../api/bindings";
import { run, useCommand } from "../api/client";
import { Select } from "../components/Form";
import { JsonTree } from "../components/JsonTree";
import { Mark } from "../components/Mark";
import { Findings, ProblemNote } from "../components/Note";
import { Payload } from "../components/Payload";
import { StatusMark } from "../components/StatusMark";
import { Tabs } from "../components/Tabs";
import { attempt } from "../components/Toasts";
import { identityFilter } from "../lib/filters";
import { clock, dateTime, duration } from "../lib/format";
import { t } from "../lib/i18n";
import { openTraffic } from "../lib/navigation";
import { ResultView, useJson } from "../results/ResultView";

const LOG_LEVELS = ["debug", "info", "notice", "warning", "error"];

interface Props {
  session: SessionView;
  running: boolean;
  outcome: Outcome | undefined;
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
  const verdict = outcome?.error
    ? t("Protocol error", "协议错误")
    : outcome?.failed
      ? t("Tool error", "工具错误")
      : t("OK", "成功");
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
            <Mark tone={outcome.failed ? "bad" : "good"}>{verdict}</Mark>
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
          {value !== undefined &&
            (asTree ? (
              <JsonTree value={value} />
            ) : (
              <ResultView value={value} onResource={(uri) => onRecall({ kind: "resource", uri })} />
            ))}
        </>
      )}
    </div>
  );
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

/** Read from the traffic log, so it outlasts the app. */
function CallHistory({ session, onRecall }: Pick<Props, "session" | "onRecall">) {
  const filter = `${identityFilter(session.key)} via:playground method:tools/call,resources/read,prompts/get`;
  const { data: calls } = useCommand(
    "traffic_page",
    { filter, before: null },
    { topic: "traffic" },
  );
  return (
    <div className="scroll">
      {calls?.length === 0 && <p className="padded muted">{t("No calls yet.", "还没有调用。")}</p>}
      {calls?.map(({ id, time, subject, status }) => (
        <button
          key={id}
          type="button"
          className="item"
          title={t("Put it in the form", "填入表单")}
          onClick={() =>
            attempt(run("replay", { id }).then(({ operation }) => onRecall(operation)))
          }
        >
          <span className="row">
            <code className="grow clip">{subject}</code>
            <StatusMark status={status} />
          </span>
          <span className="muted">{dateTime(time)}</span>
        </button>
      ))}
    </div>
  );
}

function ServerLog({ session }: { session: SessionView }) {
  const [level, setLevel] = useState("");
  const change = (chosen: string) =>
    attempt(
      run("set_log_level", { session: session.id, level: chosen }).then(() => setLevel(chosen)),
    );
  const levels = LOG_LEVELS.map((name): [string, string] => [name, name]);
  const nothing = <p className="muted">{t("Nothing so far.", "暂无内容。")}</p>;
  return (
    <div className="scroll padded stack">
      {!session.remote && <h3>{t("The end of stderr", "stderr 的末尾")}</h3>}
      {!session.remote && (session.stderr ? <Payload text={session.stderr} /> : nothing)}
      <div className="row">
        <h3 className="grow">{t("Notifications", "通知")}</h3>
        <Select
          aria-label={t("Log level", "日志级别")}
          value={level}
          options={level ? levels : [["", t("Log level", "日志级别")], ...levels]}
          onChange={change}
        />
      </div>
      {session.notices.length === 0 ? (
        nothing
      ) : (
        <Payload
          text={session.notices
            .map(({ time, method, params }) => `${clock(time)} ${method} ${params}`)
            .join("\n")}
        />
      )}
    </div>
  );
}
