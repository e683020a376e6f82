import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useHasBeenSeen } from "../lib/hooks";
import { t } from "../lib/i18n";
import { isComposing } from "../lib/keyboard";
import { Button } from "./Button";

interface Props {
  title: string;
  onClose: () => void;
  /** The main button. */
  submit?: { label: string; run: () => void; disabled?: boolean; busy?: boolean };
  /** More buttons, at the left. */
  extra?: ReactNode;
  closeLabel?: string;
  wide?: boolean;
  /** A selector for what gets the focus, in place of the first field. */
  focus?: string;
  /** Typing then replaces what the field with the focus holds. */
  selectsText?: boolean;
  /** Stays in view above what scrolls. */
  lead?: ReactNode;
  /** Something has been typed, so Escape asks first. */
  hasUnsaved?: boolean;
  children: ReactNode;
}

/** A menu closes when a dialog opens, so its button stands for it. */
function lastingFocus() {
  const focused = document.activeElement;
  const button = focused?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return button ? document.getElementById(button) : focused;
}

const FIRST_FIELD = "input:not([type=checkbox]), textarea, [type=submit]";

export function Dialog(props: Props) {
  const { title, onClose, submit, extra, closeLabel, wide, lead, children } = props;
  const { focus = FIRST_FIELD, selectsText = false } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const element = dialog.current;
    const opener = lastingFocus();
    element?.showModal();
    const field = element?.querySelector<HTMLElement>(focus);
    field?.focus();
    if (selectsText && field instanceof HTMLInputElement) field.select();
    return () => {
      element?.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, [focus, selectsText]);
  const [isAsking, setAsking] = useState(false);
  const typedIn = useRef<Element>(null);
  const keepEditing = () => {
    setAsking(false);
    if (typedIn.current instanceof HTMLElement) typedIn.current.focus();
  };
  const dismiss = () => {
    if (!props.hasUnsaved) return onClose();
    if (isAsking) return keepEditing();
    typedIn.current = document.activeElement;
    setAsking(true);
  };
  // A browser lets only the first of two Escapes be refused, unless the key itself is.
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !props.hasUnsaved) return;
    const isForInner = (event.target as Element).closest("dialog") !== event.currentTarget;
    if (isForInner || event.defaultPrevented) return;
    event.preventDefault();
    if (!isComposing(event.nativeEvent)) dismiss();
  };
  const usualCloseLabel = submit ? t("Cancel", "取消") : t("Close", "关闭");
  return (
    <dialog
      ref={dialog}
      className={wide ? "wide" : undefined}
      aria-label={title}
      onKeyDown={onKeyDown}
      onCancel={(event) => {
        if (event.target !== event.currentTarget) return;
        if (props.hasUnsaved) event.preventDefault();
        dismiss();
      }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          setAsking(false);
          submit?.run();
        }}
      >
        <div className="toolbar">
          <h2 className="grow clip">{title}</h2>
          <Button icon={X} label={t("Close", "关闭")} onClick={dismiss} />
        </div>
        {lead && (
          <div className="lead" tabIndex={0}>
            {lead}
          </div>
        )}
        <div className="scroll padded stack">{children}</div>
        {isAsking && (
          <footer className="row discarding" role="alert">
            <strong className="grow">
              {t("Discard what you have typed?", "放弃已输入的内容吗？")}
            </strong>
            <Button onClick={onClose}>{t("Discard", "放弃")}</Button>
            <Button look="primary" autoFocus onClick={keepEditing}>
              {t("Keep editing", "继续编辑")}
            </Button>
          </footer>
        )}
        <footer className="row" hidden={isAsking}>
          <div className="row grow">{extra}</div>
          <Button onClick={onClose}>{closeLabel ?? usualCloseLabel}</Button>
          {submit && (
            <Button type="submit" look="primary" disabled={submit.disabled} busy={submit.busy}>
              {submit.label}
            </Button>
          )}
        </footer>
      </form>
    </dialog>
  );
}

export function Confirm({
  title,
  label,
  guarded,
  onConfirm,
  onClose,
  children,
}: {
  label: string;
  /** For what cannot be taken back: the second half of a double click does not confirm it. */
  guarded?: boolean;
  onConfirm: () => void;
} & Pick<Props, "title" | "onClose" | "children">) {
  const seen = useHasBeenSeen();
  const run = () => {
    onClose();
    onConfirm();
  };
  return (
    <Dialog title={title} onClose={onClose} submit={{ label, run, disabled: guarded && !seen }}>
      {children}
    </Dialog>
  );
}
