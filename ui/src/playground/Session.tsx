import { keepPreviousData } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { CallOutcome, Operation, SessionView } from "../api/bindings";
import { run, useCommand, useJob } from "../api/client";
import { Confirm } from "../components/Dialog";
import { Split } from "../components/Split";
import { t } from "../lib/i18n";
import { asObject } from "../lib/json";
import { CallForm } from "./CallForm";
import { ItemList } from "./ItemList";
import { findItem, type Item, initialText, itemsOf, keyOf, operationOf, recall } from "./items";
import { Output } from "./Output";
import { SaveCallDialog } from "./SaveCallDialog";
import { SessionBar } from "./SessionBar";

/** `recalled` is a call from elsewhere, to be put into the form. */
export function Session({
  session,
  recalled,
}: {
  session: SessionView;
  recalled: Operation | undefined;
}) {
  const offerings = useCommand(
    "playground.offerings",
    { session: session.id },
    {
      queryKey: ["offerings", session.id, session.generation],
      staleTime: Infinity,
      gcTime: 600_000,
      placeholderData: keepPreviousData,
    },
  );
  const items = useMemo(() => itemsOf(offerings.data), [offerings.data]);
  const [chosen, choose] = useState<Pick<Item, "kind" | "name">>();
  // Kept by name, so they outlast a restart of the server.
  const [texts, setTexts] = useState<Record<string, string>>({});
  const [ran, setRan] = useState<string[]>([]);
  const [dialog, setDialog] = useState<"confirm" | "save" | null>(null);
  const load = (operation: Operation) => {
    const { chosen, text } = recall(operation);
    choose(chosen);
    if (!text) return;
    setTexts({ ...texts, [keyOf(chosen)]: text });
    // It has run before, so a destructive tool asks first.
    setRan([...ran, keyOf(chosen)]);
  };
  // Not in an effect, which runs again whenever the screen is shown.
  const [loaded, setLoaded] = useState<Operation>();
  if (recalled && recalled !== loaded) {
    setLoaded(recalled);
    load(recalled);
  }

  const item = chosen ? findItem(items, chosen) : items[0];
  const text = item ? (texts[keyOf(item)] ?? initialText(item, session.revision)) : "";
  const call = useJob<Operation, CallOutcome>((operation, signal) =>
    run("pages.call", { session: session.id, operation }, signal),
  );
  const start = () => {
    if (!item) return;
    setRan([...ran, keyOf(item)]);
    call.mutate(operationOf(item, text));
  };
  const isOfForm =
    item && JSON.stringify(call.variables) === JSON.stringify(operationOf(item, text));
  const needsConfirmation =
    item &&
    asObject(item.definition.annotations).destructiveHint === true &&
    ran.includes(keyOf(item));
  return (
    <div className="pane">
      <SessionBar session={session} />
      <Split name="playground" percent={22}>
        <ItemList
          items={items}
          loading={offerings.isPending}
          problems={offerings.data?.problems ?? []}
          current={item}
          onChoose={choose}
        />
        <Split name="playground-call" percent={48}>
          {item ? (
            <CallForm
              key={keyOf(item)}
              session={session}
              item={item}
              text={text}
              onText={(typed) => setTexts({ ...texts, [keyOf(item)]: typed })}
              running={call.isPending}
              onRun={needsConfirmation ? () => setDialog("confirm") : start}
              onCancel={call.cancel}
              onSave={() => setDialog("save")}
            />
          ) : (
            <p className="padded muted">
              {offerings.data &&
                t(
                  "This server offers nothing to call. A raw message can still be sent.",
                  "此服务器没有可调用的内容。仍可发送原始消息。",
                )}
            </p>
          )}
          <Output
            session={session}
            running={call.isPending}
            operation={call.variables}
            isOfForm={Boolean(isOfForm)}
            outcome={call.data}
            problem={call.error}
            onRecall={load}
          />
        </Split>
      </Split>
      {item && dialog === "confirm" && (
        <Confirm
          title={t(`Run ${item.name} again?`, `再次运行 ${item.name}？`)}
          label={t("Run again", "再次运行")}
          guarded
          onConfirm={start}
          onClose={() => setDialog(null)}
        >
          <p>
            {t("The server marks this tool as destructive.", "服务器把此工具标记为具有破坏性。")}
          </p>
        </Confirm>
      )}
      {item && dialog === "save" && (
        <SaveCallDialog
          call={{ target: session.target, operation: operationOf(item, text) }}
          name={item.name}
          server={session.name}
          outcome={isOfForm ? call.data : undefined}
          onClose={() => setDialog(null)}
        />
      )}
    </div>
  );
}
