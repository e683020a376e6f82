import { useAction, useCommand } from "../api/client";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { say, t } from "../lib/i18n";

export function CommandLine() {
  const { data: status, error, refetch } = useCommand("path_setup.status", {});
  const change = useAction("path_setup.set");
  const isAdded = status?.standing === "added";
  const toggle = () => change.mutate({ is_wanted: !isAdded }, { onSuccess: () => void refetch() });
  return (
    <section className="card stack">
      <h2>{t("Command line", "命令行")}</h2>
      <ProblemNote problem={error ?? change.error} />
      <code className="wrap">{status?.program}</code>
      {status?.standing === "present" && (
        <Mark tone="good">{t("It is on your PATH", "已在 PATH 中")}</Mark>
      )}
      {status && status.standing !== "present" && (
        <div className="row">
          <Button busy={change.isPending} onClick={toggle}>
            {isAdded
              ? t("Take it off the PATH", "从 PATH 中移除")
              : t("Put it on the PATH", "添加到 PATH")}
          </Button>
          <span className="grow muted wrap">{say(status.way)}</span>
        </div>
      )}
    </section>
  );
}
