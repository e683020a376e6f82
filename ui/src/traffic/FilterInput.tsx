import { keepPreviousData } from "@tanstack/react-query";
import { type KeyboardEvent, useId, useState } from "react";
import { useCommand } from "../api/client";
import { Input } from "../components/Form";
import { say, t } from "../lib/i18n";

export function FilterInput({
  value,
  onChange,
}: {
  value: string;
  onChange: (filter: string) => void;
}) {
  const id = useId();
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const { data } = useCommand(
    "suggest_filter",
    { filter: value },
    { enabled: open, placeholderData: keepPreviousData },
  );
  const suggestions = open ? (data ?? []) : [];
  const change = (filter: string) => {
    setOpen(true);
    setActive(-1);
    onChange(filter);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = suggestions[active];
    if (step) {
      event.preventDefault();
      setOpen(true);
      setActive(Math.min(Math.max(active + step, -1), suggestions.length - 1));
    } else if (event.key === "Enter" && chosen) change(chosen.filter);
    else if (event.key === "Enter" || event.key === "Escape") setOpen(false);
  };
  return (
    <div className="anchor row grow">
      <Input
        data-search
        className="grow mono"
        role="combobox"
        aria-label={t("Filter traffic", "筛选流量")}
        aria-expanded={suggestions.length > 0}
        aria-controls={id}
        aria-activedescendant={active >= 0 ? `${id}-${active}` : undefined}
        placeholder={t(
          "Search, or filter: server:name  status:error  -method:ping",
          "搜索或筛选：server:名称  status:error  -method:ping",
        )}
        value={value}
        onChange={change}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {suggestions.length > 0 && (
        <div id={id} className="popup" role="listbox" aria-label={t("Completions", "补全")}>
          {suggestions.map(({ filter, word, help }, index) => (
            <div
              key={word}
              id={`${id}-${index}`}
              role="option"
              tabIndex={-1}
              className="item"
              aria-selected={index === active}
              onMouseDown={(event) => {
                event.preventDefault();
                change(filter);
              }}
            >
              <code>{word}</code> <span className="muted">{help && say(help)}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
