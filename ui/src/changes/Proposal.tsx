import { listen } from "@tauri-apps/api/event";
import { useEffect, useRef } from "react";
import type { Action, Preview, Text } from "../api/bindings";
import { useAction, useCommand } from "../api/client";
import { Dialog } from "../components/Dialog";
import { Folded } from "../components/Layout";
import { Mark } from "../components/Mark";
import { Note, ProblemNote } from "../components/Note";
import { toast } from "../components/Toasts";
import { useHasBeenSeen } from "../lib/hooks";
import { say, t } from "../lib/i18n";
import { createStore } from "../lib/store";
import { Diffs } from "./Diffs";

interface Pending {
  id: number;
  action: Action;
  settle: (applied: boolean) => void;
}

const pending = createStore<Pending | null>(null);
let lastId = 0;

/** Shows a change's diff and lets the user apply it. Every write from the window starts here. */
export function propose(action: Action) {
  pending.get()?.settle(false);
  return new Promise<boolean>((settle) => pending.set({ id: ++lastId, action, settle }));
}

/** The tray hands over a switch that needs the user's eyes. */
export function followTray() {
  return listen<string>("propose", ({ payload }) => void propose(JSON.parse(payload) as Action));
}

export function Proposal() {
  const shown = pending.useValue();
  return shown && <ProposalDialog key={shown.id} {...shown} />;
}

function ProposalDialog({ id, action, settle }: Pending) {
  const preview = useCommand(
    "changes.preview",
    { action },
    { queryKey: ["preview", id], gcTime: 0 },
  );
  const apply = useAction("changes.apply");
  const close = (applied: boolean) => {
    pending.set(null);
    settle(applied);
  };
  const plan = preview.isError ? undefined : preview.data;
  // The second half of a double click comes before the button is drawn as busy.
  const sent = useRef<number>(null);
  const write = () => {
    if (!plan || sent.current === plan.id) return;
    sent.current = plan.id;
    apply.mutate(
      { preview: plan.id },
      {
        onSuccess(change) {
          close(true);
          // Without a number, an undo would take back some other change.
          if (change === null) return;
          toast({
            lines: [plan.summary, ...plan.omissions, ...otherNotes(plan)].map(say),
            action: { label: t("Undo", "撤销"), run: () => void propose({ kind: "undo", change }) },
          });
        },
        // The diff is made anew from the file as it is now.
        onError: () => void preview.refetch(),
      },
    );
  };
  const label = plan?.warnings.length ? t("Apply anyway", "仍然应用") : t("Apply", "应用");
  const canApply = preview.isPending || Boolean(plan?.diffs.length);
  return (
    <Dialog
      key={preview.status}
      wide
      focus=".first-stop"
      title={plan ? say(plan.summary) : t("Review the change", "查看更改")}
      onClose={() => close(false)}
      submit={
        canApply ? { label, run: write, busy: preview.isFetching || apply.isPending } : undefined
      }
    >
      <FirstStop leadsToApply={plan?.warnings.length === 0} />
      {preview.isPending && (
        <Mark tone="busy">{t("Working out the change…", "正在生成更改…")}</Mark>
      )}
      <ProblemNote problem={preview.error ?? apply.error} />
      {plan?.warnings.map((warning, index) => (
        <ProblemNote key={index} problem={warning} severity="warning" />
      ))}
      {plan && <Remarks plan={plan} />}
      {plan && <Diffs diffs={plan.diffs} />}
      {plan?.diffs.length === 0 && <Note>{t("Nothing needs to change.", "无需更改。")}</Note>}
    </Dialog>
  );
}

function otherNotes({ notes, omissions }: Preview) {
  return notes.filter((note) => !omissions.some(({ en }) => en === note.en));
}

const NOTES_IN_SIGHT = 5;

/** What was asked for and is not done comes first. Many notes would push the diffs out of sight. */
function Remarks({ plan }: { plan: Preview }) {
  const paragraphs = (texts: Text[]) => texts.map((text) => <p key={text.en}>{say(text)}</p>);
  const notes = otherNotes(plan);
  const rest = notes.slice(NOTES_IN_SIGHT);
  return (
    <>
      {plan.omissions.length > 0 && <Note severity="warning">{paragraphs(plan.omissions)}</Note>}
      {notes.length > 0 && (
        <Note>
          {paragraphs(notes.slice(0, NOTES_IN_SIGHT))}
          {rest.length > 0 && (
            <Folded summary={t(`${rest.length} more`, `另有 ${rest.length} 条`)}>
              {paragraphs(rest)}
            </Folded>
          )}
        </Note>
      )}
    </>
  );
}

/** Holds the focus until the change can have been seen, so that a second Enter does not apply it. */
function FirstStop({ leadsToApply }: { leadsToApply: boolean }) {
  const stop = useRef<HTMLSpanElement>(null);
  const seen = useHasBeenSeen();
  useEffect(() => {
    if (seen && leadsToApply && document.activeElement === stop.current)
      stop.current?.closest("form")?.querySelector<HTMLElement>("[type=submit]")?.focus();
  }, [seen, leadsToApply]);
  return <span ref={stop} className="first-stop" tabIndex={-1} />;
}
