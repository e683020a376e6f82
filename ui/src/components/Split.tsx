import type { KeyboardEvent, PointerEvent, ReactNode } from "react";
import { useRemembered } from "../lib/hooks";
import { t } from "../lib/i18n";

/** Two panes, with a divider that is remembered under `name`. Without a second, the first has all the room. */
export function Split({
  name,
  percent,
  children,
}: {
  name: string;
  percent: number;
  children: [ReactNode, ReactNode];
}) {
  const [share, setShare] = useRemembered(`split/${name}`, percent);
  const resize = (wanted: number) => setShare(Math.min(80, Math.max(15, wanted)));
  const drag = ({ currentTarget, pointerId, clientX }: PointerEvent<HTMLElement>) => {
    const whole = currentTarget.parentElement?.getBoundingClientRect();
    if (whole && currentTarget.hasPointerCapture(pointerId))
      resize(((clientX - whole.left) / whole.width) * 100);
  };
  const nudge = ({ key }: KeyboardEvent) => {
    if (key === "ArrowLeft") resize(share - 2);
    if (key === "ArrowRight") resize(share + 2);
  };
  const [first, second] = children;
  return (
    <div className="split">
      <div className="pane" style={{ flexGrow: second ? share : 1 }}>
        {first}
      </div>
      {second && (
        <>
          <hr
            tabIndex={0}
            aria-orientation="vertical"
            aria-label={t("Resize the panes", "调整窗格大小")}
            aria-valuenow={Math.round(share)}
            onPointerDown={(event) => {
              event.preventDefault();
              event.currentTarget.setPointerCapture(event.pointerId);
            }}
            onPointerMove={drag}
            onKeyDown={nudge}
          />
          <div className="pane" style={{ flexGrow: 100 - share }}>
            {second}
          </div>
        </>
      )}
    </div>
  );
}
