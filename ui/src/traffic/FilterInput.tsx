import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { useCommand } from "../api/client";
import { useCombobox } from "../components/combobox";
import { say, t } from "../lib/i18n";

interface Props {
  value: string;
  onChange: (filter: string) => void;
}

export function FilterInput({ value, onChange }: Props) {
  const [isOpen, setOpen] = useState(false);
  const { data } = useCommand(
    "traffic.suggest_filter",
    { filter: value },
    { enabled: isOpen, placeholderData: keepPreviousData },
  );
  const suggestions = isOpen && data ? data : [];
  const combobox = useCombobox({
    list: "popup",
    items: suggestions,
    text: value,
    onText: onChange,
    onPick: (suggestion) => onChange(suggestion.filter),
    onOpenChange: setOpen,
  });
  return (
    <div className="filter row grow">
      <input
        {...combobox.inputProps(t("Filter traffic", "筛选流量"))}
        data-search
        className="grow mono"
        placeholder={t(
          "Search, or filter: server:name  status:error  -method:ping",
          "搜索或筛选：server:名称  status:error  -method:ping",
        )}
      />
      <div {...combobox.listProps(t("Completions", "补全"))} className="popup">
        {suggestions.map((suggestion, index) => (
          <div
            key={suggestion.word}
            {...combobox.optionProps(suggestion, index)}
            className="item clip"
          >
            <code>{suggestion.word}</code>{" "}
            {suggestion.help && <span className="muted">{say(suggestion.help)}</span>}
          </div>
        ))}
      </div>
    </div>
  );
}
