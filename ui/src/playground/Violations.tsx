import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { useCommand } from "../api/client";
import { Note } from "../components/Note";
import { useDebounced } from "../lib/hooks";
import { t } from "../lib/i18n";
import { type JsonObject, writeJson } from "../lib/json";

export function Violations({ schema, text }: { schema: JsonObject; text: string }) {
  const [untouched] = useState(text);
  const settled = useDebounced(text, 250);
  const { data: violations = [] } = useCommand(
    "playground.validate",
    { schema: writeJson(schema, 0), value: settled },
    { placeholderData: keepPreviousData },
  );
  // A form is not told off before anything has been entered.
  if (settled === untouched || violations.length === 0) return null;
  return (
    <div className="violations">
      <Note severity="warning">
        {violations.map(({ path, message }, index) => (
          <code key={index}>{path ? `${path}: ${message}` : message}</code>
        ))}
        <p>
          {t(
            "This does not fit the schema. You can send it all the same.",
            "这不符合 schema，但你仍然可以发送。",
          )}
        </p>
      </Note>
    </div>
  );
}
