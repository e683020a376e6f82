import { keepPreviousData } from "@tanstack/react-query";
import { Ellipsis, Pin, X } from "lucide-react";
import { Fragment, useState } from "react";
import type { CopyAs, ExchangeDetail as Detail, Exchange, FrameView } from "../api/bindings";
import { run, useCommand } from "../api/client";
import { Button } from "../components/Button";
import { copy } from "../components/clipboard";
import { Dialog } from "../components/Dialog";
import { Mark } from "../components/Mark";
import { Menu, MenuItem } from "../components/Menu";
import { Findings, Note, ProblemNote } from "../components/Note";
import { Diff } from "../components/Payload";
import { StatusMark } from "../components/StatusMark";
import { Tabs } from "../components/Tabs";
import { attempt, toast } from "../components/Toasts";
import { loggedServerFilter } from "../lib/filters";
import { dateTime, duration, size } from "../lib/format";
import { say, t } from "../lib/i18n";
import { originName } from "../lib/labels";
import { sum } from "../lib/lists";
import { openTraffic } from "../lib/navigation";
import { setPinned } from "./ExchangeList";
import { Frame, type FrameLook } from "./Frame";
import { Replay } from "./Replay";

export function ExchangeDetail({ id, onClose }: { id: number; onClose: () => void }) {
  const isOpen = (detail: Detail | undefined) => detail?.exchange.status === "pending";
  const { data, error } = useCommand(
    "exchange",
    { id },
    {
      placeholderData: keepPreviousData,
      gcTime: 0,
      refetchInterval: ({ state }) => isOpen(state.data) && 300,
    },
  );
  const [chosenLook, setLook] = useState<FrameLook>("rendered");
  const [baseline, setBaseline] = useState<number>();
  const [comparing, setComparing] = useState(false);
  if (error || !data) {
    return (
      <div className="padded">
        <ProblemNote problem={error} />
      </div>
    );
  }
  const { exchange, frames, omitted, findings } = data;
  const isHttp = frames.some((frame) => frame.head);
  const isRequest = frames[0]?.kind === "request" && !exchange.fromServer;
  const isCall = ["tools/call", "prompts/get", "resources/read"].includes(exchange.method ?? "");
  const look = chosenLook === "headers" && !isHttp ? "rendered" : chosenLook;
  const looks: [FrameLook, string][] = [
    ["rendered", t("Result", "结果")],
    ["tree", "JSON"],
    ["bytes", t("Bytes", "原始字节")],
    ["headers", t("Headers", "HTTP 头")],
  ];
  const copyAs = (format: CopyAs) => () => copy(run("copy_exchange", { id, format }));
  const chooseBaseline = () => {
    setBaseline(id);
    toast({
      lines: [
        t(
          "Now select another exchange, and compare it from this menu.",
          "现在请选择另一次交互，再从此菜单进行比较。",
        ),
      ],
    });
  };
  return (
    <section className="pane" aria-label={t("Exchange", "交互")}>
      <div className="toolbar detail-bar">
        <h2 className="grow clip mono">
          {[exchange.method, exchange.subject].filter(Boolean).join(" ")}
        </h2>
        {isRequest && <Replay exchange={id} />}
        <Button
          icon={Pin}
          label={t("Pin", "固定")}
          aria-pressed={exchange.pinned}
          onClick={() => attempt(setPinned(id, !exchange.pinned))}
        />
        <Menu icon={Ellipsis} label={t("More for this exchange", "此交互的更多操作")}>
          <MenuItem onSelect={copyAs("json")}>{t("Copy as JSON", "复制为 JSON")}</MenuItem>
          {isHttp && (
            <MenuItem onSelect={copyAs("curl")}>{t("Copy as curl", "复制为 curl")}</MenuItem>
          )}
          {isCall && (
            <MenuItem onSelect={copyAs("call")}>
              {t("Copy as a mcplumb command", "复制为 mcplumb 命令")}
            </MenuItem>
          )}
          <MenuItem onSelect={chooseBaseline}>{t("Choose for comparing", "选作比较对象")}</MenuItem>
          {baseline !== undefined && baseline !== id && (
            <MenuItem onSelect={() => setComparing(true)}>
              {t(`Compare with #${baseline}`, `与 #${baseline} 比较`)}
            </MenuItem>
          )}
          <MenuItem onSelect={() => openTraffic(`connection:${exchange.connectionId} `, id)}>
            {t("Show its connection", "查看它所在的连接")}
          </MenuItem>
          <MenuItem
            onSelect={() =>
              openTraffic(
                loggedServerFilter(exchange.client, exchange.server, exchange.serverId),
                id,
              )
            }
          >
            {t("Show this server's traffic", "查看该服务器的流量")}
          </MenuItem>
        </Menu>
        <Button icon={X} label={t("Close", "关闭")} onClick={onClose} />
      </div>
      <Tabs
        value={look}
        onChange={setLook}
        options={looks.filter(([name]) => isHttp || name !== "headers")}
      />
      <div className="scroll padded stack" tabIndex={0}>
        <div className="row wraps">
          <StatusMark status={exchange.status} />
          <span className="muted">
            {[
              `#${exchange.id}`,
              originName(exchange.origin),
              dateTime(exchange.time),
              duration(exchange.duration),
              size(exchange.size),
            ]
              .filter(Boolean)
              .join(" · ")}
          </span>
        </div>
        <p className="muted wrap">{serverInFull(exchange)}</p>
        <Findings findings={findings} />
        {exchange.method === "server/discover" &&
          exchange.status !== "ok" &&
          exchange.status !== "pending" && (
            <Note>
              {t(
                "A server older than 2026-07-28 refuses this, and the client goes on with initialize. That is no fault.",
                "早于 2026-07-28 的服务器会拒绝此请求，客户端随后改用 initialize。这不是故障。",
              )}
            </Note>
          )}
        {omitted && (
          <Note>
            {t(
              `The first and the last frames are shown, and ${omitted.frames} between them are not. Copy, compare and export take them all.`,
              `只显示开头和结尾的帧，中间的 ${omitted.frames} 帧未显示。复制、比较和导出会包含全部帧。`,
            )}
          </Note>
        )}
        {(omitted ? frames : joinedLines(frames)).map((frame, index) => (
          <Fragment key={frame.id}>
            {index === omitted?.after && (
              <Note>
                {t(
                  `Frames not shown here: ${omitted.frames}. “mcplumb log id:${id}” prints them.`,
                  `此处未显示的帧：${omitted.frames}。“mcplumb log id:${id}”会打印它们。`,
                )}
              </Note>
            )}
            <Frame frame={frame} look={look} />
          </Fragment>
        ))}
      </div>
      {comparing && baseline !== undefined && (
        <Comparison first={baseline} second={id} onClose={() => setComparing(false)} />
      )}
    </section>
  );
}

