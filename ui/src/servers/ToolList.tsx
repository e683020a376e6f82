import { useState } from "react";
import type { ServerRow, ToolSummary } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Input } from "../components/Form";
import { checkServer } from "../health/checks";
import { say, t } from "../lib/i18n";
import { toggled } from "../lib/lists";
import { openPlayground } from "../lib/navigation";

interface Props {
  server: ServerRow;
  tools: ToolSummary[];
  canSwitch: boolean;
}

export function ToolList({ server: { id }, tools, canSwitch }: Props) {
  const [ticked, setTicked] = useState<string[]>([]);
  const [patterns, setPatterns] = useState("");
  const wanted = [...ticked, ...patterns.split(/[\s,，]+/).filter(Boolean)];
  const switchTo = async (enabled: boolean) => {
    if (!(await propose({ kind: "setToolsEnabled", ids: [id], tools: wanted, enabled }))) return;
    setTicked([]);
    setPatterns("");
    void checkServer(id);
  };
  return (
    <div className="stack tight">
      <div className="row">
        <h3 className="grow">{t("Tools", "工具")}</h3>
        <span className="muted">{t("tokens in every request", "每次请求的 token 数")}</span>
      </div>
      <div className="row tool-switches" hidden={!canSwitch}>
        <Input
          className="grow"
          aria-label={t("Tools by pattern", "按模式选择工具")}
          placeholder={t("Tick, or type delete_*", "勾选，或输入 delete_*")}
          value={patterns}
          onChange={setPatterns}
        />
        <Button
          aria-label={t("Switch these tools on", "开启这些工具")}
          disabled={wanted.length === 0}
          onClick={() => void switchTo(true)}
        >
          {t("On", "开启")}
        </Button>
        <Button
          aria-label={t("Switch these tools off", "关闭这些工具")}
          disabled={wanted.length === 0}
          onClick={() => void switchTo(false)}
        >
          {t("Off", "关闭")}
        </Button>
      </div>
      {tools.map(({ name, description, tokens, left_out: leftOut }, index) => (
        <div key={index} className="row" title={description}>
          <input
            type="checkbox"
            hidden={!canSwitch}
            aria-label={t(`Select the tool ${name}`, `选择工具 ${name}`)}
            checked={ticked.includes(name)}
            onChange={() => setTicked(toggled(ticked, name))}
          />
          <button
            type="button"
            className="link mono clip"
            onClick={() =>
              openPlayground({ kind: "entry", id }, { kind: "tool", name, arguments: "" })
            }
          >
            {name}
          </button>
          {leftOut && (
            <span className="tag" title={say(leftOut)}>
              {t("off", "已关闭")}
            </span>
          )}
          <span className="grow muted number">{tokens}</span>
        </div>
      ))}
    </div>
  );
}
