import { useCommand } from "../api/client";
import { Dialog } from "../components/Dialog";
import { Mark } from "../components/Mark";
import { Note, ProblemNote } from "../components/Note";
import { Diff } from "../components/Payload";
import { say, t } from "../lib/i18n";
import { createStore } from "../lib/store";

/** The exchange that is chosen for comparing. */
export const baseline = createStore<number | undefined>(undefined);

export function Comparison({
  first,
  second,
  onClose,
}: {
  first: number;
  second: number;
  onClose: () => void;
}) {
  const { data, error, isPending } = useCommand("traffic.compare", { first, second });
  return (
    <Dialog wide title={`#${first} → #${second}`} onClose={onClose}>
      <ProblemNote problem={error} />
      {isPending && <Mark tone="busy">{t("Comparing…", "正在比较…")}</Mark>}
      {data?.notes.map((note) => (
        <Note key={note.en}>{say(note)}</Note>
      ))}
      {data?.diff === "" && <p>{t("Their messages are the same.", "它们的消息完全相同。")}</p>}
      {data?.diff && <Diff diff={data.diff} />}
    </Dialog>
  );
}