function serverInFull({ client, server, identity, place }: Exchange) {
  const name = client ? `${client}/${server}` : server;
  const where = identity?.kind === "entry" ? (identity.project ?? identity.file) : place;
  const full = where ? `${name} · ${where}` : name;
  return t(`Server: ${full}`, `服务器：${full}`);
}

/** The lines of one burst of stderr read best as one text. */
function joinedLines(frames: FrameView[]): FrameView[] {
  const [first] = frames;
  if (!first || !frames.every(({ kind, text }) => kind === "stderr" && text !== null))
    return frames;
  return [
    {
      ...first,
      size: sum(frames.map((frame) => frame.size)),
      text: frames.map(({ text }) => text).join("\n"),
    },
  ];
}

function Comparison({
  first,
  second,
  onClose,
}: {
  first: number;
  second: number;
  onClose: () => void;
}) {
  const { data, error, isPending } = useCommand("compare", { first, second });
  return (
    <Dialog wide title={`#${first} → #${second}`} onClose={onClose}>
      <ProblemNote problem={error} />
      {isPending && <Mark tone="busy">{t("Comparing…", "正在比较…")}</Mark>}
      {data?.notes.map((note) => (
        <Note key={note.en}>{say(note)}</Note>
      ))}
      {data?.diff === "" && <p>{t("Their messages are the same.", "它们的消息完全相同。")}</p>}
      {data?.diff && <Diff diff={data.diff} />}
    </Dialog>
  );
}
