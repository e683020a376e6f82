import { useState } from "react";
import { t } from "../lib/i18n";
import { isObject, type Json, writeJson } from "../lib/json";
import { Payload } from "./Payload";

const OPEN_DEPTH = 4;
const OPEN_MEMBERS = 20;
const PAGE = 100;
const LONG_STRING = 400;

export function JsonTree({ value }: { value: Json }) {
  return (
    <div className="tree mono">
      <Branch value={value} depth={0} />
    </div>
  );
}

/** Children are made only once their parent is open, so size and depth cost nothing until then. */
function Branch({ name, value, depth }: { name?: string; value: Json | undefined; depth: number }) {
  const members = Array.isArray(value) || isObject(value) ? Object.entries(value) : [];
  const isSmall = depth < OPEN_DEPTH && members.length <= OPEN_MEMBERS;
  const [open, setOpen] = useState(depth === 0 || isSmall);
  const [shown, setShown] = useState(PAGE);
  const label = name !== undefined && <span className="muted">{`${name}: `}</span>;
  if (members.length === 0) {
    return (
      <div>
        {label}
        {typeof value === "string" && value.length > LONG_STRING ? (
          <Payload text={value} />
        ) : (
          writeJson(value)
        )}
      </div>
    );
  }
  return (
    <details
      open={open}
      onToggle={(event) => {
        // React also hands a branch the toggles of those within it.
        if (event.target === event.currentTarget) setOpen(event.currentTarget.open);
      }}
    >
      <summary>
        {label}
        {Array.isArray(value) ? `[${members.length}]` : `{${members.length}}`}
      </summary>
      {open && (
        <div>
          {members.slice(0, shown).map(([key, member]) => (
            <Branch key={key} name={key} value={member} depth={depth + 1} />
          ))}
          {members.length > shown && (
            <button type="button" className="link" onClick={() => setShown(shown + PAGE)}>
              {t("Show more", "显示更多")}
            </button>
          )}
        </div>
      )}
    </details>
  );
}
