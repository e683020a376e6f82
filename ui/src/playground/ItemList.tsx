import { useState } from "react";
import type { Problem } from "../api/bindings";
import { Input } from "../components/Form";
import { Mark } from "../components/Mark";
import { Findings } from "../components/Note";
import { t } from "../lib/i18n";
import { groupBy } from "../lib/lists";
import { type Item, keyOf, labelOf, RAW } from "./items";

const SHOWN = 500;

interface Props {
  items: Item[];
  loading: boolean;
  problems: Problem[];
  current: Item | undefined;
  onChoose: (item: Item) => void;
}

export function ItemList({ items, loading, problems, current, onChoose }: Props) {
  const [query, setQuery] = useState("");
  const matching = items.filter((item) =>
    `${labelOf(item)} ${item.name} ${item.description}`.toLowerCase().includes(query.toLowerCase()),
  );
  const headings = {
    tool: t("Tools", "工具"),
    resource: t("Resources", "资源"),
    template: t("Templates", "资源模板"),
    prompt: t("Prompts", "提示词"),
    raw: t("Anything else", "其他"),
  };
  return (
    <>
      <div className="item-filter stack">
        <Input
          data-search
          aria-label={t("Filter the list", "筛选列表")}
          placeholder={t("Filter", "筛选")}
          value={query}
          onChange={setQuery}
        />
        {loading && <Mark tone="busy">{t("Listing…", "正在列出…")}</Mark>}
        <Findings findings={problems} />
        {matching.length > SHOWN && (
          <p className="muted">
            {t(
              `The first ${SHOWN} of ${matching.length}. Filter to find others.`,
              `共 ${matching.length} 项，只显示前 ${SHOWN} 项。请筛选以查找其他项。`,
            )}
          </p>
        )}
      </div>
      <div className="scroll items">
        {groupBy([...matching.slice(0, SHOWN), RAW], (item) => headings[item.kind]).map(
          ([heading, group]) => (
            <div key={heading}>
              <h2 className="item muted">{heading}</h2>
              {group.map((item, index) => (
                <button
                  key={index}
                  type="button"
                  className="item mono clip"
                  data-kind={item.kind}
                  title={item.name}
                  aria-current={current && keyOf(item) === keyOf(current)}
                  onClick={() => onChoose(item)}
                >
                  {item.kind === "raw" ? t("Raw message", "原始消息") : labelOf(item)}
                </button>
              ))}
            </div>
          ),
        )}
      </div>
    </>
  );
}
