import { Check, CircleDashed, CircleOff, Info, LoaderCircle, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";

const LOOKS = {
  good: [Check, "good"],
  warn: [TriangleAlert, "warn"],
  bad: [X, "bad"],
  busy: [LoaderCircle, "muted"],
  unknown: [CircleDashed, "muted"],
  off: [CircleOff, "muted"],
  info: [Info, "muted"],
} as const;

export type Tone = keyof typeof LOOKS;

/** A status: colour never comes without a shape and a word. */
export function Mark({ tone, children }: { tone: Tone; children: ReactNode }) {
  const [Icon, colour] = LOOKS[tone];
  return (
    <span className={`mark ${colour}`} data-tone={tone}>
      <Icon className={tone === "busy" ? "spin" : undefined} />
      <span className="clip">{children}</span>
    </span>
  );
}
