import { useState } from "react";
import { size } from "../lib/format";
import { t } from "../lib/i18n";

const STEP = 64_000;
const DIFF_LINES = 2000;

/** Text from elsewhere. A long one is laid out a part at a time, so the window stays usable. */
export function Payload({ text }: { text: string }) {
  const [shown, setShown] = useState(STEP);
  return (
    <pre className="payload" tabIndex={0}>
      {text.slice(0, shown)}
      {text.length > shown && (
        <button type="button" className="link" onClick={() => setShown(shown * 2)}>
          {t(
            ` … show more (${size(text.length - shown)} left)`,
            ` … 显示更多（还剩 ${size(text.length - shown)}）`,
          )}
        </button>
      )}
    </pre>
  );
}

export function Diff({ diff }: { diff: string }) {
  const looks: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };
  const lines = diff.trimEnd().split("\n");
  return (
    <pre className="payload diff" tabIndex={0}>
      {lines.slice(0, DIFF_LINES).map((line, index) => (
        <div key={index} className={looks[line.charAt(0)]}>
          {line}
        </div>
      ))}
      {lines.length > DIFF_LINES && (
        <div className="muted">
          {t(
            `… and ${lines.length - DIFF_LINES} more lines`,
            `… 还有 ${lines.length - DIFF_LINES} 行`,
          )}
        </div>
      )}
    </pre>
  );
}
