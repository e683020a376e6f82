import { useState } from "react";
import type { Server } from "../api/bindings";
import { useAction } from "../api/client";
import { Button } from "../components/Button";
import { Input } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { t } from "../lib/i18n";

export function TryServer({ onServer }: { onServer: (server: Server) => void }) {
  const [text, setText] = useState("");
  const parse = useAction("servers.parse");
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        parse.mutate({ text }, { onSuccess: onServer });
      }}
    >
      <div className="row">
        <Input
          className="grow mono"
          aria-label={t("Command or URL", "命令或 URL")}
          placeholder={t("A command, or a URL", "命令或 URL")}
          value={text}
          onChange={setText}
        />
        <Button type="submit" disabled={!text.trim()}>
          {t("Try it", "试连")}
        </Button>
      </div>
      <ProblemNote problem={parse.error} />
    </form>
  );
}
