import { History, Undo2 } from "lucide-react";
import { useState } from "react";
import { useCommand } from "../api/client";
import { Diffs } from "../changes/Diffs";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Empty, Toolbar } from "../components/Layout";
import { Note, ProblemNote } from "../components/Note";
import { Split } from "../components/Split";
import { dateTime } from "../lib/format";
import { say, t } from "../lib/i18n";

export default function HistoryScreen() {
  const { data: changes, error } = useCommand("journal.history", {}, { topics: ["files"] });
  // A new change takes the selection, and so does not arrive out of sight.
  const newest = changes?.[0]?.id;
  const [choice, setChoice] = useState<{ id: number; newest?: number }>();
  const select = (id: number) => setChoice({ id, newest });
  const selectedId = choice?.newest === newest ? choice?.id : newest;
  const selected = changes?.find(({ id }) => id === selectedId) ?? changes?.[0];
  const dropped = selected?.dropped.join(", ");
  return (
    <>
      <Toolbar title={t("History", "历史")} />
      <ProblemNote problem={error} />
      {changes?.length === 0 && (
        <Empty icon={History} title={t("No changes yet", "还没有更改")}>
          <p className="muted">
            {t(
              "Every change that mcplumb makes to a file is listed here with its diff, and can be undone.",
              "mcplumb 对文件的每次更改都会连同差异列在这里，并且可以撤销。",
            )}
          </p>
        </Empty>
      )}
      {selected && (
        <Split name="history" percent={36}>
          <div key={newest} className="scroll">
            {changes?.map((change) => (
              <button
                key={change.id}
                type="button"
                className="item"
                aria-current={change === selected}
                onClick={() => select(change.id)}
              >
                <span className="row">
                  <span className="grow clip">{say(change.summary)}</span>
                  {change.undone && <span className="tag">{t("undone", "已撤销")}</span>}
                  {change.dropped.length > 0 && (
                    <span className="tag warn">{t("dropped", "已丢失")}</span>
                  )}
                </span>
                <span className="muted">{`#${change.id} · ${dateTime(change.time)}`}</span>
              </button>
            ))}
          </div>
          <div className="scroll padded stack">
            <div className="row">
              <h2 className="grow">{say(selected.summary)}</h2>
              <Button
                icon={Undo2}
                disabled={selected.undone}
                onClick={() => void propose({ kind: "undo", change: selected.id })}
              >
                {selected.undone ? t("Undone", "已撤销") : t("Undo", "撤销")}
              </Button>
            </div>
            {dropped && (
              <Note severity="warning">
                <p>
                  {t(
                    `Something other than mcplumb has removed ${dropped} from the file.`,
                    `${dropped} 已被 mcplumb 之外的程序从文件中移除。`,
                  )}
                </p>
                <div>
                  <Button onClick={() => void propose({ kind: "bringBack", change: selected.id })}>
                    {t("Bring it back", "恢复")}
                  </Button>
                </div>
              </Note>
            )}
            <Diffs diffs={selected.diffs} />
          </div>
        </Split>
      )}
    </>
  );
}
