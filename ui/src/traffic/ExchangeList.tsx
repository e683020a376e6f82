import { useVirtualizer } from "@tanstack/react-virtual";
import { Activity, SearchX } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, type UIEvent, useEffect, useRef } from "react";
import { Button } from "../components/Button";
import { Empty } from "../components/Layout";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { screen } from "../lib/navigation";
import { ExchangeCells, ExchangeHeading } from "./ExchangeRow";
import { setPinned, useExchanges, useFlagged } from "./exchanges";

const ROW_HEIGHT = 24;

interface Props {
  filter: string;
  paused: boolean;
  onPause: () => void;
  selected: number | null;
  onSelect: (id: number | null) => void;
}

/** Only the rows in view are in the page. Scrolling pauses it. */
export function ExchangeList({ filter, paused, onPause, selected, onSelect }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { rows, error, isPending, canFetchOlder, fetchOlder } = useExchanges(filter, paused);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const visible = list.getVirtualItems();
  const visibleRows = visible.flatMap(({ index }) => rows[index] ?? []);
  const flagged = useFlagged(visibleRows);
  const nearEnd = (visible.at(-1)?.index ?? 0) > rows.length - 50;
  useEffect(() => {
    if (nearEnd && canFetchOlder) void fetchOlder();
  }, [nearEnd, canFetchOlder, fetchOlder]);
  useEffect(() => {
    if (!paused) scroller.current?.scrollTo(0, 0);
  }, [paused]);

  const onKeyDown = (event: KeyboardEvent) => {
    const at = rows.findIndex((row) => row.id === selected);
    const current = rows[at];
    const page = visible.length - 10;
    const moveTo = (wanted: number) => {
      event.preventDefault();
      const index = Math.min(Math.max(wanted, 0), rows.length - 1);
      onSelect(rows[index]?.id ?? null);
      list.scrollToIndex(index);
    };
    switch (event.key) {
      case "ArrowDown":
        return moveTo(at + 1);
      case "ArrowUp":
        return moveTo(at - 1);
      case "PageDown":
        return moveTo(at + page);
      case "PageUp":
        return moveTo(at - page);
      case "Home":
        return moveTo(0);
      case "End":
        return moveTo(rows.length - 1);
      case "Escape":
        return onSelect(null);
      case "p":
        if (current) attempt(setPinned(current.id, !current.pinned));
    }
  };
  // The focus stays on the list, since a row leaves the page when it scrolls out of view.
  const pick = (event: MouseEvent, id: number) => {
    event.preventDefault();
    scroller.current?.focus({ preventScroll: true });
    onSelect(id);
  };
  const onScroll = (event: UIEvent) => {
    if (!paused && event.currentTarget.scrollTop > 0) onPause();
  };

  if (error || rows.length === 0) {
    return (
      <div className="scroll padded">
        <ProblemNote problem={error} />
        {isPending && <Mark tone="busy">{t("Searching…", "正在搜索…")}</Mark>}
        {!isPending && !error && <NoExchanges filter={filter} />}
      </div>
    );
  }
  const isSelectionShown = visibleRows.some((row) => row.id === selected);
  return (
    <div
      className={rows.some((row) => row.place) ? "pane exchanges with-places" : "pane exchanges"}
    >
      <ExchangeHeading />
      <div
        ref={scroller}
        className="scroll"
        role="listbox"
        tabIndex={0}
        aria-label={t("Exchanges, newest first", "交互，最新的在前")}
        aria-activedescendant={isSelectionShown ? `exchange-${selected}` : undefined}
        onKeyDown={onKeyDown}
        onScroll={onScroll}
      >
        <div style={{ height: list.getTotalSize(), paddingTop: visible[0]?.start }}>
          {visibleRows.map((row) => (
            <div
              key={row.id}
              id={`exchange-${row.id}`}
              className="exchange"
              role="option"
              tabIndex={-1}
              aria-selected={row.id === selected}
              onMouseDown={(event) => pick(event, row.id)}
            >
              <ExchangeCells row={row} flagged={flagged.includes(row.id)} />
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

function NoExchanges({ filter }: { filter: string }) {
  if (filter.trim())
    return (
      <Empty icon={SearchX} title={t("Nothing matches the filter", "没有符合筛选条件的内容")} />
    );
  return (
    <Empty icon={Activity} title={t("No traffic yet", "还没有流量")}>
      <p className="muted">
        {t(
          "Checks and playground calls appear here. To see what a real client says, switch on Record for its server.",
          "检查和调试台的调用会显示在这里。要查看真实客户端的通信，请为它的服务器开启记录。",
        )}
      </p>
      <Button onClick={() => screen.set("servers")}>{t("Go to Servers", "前往服务器")}</Button>
    </Empty>
  );
}
