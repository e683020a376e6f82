import type { Overview, ServerRow } from "../api/bindings";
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

export function DifferingCopies({ overview, server, onOpen }: Props) {
  const { id } = server;
  const hasCopies = overview.servers.some((other) => other.name === server.name && other.id !== id);
  const { data: copies } = useCommand(
    "servers.differences",
    { id },
    { topics: ["files"], enabled: hasCopies },
  );
  if (!hasCopies || !copies?.length) return null;
  const value = (text: string | null) =>
    text === null ? (
      <span className="muted">{t("not set", "未设置")}</span>
    ) : (
      <code>{inert(text)}</code>
    );
  return (
    <Note>
      {copies.map((copy) => {
        const row = overview.servers.find((other) => other.id === copy.id);
        const source = row ? sourceName(overview, row) : copy.address;
        return (
          <div key={copy.id} className="stack tight">
            <button type="button" className="link" onClick={() => onOpen(copy.id)}>
              {t(`The copy in ${source} differs`, `${source} 中的副本不一致`)}
            </button>
            {copy.differences.map(({ field, label, here, there }) => (
              <div key={field} className="difference">
                <strong>{say(label)}</strong>
                <span className="muted">{t("here", "这里")}</span>
                {value(here)}
                <span className="muted">{t("there", "那里")}</span>
                {value(there)}
              </div>
            ))}
          </div>
        );
      })}
      {copies.some(({ writable }) => writable) && (
        <div className="row">
          <Button
            onClick={() => void propose({ kind: "replaceCopies", id, sources: [], name: null })}
          >
            {t("Make the others match", "让其他副本与它一致")}
          </Button>
        </div>
      )}
    </Note>
  );
}
