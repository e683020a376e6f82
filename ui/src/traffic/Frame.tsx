import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import type { FrameKind, FrameView, Origin } from "../api/bindings";
import { useCommand } from "../api/client";
import { Button } from "../components/Button";
import { JsonTree } from "../components/JsonTree";
import { Facts } from "../components/Layout";
import { Payload } from "../components/Payload";
import { clock, dotted, size } from "../lib/format";
import { useJson } from "../lib/hooks";
import { t } from "../lib/i18n";
import { asObject } from "../lib/json";
import { isOfPage } from "../lib/labels";
import { ResultView } from "../results/ResultView";

export type FrameLook = "rendered" | "tree" | "bytes" | "headers";

function kindName(kind: FrameKind) {
  return {
    request: t("Request", "请求"),
    notification: t("Notification", "通知"),
    response: t("Response", "响应"),
    error: t("Error", "错误"),
    batch: t("Batch", "批量消息"),
    junk: t("Not JSON-RPC", "非 JSON-RPC"),
    fragment: t("Unfinished output", "未完成的输出"),
    stderr: "stderr",
    http: "HTTP",
    start: t("Start", "启动"),
    exit: t("Exit", "退出"),
    failure: t("Failure", "失败"),
    note: t("Note from mcplumb", "mcplumb 的说明"),
    gap: t("Gap", "缺口"),
    "model-request": t("Request", "请求"),
    "first-token": t("First token", "首个 token"),
    "model-reply": t("Reply", "回复"),
    "model-error": t("Error", "错误"),
    "model-abandoned": t("The client hung up", "客户端已断开"),
  }[kind];
}

function directionOf({ direction, byMcplumb, kind }: FrameView, origin: Origin) {
  if (isOfPage(origin) && kind === "note") return "";
  if (isOfPage(origin))
    return direction === "to-server"
      ? t("from the page to its host", "由页面发往宿主")
      : t("from the host to the page", "由宿主发往页面");
  if (direction === "to-server")
    return byMcplumb
      ? t("from mcplumb to the server", "由 mcplumb 发往服务器")
      : t("to the server", "发往服务器");
  return byMcplumb
    ? t("from mcplumb to the client", "由 mcplumb 发往客户端")
    : t("from the server", "来自服务器");
}

export function Frame({
  frame,
  origin,
  look,
}: {
  frame: FrameView;
  origin: Origin;
  look: FrameLook;
}) {
  const { head } = frame;
  if (look === "headers" && !head) return null;
  const direction = directionOf(frame, origin);
  return (
    <div className="stack tight" data-frame={frame.kind}>
      <div className="row">
        <h3>{kindName(frame.kind)}</h3>
        <span className="muted clip">{dotted(direction, clock(frame.time), size(frame.size))}</span>
      </div>
      {head && (
        <code className="wrap">
          {head.status === null ? `${head.method} ${head.url}` : `HTTP ${head.status}`}
        </code>
      )}
      {look === "headers" ? (
        <div className="mono">
          <Facts facts={head?.headers ?? []} />
        </div>
      ) : (
        <Body frame={frame} look={look} />
      )}
    </div>
  );
}

function Body({ frame, look }: { frame: FrameView; look: FrameLook }) {
  const value = useJson(look === "bytes" ? null : frame.text);
  if (frame.text === null) return <Slices frame={frame} />;
  if (frame.text === "") return null;
  if (value === undefined) return <Payload text={frame.text} />;
  if (look === "tree") return <JsonTree value={value} />;
  const { result, params, error } = asObject(value);
  return result === undefined ? (
    <JsonTree value={error ?? params ?? value} />
  ) : (
    <ResultView value={result} />
  );
}

/** A frame that is huge, or not UTF-8, is read from the log a slice at a time. */
function Slices({ frame }: { frame: FrameView }) {
  const [offsets, setOffsets] = useState([0]);
  const offset = offsets.at(-1) ?? 0;
  const { data } = useCommand(
    "traffic.frame_slice",
    { frame: frame.id, offset },
    { placeholderData: keepPreviousData },
  );
  if (!data) return null;
  return (
    <>
      <Payload key={offset} text={data.text} />
      {(offset > 0 || data.end < frame.size) && (
        <div className="row">
          <span className="muted grow">{`${size(offset)} – ${size(data.end)} / ${size(frame.size)}`}</span>
          <Button disabled={offset === 0} onClick={() => setOffsets(offsets.slice(0, -1))}>
            {t("Previous", "上一段")}
          </Button>
          <Button
            disabled={data.end >= frame.size}
            onClick={() => setOffsets([...offsets, data.end])}
          >
            {t("Next", "下一段")}
          </Button>
        </div>
      )}
    </>
  );
}
