import type { LucideIcon } from "lucide-react";
import { Fragment, type KeyboardEvent, type PointerEvent, type ReactNode } from "react";
import { t } from "../lib/i18n";
import { useRemembered } from "../lib/store";

export function Toolbar({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="toolbar">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty stack">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Facts({ facts }: { facts: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.map(
        ([name, value], index) =>
          value && (
            <Fragment key={index}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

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
            onKeyDown={({ key }) => resize(share + ({ ArrowLeft: -2, ArrowRight: 2 }[key] ?? 0))}
          />
          <div className="pane" style={{ flexGrow: 100 - share }}>
            {second}
          </div>
        </>
      )}
    </div>
  );
}

export function Tabs<K extends string>({
  value,
  options,
  onChange,
}: {
  value: K;
  options: [K, string][];
  onChange: (value: K) => void;
}) {
  const move = ({ key, currentTarget }: KeyboardEvent<HTMLElement>) => {
    const next = {
      ArrowLeft: currentTarget.previousElementSibling,
      ArrowRight: currentTarget.nextElementSibling,
    }[key];
    if (next instanceof HTMLElement) {
      next.focus();
      next.click();
    }
  };
  return (
    <div className="tabs" role="tablist">
      {options.map(([option, label]) => (
        <button
          key={option}
          type="button"
          role="tab"
          aria-selected={option === value}
          tabIndex={option === value ? 0 : -1}
          onClick={() => onChange(option)}
          onKeyDown={move}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
