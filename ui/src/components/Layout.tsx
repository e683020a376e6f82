import type { LucideIcon } from "lucide-react";
import { Fragment, type ReactNode } from "react";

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

/** A fact without a value is left out. */
export function Facts({ facts }: { facts: [string, ReactNode][] }) {
  const known = facts.filter(([, value]) => value);
  return (
    <dl className="facts">
      {known.map(([name, value], index) => (
        <Fragment key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
