import { keepPreviousData } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { type Operation, PAGE_TOKEN, type SessionView } from "../api/bindings";
import { run, useCommand } from "../api/client";
import { Button } from "../components/Button";
import { StatusMark } from "../components/StatusMark";
import { attempt } from "../components/Toasts";
import { identityFilter } from "../lib/filters";
import { dateTime } from "../lib/format";
import { t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { openTraffic } from "../lib/navigation";

const PREVIEWED = 50;

interface Props {
  session: SessionView;
  onRecall: (operation: Operation) => void;
}

/** Read from the traffic log, so it outlasts the app. */
export function CallHistory({ session, onRecall }: Props) {
  const filter = `${identityFilter(session.key)} via:playground method:tools/call,resources/read,prompts/get -${PAGE_TOKEN}`;
  const { data: calls } = useCommand(
    "traffic.page",
    { filter, before: null },
    { topics: ["traffic"] },
  );
  const { data: previews } = useCommand(
    "traffic.previews",
    {
      ids:
        calls
          ?.slice(0, PREVIEWED)
          .filter(({ status }) => status !== "pending")
          .map(({ id }) => id) ?? [],
    },
    { placeholderData: keepPreviousData },
  );
  const recall = (id: number) =>
    attempt(run("replays.of_exchange", { id }).then(({ operation }) => onRecall(operation)));
  return (
    <div className="scroll">
      {calls?.length === 0 && <p className="padded muted">{t("No calls yet.", "还没有调用。")}</p>}
      {calls?.map(({ id, time, subject, status }) => {
        const preview = previews?.find((other) => other.id === id);
        return (
          <div key={id} className="row past-call">
            <button
              type="button"
              className="item grow"
              title={t("Put it in the form", "填入表单")}
              onClick={() => recall(id)}
            >
              <span className="row">
                <code className="grow clip">{subject}</code>
                <StatusMark status={status} />
              </span>
              <code className="muted clip">{inert(preview?.arguments ?? "")}</code>
              <span className="clip">{inert(preview?.result ?? "")}</span>
              <span className="muted">{dateTime(time)}</span>
            </button>
            <Button
              icon={Activity}
              label={t("Show it in Traffic", "在流量页中查看")}
              onClick={() => openTraffic(identityFilter(session.key), id)}
            />
          </div>
        );
      })}
    </div>
  );
}
