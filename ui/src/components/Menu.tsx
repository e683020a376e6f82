import type { LucideIcon } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Button } from "./Button";

export type MenuItem = [label: string, run: () => void];

export function Menu({
  icon,
  label,
  items,
}: {
  icon: LucideIcon;
  label: string;
  items: (MenuItem | false)[];
}) {
  const [open, setOpen] = useState(false);
  const anchor = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!open) return;
    const dismiss = (event: Event) => {
      const isOutside = event.target instanceof Node && !anchor.current?.contains(event.target);
      if (isOutside || (event instanceof KeyboardEvent && event.key === "Escape")) setOpen(false);
    };
    const listening = new AbortController();
    for (const kind of ["pointerdown", "focusin", "keydown"])
      document.addEventListener(kind, dismiss, { signal: listening.signal });
    return () => listening.abort();
  }, [open]);
  const choose = (run: () => void) => {
    setOpen(false);
    run();
  };
  return (
    <div className="anchor" ref={anchor}>
      <Button icon={icon} label={label} aria-expanded={open} onClick={() => setOpen(!open)} />
      {open && (
        <div className="popup">
          {items.map(
            (item) =>
              item && (
                <button
                  key={item[0]}
                  type="button"
                  className="item"
                  onClick={() => choose(item[1])}
                >
                  {item[0]}
                </button>
              ),
          )}
        </div>
      )}
    </div>
  );
}
