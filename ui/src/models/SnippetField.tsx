import { useState } from "react";
import type { PastedProfile } from "../api/bindings";
import { useAction } from "../api/client";
import { Button } from "../components/Button";
import { TextArea } from "../components/Form";
import { Note, ProblemNote } from "../components/Note";
import { say, t } from "../lib/i18n";

/** Fills in a profile's form from a tutorial's snippet. */
export function SnippetField({ onRead }: { onRead: (pasted: PastedProfile) => void }) {
  const [text, setText] = useState("");
  const read = useAction("profiles.read_pasted");
  const onSuccess = (pasted: PastedProfile) => {
    // It may hold a key, which the form hides.
    setText("");
    onRead(pasted);
  };
  return (
    <>
      <div className="row">
        <TextArea
          className="grow mono"
          rows={2}
          aria-label={t("Snippet", "片段")}
          placeholder={t(
            "Or paste export ANTHROPIC_BASE_URL=… lines, or a client's settings",
            "也可粘贴 export ANTHROPIC_BASE_URL=… 等命令，或客户端的设置",
          )}
          value={text}
          onChange={setText}
        />
        <Button disabled={!text.trim()} onClick={() => read.mutate({ text }, { onSuccess })}>
          {t("Fill in", "填入")}
        </Button>
      </div>
      <ProblemNote problem={read.error} />
      {read.data?.notes.map((note) => (
        <Note key={note.en}>{say(note)}</Note>
      ))}
    </>
  );
}
