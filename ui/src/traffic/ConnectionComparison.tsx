import { useState } from "react";
import type { CallPair, Exchange } from "../api/bindings";
import { useCommand } from "../api/client";
import { Dialog } from "../components/Dialog";
import { Mark } from "../components/Mark";
import { Note, ProblemNote } from "../components/Note";
import { StatusMark } from "../components/StatusMark";
import { duration } from "../lib/format";
import { say, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { Comparison } from "./Comparison";

interface Props {
  first: number;
  second: number;
  onClose: () => void;
}

export function ConnectionComparison({ first, second, onClose }: Props) {
  const { data, error, isPending } = useCommand(
    "traffic.compare_connections",
    { first, second },
    { gcTime: 0 },
  );
  const [opened, open] = useState<CallPair>();
  const heading = (id: number) => t(`Connection ${id}`, `连接 ${id}`);
  return (
    <>
      <Dialog
        wide
        title={t("Two connections, call by call", "逐个调用地比较两个连接")}
        onClose={onClose}
      >
        <ProblemNote problem={error} />
        {isPending && <Mark tone="busy">{t("Comparing…", "正在比较…")}</Mark>}
        {data?.notes.map((note) => (
          <Note key={note.en}>{say(note)}</Note>
        ))}
        {data && (
          <table>
            <thead>
              <tr>
                <th>{t("Call", "调用")}</th>
                <th>{heading(first)}</th>
                <th>{heading(second)}</th>
                <th>{t("Difference", "差异")}</th>
              </tr>
            </thead>
            <tbody>
              {data.pairs.map((pair) => {
                const call = pair.first ?? pair.second;
                return (
                  <tr key={call?.id}>
                    <td className="mono wrap">
                      {inert([call?.method, call?.subject].filter(Boolean).join(" "))}
                    </td>
                    <Side call={pair.first} />
                    <Side call={pair.second} />
                    <td>
                      <Difference pair={pair} onOpen={() => open(pair)} />
                    </td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        )}
      </Dialog>
      {opened?.first && opened.second && (
        <Comparison
          first={opened.first.id}
          second={opened.second.id}
          onClose={() => open(undefined)}
        />
      )}
    </>
  );
}

function Side({ call }: { call: Exchange | null }) {
  if (!call) return <td />;
  return (
    <td>
      <div className="row">
        <StatusMark status={call.status} />
        <span className="muted">{duration(call.duration)}</span>
      </div>
    </td>
  );
}

function Difference({ pair, onOpen }: { pair: CallPair; onOpen: () => void }) {
  const { first, second, requestsDiffer, answersDiffer } = pair;
  if (!first || !second) return t("Only in one", "仅一方有");
  if (!requestsDiffer && !answersDiffer)
    return <span className="muted">{t("The same", "相同")}</span>;
  let label = t("Both differ", "请求和应答都不同");
  if (!answersDiffer) label = t("The requests differ", "请求不同");
  if (!requestsDiffer) label = t("The answers differ", "应答不同");
  return (
    <button type="button" className="link" onClick={onOpen}>
      {label}
    </button>
  );
}
