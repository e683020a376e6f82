import { Coins } from "lucide-react";
import type { Health } from "../api/bindings";
import { useCommand, useOverview } from "../api/client";
import { Button } from "../components/Button";
import { Empty } from "../components/Layout";
import { Mark } from "../components/Mark";
import { Note, ProblemNote } from "../components/Note";
import { checkAll, useRunningChecks } from "../health/checks";
import { useHealths } from "../health/queries";
import { isFailing } from "../health/status";
import { say, t } from "../lib/i18n";
import { openDoctor } from "../lib/navigation";
import { useNarrowing } from "../servers/ProjectSelect";
import { CostTable } from "./CostTable";

export function ContextCost() {
  const { data: overview } = useOverview();
  const { data: seen, error } = useCommand(
    "seen_tools.context",
    {},
    { topics: ["files", "health"] },
  );
  const { healths } = useHealths();
  const narrowed = useNarrowing(overview);
  // A session in a project has the user's servers too.
  const counts = (row: { project: string | null }) =>
    row.project === null || narrowed.includes(row);
  const isChecking = useRunningChecks().size > 0;
  const checkButton = (
    <Button busy={isChecking} onClick={() => checkAll(overview?.servers.filter(counts) ?? [])}>
      {t("Check the servers now", "立即检查服务器")}
    </Button>
  );
  if (error) return <ProblemNote problem={error} />;
  if (!seen || !overview) {
    return (
      <div className="padded">
        <Mark tone="busy">{t("Counting…", "正在计算…")}</Mark>
      </div>
    );
  }
  const failures = [...healths.values()].filter(counts).filter(givesNoTools);
  const cost = { ...seen, servers: seen.servers.filter(counts), tools: seen.tools.filter(counts) };
  if (cost.servers.length === 0 && failures.length === 0) {
    return (
      <Empty icon={Coins} title={t("No tools have been seen yet", "还没有见过任何工具")}>
        <p className="muted">
          {t(
            "Tools take up room in the model's context. Check the servers to see how much, in each client.",
            "工具会占用模型的上下文。检查服务器后即可看到它们在各客户端中的开销。",
          )}
        </p>
        {checkButton}
      </Empty>
    );
  }
  return (
    <div className="narrow">
      <div className="row padded">
        <p className="muted grow">
          {t(
            "Tokens are an estimate (o200k_base), as of the last check. Calls are counted where the server is recorded.",
            "token 为估算值（o200k_base），截至上次检查。调用次数只对被记录的服务器统计。",
          )}
        </p>
        {checkButton}
      </div>
      {failures.length > 0 && <Failures failures={failures} />}
      {cost.servers.length > 0 && <CostTable overview={overview} healths={healths} cost={cost} />}
    </div>
  );
}

/** What it once listed is then in no prompt. */
function givesNoTools(health: Health) {
  if (health.status === "invalid") return true;
  return isFailing(health) && health.checked !== null && health.checked.tools === null;
}

function Failures({ failures }: { failures: Health[] }) {
  return (
    <div className="failures">
      <Note severity="error">
        <strong>
          {t(
            "These servers give their client no tools, and are not counted:",
            "以下服务器无法向客户端提供工具，因此没有计入：",
          )}
        </strong>
        {failures.map(({ id, name, chain }) => {
          const broken = chain.find(({ state }) => state === "broken");
          return (
            <p key={id} className="clip">
              <button type="button" className="link" onClick={() => openDoctor(id)}>
                {name}
              </button>{" "}
              {broken && say(broken.evidence)}
            </p>
          );
        })}
      </Note>
    </div>
  );
}
