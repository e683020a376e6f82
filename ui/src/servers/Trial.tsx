import { Play } from "lucide-react";
import { useEffect, useEffectEvent, useRef } from "react";
import type { ImportTrial } from "../api/bindings";
import { useJob } from "../api/client";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { Findings, ProblemNote } from "../components/Note";
import { dotted, duration } from "../lib/format";
import { count, t } from "../lib/i18n";
import { inert } from "../lib/inert";

interface Props {
  /** Null while there is nothing to try. */
  attempt: ((signal: AbortSignal) => Promise<ImportTrial>) | null;
}

/** Runs a server that is in no file yet. Give it a key that changes with that server. */
export function Trial({ attempt }: Props) {
  const trial = useJob((work: NonNullable<Props["attempt"]>, signal) => work(signal));
  const stop = useEffectEvent(trial.cancel);
  useEffect(() => () => stop(), []);
  const outcome = useRef<HTMLDivElement>(null);
  const hasEnded = trial.isSuccess || trial.isError;
  useEffect(() => {
    if (hasEnded) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [hasEnded]);
  const start = () => attempt && trial.mutate(attempt);
  return (
    <div ref={outcome} className="stack tight">
      <div className="row">
        <Button
          icon={trial.isPending ? undefined : Play}
          disabled={!attempt}
          onClick={trial.isPending ? trial.cancel : start}
        >
          {trial.isPending ? t("Stop", "停止") : t("Try it", "试运行")}
        </Button>
        <span className="row grow" role="status">
          {trial.isIdle && (
            <span className="muted">
              {t("Runs it once, and changes no client.", "运行一次，不改动任何客户端。")}
            </span>
          )}
          {trial.isPending && <Mark tone="busy">{t("Starting…", "正在启动…")}</Mark>}
          {trial.data && <Verdict trial={trial.data} />}
        </span>
      </div>
      <ProblemNote problem={trial.error} />
      {trial.data && trial.data.tools.length > 0 && (
        <p className="mono muted wrap tool-names">
          {inert(trial.data.tools.map((tool) => tool.name).join(", "))}
        </p>
      )}
      {trial.data && <Findings findings={trial.data.findings} />}
    </div>
  );
}

function Verdict({ trial: { ok, tools, protocol, startupMs } }: { trial: ImportTrial }) {
  if (!ok) return <Mark tone="bad">{t("Failed", "失败")}</Mark>;
  return (
    <>
      <Mark tone="good">{count(tools.length, "{n} tool", "{n} tools", "{n} 个工具")}</Mark>
      <span className="muted clip">
        {dotted(protocol, startupMs !== null && duration(startupMs * 1000))}
      </span>
    </>
  );
}
