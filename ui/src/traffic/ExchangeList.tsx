import { type InfiniteData, keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { Activity, ArrowLeft, ArrowRight, Flag, Pin, SearchX } from "lucide-react";
import { type KeyboardEvent, memo, useEffect, useMemo, useRef } from "react";
import type { Exchange } from "../api/bindings";
import { queries, run, useCommand } from "../api/client";
import { Button } from "../components/Button";
import { Empty } from "../components/Layout";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { StatusMark } from "../components/StatusMark";
import { attempt } from "../components/Toasts";
import { clock, dateTime, duration, size } from "../lib/format";
import { useDebounced } from "../lib/hooks";
import { t } from "../lib/i18n";
import { originName } from "../lib/labels";
import { screen } from "../lib/navigation";
import { ServerName } from "./ServerName";

const ROW_HEIGHT = 24;
const PAGE_ROWS = 200;

interface Props {
  filter: string;
  paused: boolean;
  onPause: () => void;
  selected: number | null;
  onSelect: (id: number | null) => void;
}

export async function setPinned(id: number, pinned: boolean) {
  await run("pin", { id, pinned });
  const mark = (page: Exchange[]) => page.map((row) => (row.id === id ? { ...row, pinned } : row));
  queries.setQueriesData<InfiniteData<Exchange[]>>(
    { queryKey: ["exchanges"] },
    (data) => data && { ...data, pages: data.pages.map(mark) },
  );
  await queries.invalidateQueries({ queryKey: ["exchange"] });
}

/** Newest first. While it follows, only the newest page is held, so memory stays flat. Scrolling pauses it. */
export function ExchangeList({ filter, paused, onPause, selected, onSelect }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { data, error, isPending, hasNextPage, isFetching, fetchNextPage, refetch } =
    useInfiniteQuery({
      queryKey: ["exchanges", filter],
      queryFn: ({ pageParam, signal }) =>
        run("traffic_page", { filter, before: pageParam }, signal),
      initialPageParam: null as number | null,
      getNextPageParam: (page) => page[PAGE_ROWS - 1]?.id,
      meta: { topic: paused ? undefined : "traffic" },
      refetchOnMount: false,
      gcTime: 0,
    });
  const rows = useMemo(() => data?.pages.flat() ?? [], [data]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const visible = list.getVirtualItems();
  const nearEnd = (visible.at(-1)?.index ?? 0) > rows.length - 50;
  useEffect(() => {
    if (paused && nearEnd && hasNextPage && !isFetching) void fetchNextPage();
  }, [paused, nearEnd, hasNextPage, isFetching, fetchNextPage]);
  useEffect(() => {
    if (paused) return;
    scroller.current?.scrollTo(0, 0);
    queries.setQueryData<InfiniteData<Exchange[]>>(
      ["exchanges", filter],
      (old) => old && { pages: old.pages.slice(0, 1), pageParams: [null] },
    );
    void refetch({ cancelRefetch: false });
  }, [paused, filter, refetch]);

  const answered = visible
    .flatMap(({ index }) => rows[index] ?? [])
    .filter((row) => row.status !== "pending");
  const ids = useDebounced(JSON.stringify(answered.map((row) => row.id)), 250);
  const flagged = useCommand(
    "flagged",
    { ids: JSON.parse(ids) as number[] },
    { placeholderData: keepPreviousData, gcTime: 0 },
  ).data;

  const onKeyDown = (event: KeyboardEvent) => {
    const at = rows.findIndex((row) => row.id === selected);
    const page = visible.length - 10;
    const wanted = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + page,
      PageUp: at - page,
      Home: 0,
      End: rows.length,
    }[event.key];
    const current = rows[at];
    if (event.key === "Escape") onSelect(null);
    if (event.key === "p" && current) attempt(setPinned(current.id, !current.pinned));
    if (wanted === undefined) return;
    event.preventDefault();
    const index = Math.min(Math.max(wanted, 0), rows.length - 1);
    onSelect(rows[index]?.id ?? null);
    list.scrollToIndex(index);
  };

  if (error || rows.length === 0) {
    return (
      <div className="scroll padded">
        <ProblemNote problem={error} />
        {isPending && <Mark tone="busy">{t("Searching…", "正在搜索…")}</Mark>}
        {data &&
          !error &&
          (filter.trim() ? (
            <Empty
              icon={SearchX}
              title={t("Nothing matches the filter", "没有符合筛选条件的内容")}
            />
          ) : (
            <NoTraffic />
          ))}
      </div>
    );
  }
  const isSelectionShown = visible.some(({ index }) => rows[index]?.id === selected);
  return (
    <div
      className={rows.some((row) => row.place) ? "pane exchanges with-places" : "pane exchanges"}
    >
      <div className="exchange heading" aria-hidden>
        <span>{t("Time", "时间")}</span>
        <span className="roomy">{t("Client", "客户端")}</span>
        <span>{t("Server", "服务器")}</span>
        <span>{t("Method", "方法")}</span>
        <span>{t("Status", "状态")}</span>
        <span className="number spare">{t("Duration", "耗时")}</span>
        <span className="number roomy">{t("Size", "大小")}</span>
      </div>
      <div
        ref={scroller}
        className="scroll"
        role="listbox"
        tabIndex={0}
        aria-label={t("Exchanges, newest first", "交互，最新的在前")}
        aria-activedescendant={isSelectionShown ? `exchange-${selected}` : undefined}
        onKeyDown={onKeyDown}
        onScroll={(event) => event.currentTarget.scrollTop > 0 && !paused && onPause()}
      >
        <div style={{ height: list.getTotalSize(), paddingTop: visible[0]?.start }}>
          {visible
            .flatMap(({ index }) => rows[index] ?? [])
            .map((row) => (
              <div
                key={row.id}
                id={`exchange-${row.id}`}
                className="exchange"
                role="option"
                tabIndex={-1}
                aria-selected={row.id === selected}
                onMouseDown={() => onSelect(row.id)}
              >
                <Cells row={row} flagged={flagged?.includes(row.id) ?? false} />
              </div>
            ))}
        </div>
      </div>
    </div>
  );
}

const Cells = memo(function Cells({ row, flagged }: { row: Exchange; flagged: boolean }) {
  const Arrow = row.fromServer ? ArrowLeft : ArrowRight;
  // Logarithmic, from a tenth of a millisecond to ten seconds.
  const bar = row.duration ? Math.min(100, Math.max(2, (Math.log10(row.duration) - 2) * 20)) : 0;
  return (
    <>
      <span className="mono muted" title={dateTime(row.time)}>
        {clock(row.time)}
      </span>
      <span className="roomy" title={originName(row.origin)}>
        {row.client}
        {row.origin !== "tap" && (
          <span className="muted">{`${row.client ? " · " : ""}${originName(row.origin)}`}</span>
        )}
      </span>
      <span title={[row.server, row.place].filter(Boolean).join(" · ")}>
        <ServerName server={row.server} place={row.place} />
      </span>
      <span className="row method">
        <Arrow className="muted" />
        <span className={row.method ? "mono clip" : "mono clip muted"}>
          {[row.method, row.subject].filter(Boolean).join(" ")}
        </span>
        {row.pinned && <Pin role="img" aria-hidden={false} aria-label={t("Pinned", "已固定")} />}
        {flagged && (
          <Flag
            className="warn"
            role="img"
            aria-hidden={false}
            aria-label={t("The doctor has a finding", "诊断有发现")}
          />
        )}
      </span>
      <StatusMark status={row.status} />
      <span className="number bar spare" style={{ backgroundSize: `${bar}% 3px` }}>
        {duration(row.duration)}
      </span>
      <span className="number muted roomy">{size(row.size)}</span>
    </>
  );
});

function NoTraffic() {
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
