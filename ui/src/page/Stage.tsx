import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { ShowingView, Theme } from "../api/bindings";
import { hostContext, MAX_HEIGHT, type Size, WIDTHS } from "./context";
import { type PageEvents, RunningPage } from "./RunningPage";
import { ending, hangUp, isClosing } from "./workbench";

/** Until the page says how high it is. */
const FIRST_HEIGHT = 400;

interface Props extends Pick<PageEvents, "onConnected" | "onForModel"> {
  showing: ShowingView;
  theme: Theme;
  size: Size;
  onSize: (size: Size) => void;
}

/** The room in which one page after another runs. */
export function Stage({ showing, theme, size, onSize, onConnected, onForModel }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const [room, roomRef] = useRoom();
  const [height, setHeight] = useState(FIRST_HEIGHT);
  const [page, setPage] = useState<{ id: number; running: RunningPage }>();
  const isOver = isClosing.useValue();
  const callEnding = ending.useValue();

  const onDisplayMode = useEffectEvent<PageEvents["onDisplayMode"]>((wanted) => {
    if (wanted === "fullscreen") onSize("full");
    if (wanted === "inline" && size === "full") onSize("chat");
    if (wanted !== "pip") return wanted;
    return size === "full" ? "fullscreen" : "inline";
  });
  const create = useEffectEvent((measured: Room) => {
    const context = hostContext(showing.tool, theme, size, measured);
    const onHeight = (pixels: number) => setHeight(Math.min(Math.max(pixels, 0), MAX_HEIGHT));
    return new RunningPage(showing, context, { onConnected, onHeight, onDisplayMode, onForModel });
  });
  const currentRoom = useEffectEvent(() => room);
  const isMeasured = room !== undefined;
  useEffect(() => {
    const measured = isMeasured ? currentRoom() : undefined;
    if (!showing.url || !holder.current || !measured || isOver) {
      if (isOver && !holder.current?.firstChild) hangUp();
      return;
    }
    const running = create(measured);
    void running.start(holder.current, showing.url);
    setHeight(FIRST_HEIGHT);
    setPage({ id: showing.id, running });
    return () => {
      setPage(undefined);
      void running.stop().then(() => isClosing.get() && hangUp());
    };
  }, [showing, isMeasured, isOver]);

  useEffect(() => {
    if (room) page?.running.setContext(hostContext(showing.tool, theme, size, room));
  }, [page, showing.tool, theme, size, room]);
  useEffect(() => {
    if (page && callEnding?.showing === page.id) page.running.setEnding(callEnding.ending);
  }, [page, callEnding]);

  return (
    <div ref={roomRef} className="stage scroll" data-size={size} hidden={!showing.url}>
      <div
        ref={holder}
        className="holder"
        style={size === "full" ? undefined : { maxWidth: WIDTHS[size], height }}
      />
    </div>
  );
}

interface Room {
  width: number;
  height: number;
}

/** The size of an element's content, with the `ref` to give it. Undefined until it is shown. */
function useRoom() {
  const ref = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState<Room>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      if (width > 0) setRoom({ width: Math.floor(width), height: Math.floor(height) });
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [room, ref] as const;
}
