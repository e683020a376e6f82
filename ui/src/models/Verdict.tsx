import type { ReactNode } from "react";
import type { Report } from "../api/bindings";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { t } from "../lib/i18n";

export function Verdict({ report, children }: { report: Report; children?: ReactNode }) {
  if (report.problem) return <ProblemNote problem={report.problem}>{children}</ProblemNote>;
  return (
    <Mark tone="good">
      {t(
        `It works: first token after ${report.firstTokenMs} ms`,
        `可用：首个 token 用时 ${report.firstTokenMs} 毫秒`,
      )}
    </Mark>
  );
}
