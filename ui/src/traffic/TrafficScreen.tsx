import { Ellipsis, Pause, Play } from "lucide-react";
import { useEffect, useState } from "react";
import { useCommand } from "../api/client";
import { Button } from "../components/Button";
import { Toolbar } from "../components/Layout";
import { Menu, MenuItem } from "../components/Menu";
import { ProblemNote } from "../components/Note";
import { Split } from "../components/Split";
import { Tabs } from "../components/Tabs";
import { attempt } from "../components/Toasts";
import { useDebounced } from "../lib/hooks";
import { t } from "../lib/i18n";
import { traffic } from "../lib/navigation";
import { ClearLog, startAfresh } from "./ClearLog";

import { Connections } from "./Connections";
import { ExchangeDetail } from "./ExchangeDetail";
import { ExchangeList } from "./ExchangeList";
import { FilterInput } from "./FilterInput";
import { ProxyDialog } from "./ProxyDialog";
import { ToolStats } from "./ToolStats";
import { exportLog, importLog } from "./transfer";
import "./traffic.css";

const OWN_HIDDEN = "-via:probe,playground,*page";

const change = (changes: Partial<ReturnType<typeof traffic.get>>) =>
  traffic.set({ ...traffic.get(), ...changes });

/** Of the log that the selection was made in. Like the selection, it outlasts the screen. */
let shownGeneration: number | undefined;

export default function TrafficScreen() {
  const state = traffic.useValue();
  const filter = useDebounced(state.filter, 120);

  const [dialog, setDialog] = useState<"proxy" | "clear" | null>(null);
  const storage = useCommand("traffic.storage", {}, { topics: ["traffic"], refetchInterval: 5000 });
  const generation = storage.data?.generation;
  useEffect(() => {
    if (generation === undefined) return;
    // A new log uses the old one's ids again.
    if (shownGeneration !== undefined && shownGeneration !== generation) startAfresh();
    shownGeneration = generation;
  }, [generation]);
  const { view, paused } = state;
  const select = (selected: number | null) => change({ selected });
  const changeFilter = (typed: string) =>
    change({ filter: typed, paused: false, view: view === "tools" ? view : "exchanges" });
  const hidesOwn = state.filter.split(" ").includes(OWN_HIDDEN);
  const toggleOwn = () => {
    const others = state.filter.replace(OWN_HIDDEN, "").trim();
    change({ filter: hidesOwn ? others : `${OWN_HIDDEN} ${others}`, paused: false });
  };
  const exportLabel = (format: string) =>
    filter.trim() === ""
      ? t(`Export as ${format}…`, `导出为 ${format}…`)
      : t(`Export what the filter matches as ${format}…`, `将筛选结果导出为 ${format}…`);
  return (
    <>
      <Toolbar title={t("Traffic", "流量")}>
        <FilterInput value={state.filter} onChange={changeFilter} />
        <Button
          aria-pressed={hidesOwn}
          title={t(
            "Hide mcplumb's own checks and playground calls",
            "隐藏 mcplumb 自己的检查和调试台调用",
          )}
          onClick={toggleOwn}
        >
          {t("Clients only", "仅客户端")}
        </Button>
        <Button icon={paused ? Play : Pause} onClick={() => change({ paused: !paused })}>
          {paused ? t("Follow", "跟随") : t("Pause", "暂停")}
        </Button>
        <Menu icon={Ellipsis} label={t("More", "更多")}>
          <MenuItem onSelect={() => attempt(exportLog(filter, "jsonl"))}>
            {exportLabel("JSON Lines")}
          </MenuItem>
          <MenuItem onSelect={() => attempt(exportLog(filter, "har"))}>
            {exportLabel("HAR")}
          </MenuItem>
          <MenuItem onSelect={() => attempt(importLog())}>
            {t("Import an export…", "导入已导出的文件…")}
          </MenuItem>
          <MenuItem onSelect={() => setDialog("proxy")}>
            {t("Reverse proxy…", "反向代理…")}
          </MenuItem>
          <MenuItem onSelect={() => setDialog("clear")}>
            {t("Clear the log…", "清空日志…")}
          </MenuItem>
        </Menu>
      </Toolbar>
      {storage.data?.trouble && (
        <div className="padded">
          <ProblemNote
            problem={storage.data.trouble}
            heading={
              <strong>
                {t("Traffic flows, but is not being stored.", "流量正常转发，但没有被保存。")}
              </strong>
            }
          />
        </div>
      )}
      <Split name="traffic" percent={56}>
        <div className="pane">
          <Tabs
            value={view}
            onChange={(chosen) => change({ view: chosen })}
            options={[
              ["exchanges", t("Exchanges", "交互")],
              ["connections", t("Connections", "连接")],
              ["tools", t("Tool statistics", "工具统计")],
            ]}
          />
          {view === "exchanges" && (
            <ExchangeList
              key={filter}
              filter={filter}
              paused={paused}
              onPause={() => change({ paused: true })}
              selected={state.selected}
              onSelect={select}
            />
          )}
          {view === "connections" && <Connections hidesOwn={hidesOwn} />}
          {view === "tools" && <ToolStats filter={filter} />}
        </div>
        {state.selected !== null && view === "exchanges" && (
          <ExchangeDetail id={state.selected} onClose={() => select(null)} />
        )}
      </Split>
      {dialog === "proxy" && <ProxyDialog onClose={() => setDialog(null)} />}
      {dialog === "clear" && <ClearLog onClose={() => setDialog(null)} />}
    </>
  );
}
