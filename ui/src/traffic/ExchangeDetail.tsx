import { keepPreviousData } from "@tanstack/react-query";
import { Pin, X } from "lucide-react";
import { Fragment, useState } from "react";
import type { Exchange, FrameView } from "../api/bindings";
import { useCommand } from "../api/client";
import { Button } from "../components/Button";
import { Findings, Note, ProblemNote } from "../components/Note";
import { StatusMark } from "../components/StatusMark";
import { Tabs } from "../components/Tabs";
import { attempt } from "../components/Toasts";
import { dateTime, dotted, duration, size } from "../lib/format";
import { t } from "../lib/i18n";
import { isOfPage, originName } from "../lib/labels";
import { sum } from "../lib/lists";
import { baseline, Comparison } from "./Comparison";
import { ExchangeMenu } from "./ExchangeMenu";
import { setPinned } from "./exchanges";
import { Frame, type FrameLook } from "./Frame";
import { ModelRequest } from "./ModelRequest";
import { Replay } from "./Replay";

export function ExchangeDetail({ id, onClose }: { id: number; onClose: () => void }) {
  const { data, error } = useCommand(
    "traffic.exchange",
    { id },
    {
      placeholderData: keepPreviousData,
      gcTime: 0,
      refetchInterval: ({ state }) => (state.data?.exchange.status === "pending" ? 300 : false),
    },
  );
  const [chosenLook, setLook] = useState<FrameLook>("rendered");
  const first = baseline.useValue();
  const [comparing, setComparing] = useState(false);
  if (error || !data) {
    return (
      <div className="padded">
        <ProblemNote problem={error}>
          <Button onClick={onClose}>{t("Close", "关闭")}</Button>
        </ProblemNote>
      </div>
    );
  }
  const { exchange, frames, omitted, findings, model } = data;
  const isHttp = frames.some((frame) => frame.head);
  const isForHost = isOfPage(exchange.origin) && exchange.method?.startsWith("ui/");
  const isRequest = frames[0]?.kind === "request" && !exchange.fromServer && !isForHost;
  const look = chosenLook === "headers" && !isHttp ? "rendered" : chosenLook;
  const summary = look === "rendered" ? model : null;
  const shownFrames = joinedLines(frames, omitted?.after);
  const looks: [FrameLook, string][] = [
    ["rendered", t("Result", "结果")],
    ["tree", "JSON"],
    ["bytes", t("Bytes", "原始字节")],
    ["headers", t("Headers", "HTTP 头")],
  ];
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
        <ExchangeMenu
          id={id}
          exchange={exchange}
          isHttp={isHttp}
          baseline={first}
          onBaseline={baseline.set}
          onCompare={() => setComparing(true)}
        />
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
            {dotted(
              `#${exchange.id}`,
              originName(exchange.origin),
              dateTime(exchange.time),
              duration(exchange.duration),
              size(exchange.size),
            )}
          </span>
        </div>
        <p className="muted wrap">{model ? frames[0]?.head?.url : serverInFull(exchange)}</p>
        <Findings findings={findings} />
        {exchange.status === "negotiation" && (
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
        {summary && <ModelRequest traced={summary} />}
        {!summary &&
          shownFrames.map((frame) => (
            <Fragment key={frame.id}>
              {frames[omitted?.after ?? -1]?.id === frame.id && omitted && (
                <Note>
                  {t(
                    `Frames not shown here: ${omitted.frames}. “mcplumb log id:${id}” prints them.`,
                    `此处未显示的帧：${omitted.frames}。“mcplumb log id:${id}”会打印它们。`,
                  )}
                </Note>
              )}
              <Frame frame={frame} origin={exchange.origin} look={look} />
            </Fragment>
          ))}
      </div>
      {comparing && first !== undefined && (
        <Comparison first={first} second={id} onClose={() => setComparing(false)} />
      )}
    </section>
  );
}

function serverInFull({ client, server, identity, place }: Exchange) {
  const name = client ? `${client}/${server}` : server;
  const where = identity?.kind === "entry" ? (identity.project ?? identity.file) : place;
  const full = dotted(name, where);
  return t(`Server: ${full}`, `服务器：${full}`);
}

/** The lines of one burst of stderr read best as one text, or two where some are left out before `gap`. */
function joinedLines(frames: FrameView[], gap = frames.length): FrameView[] {
  if (!frames.every(({ kind, text }) => kind === "stderr" && text !== null)) return frames;
  return [frames.slice(0, gap), frames.slice(gap)].flatMap((lines) => {
    const [first] = lines;
    const text = lines.map(({ text }) => text).join("\n");
    return first ? [{ ...first, size: sum(lines.map(({ size }) => size)), text }] : [];
  });
}
