import type { DifferingCopy, Overview, ServerRow } from "../api/bindings";
import { useCommand } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Note } from "../components/Note";
import { say, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { sourceName } from "./sources";

interface Props {
  overview: Overview;
  server: ServerRow;
  onOpen: (id: string) => void;
}

/** Copies that differ in the same way are told once. */
function alike(copies: DifferingCopy[]) {
  const groups = new Map<string, DifferingCopy[]>();
  for (const copy of copies) {
    const key = JSON.stringify(copy.differences);
    groups.set(key, [...(groups.get(key) ?? []), copy]);
  }
  return [...groups];
}

export function DifferingCopies({ overview, server: { id }, onOpen }: Props) {
  const copies = useCommand("servers.differences", { id }, { topics: ["files"] }).data?.copies;
  if (!copies?.length) return null;
  const value = (text: string | null) =>
    text === null ? (
      <span className="muted">{t("not set", "未设置")}</span>
    ) : (
      <code>{inert(text)}</code>
    );
  const link = (copy: DifferingCopy) => {
    const row = overview.servers.find((other) => other.id === copy.id);
    const source = row ? sourceName(overview, row) : copy.address;
    return (
      <button key={copy.id} type="button" className="link" onClick={() => onOpen(copy.id)}>
        {t(`The copy in ${source} differs`, `${source} 中的副本不一致`)}
      </button>
    );
  };
  return (
    <Note>
      {copies.some(({ writable }) => writable) && (
        <div className="row">
          <Button
            onClick={() => void propose({ kind: "replaceCopies", id, sources: [], name: null })}
          >
            {t("Make the others match", "让其他副本与它一致")}
          </Button>
        </div>
      )}
      {alike(copies).map(([key, group]) => (
        <div key={key} className="stack tight">
          {group.map(link)}
          {group[0]?.differences.map(({ field, label, here, there }) => (
            <div key={field} className="difference">
              <strong>{say(label)}</strong>
              <span className="muted">{t("here", "这里")}</span>
              {value(here)}
              <span className="muted">{t("there", "那里")}</span>
              {value(there)}
            </div>
          ))}
        </div>
      ))}
    </Note>
  );
}
