import { type FocusEvent, type KeyboardEvent, useLayoutEffect, useRef } from "react";

const buttonsIn = (parent: Element | null | undefined) => [
  ...(parent?.querySelectorAll("button") ?? []),
];

const columnOf = (button: Element) =>
  button.closest<HTMLTableCellElement>("td, th")?.cellIndex ?? 0;

/**
 * Makes a table one stop of the Tab key, with the arrow keys, Home and End moving between its
 * buttons. Spread the result on the table.
 */
export function useGridKeys() {
  const ref = useRef<HTMLTableElement>(null);
  const stop = useRef<HTMLButtonElement>(null);
  /** Kept across a heading, which spans them all. */
  const column = useRef(1);

  const markStop = () => {
    const buttons = buttonsIn(ref.current);
    const current =
      buttons.find((button) => button === stop.current) ??
      buttons.find((button) => !button.matches(".select-box"));
    for (const button of buttons) {
      const tabIndex = button === current ? "0" : "-1";
      if (button.getAttribute("tabindex") !== tabIndex) button.setAttribute("tabindex", tabIndex);
    }
  };
  // Any drawing may bring new buttons, or take the stop away.
  useLayoutEffect(markStop);

  const onFocus = ({ target }: FocusEvent) => {
    if (!(target instanceof HTMLButtonElement)) return;
    stop.current = target;
    if (target.matches("td *, .select-box")) column.current = columnOf(target);
    markStop();
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (!(event.target instanceof HTMLButtonElement)) return;
    const next = neighbour(event.target, event.key, column.current);
    if (!next) return;
    event.preventDefault();
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
  };

  return { ref, onFocus, onKeyDown };
}

function neighbour(button: HTMLButtonElement, key: string, column: number) {
  const row = button.closest("tr");
  const inRow = buttonsIn(row);
  const rows = [...(row?.closest("table")?.rows ?? [])].filter((other) =>
    other.querySelector("button"),
  );
  const inRowAt = (step: number) => {
    const distance = (other: Element) => Math.abs(columnOf(other) - column);
    const others = buttonsIn(row && rows[rows.indexOf(row) + step]);
    return others.sort((a, b) => distance(a) - distance(b))[0];
  };
  switch (key) {
    case "ArrowLeft":
      return inRow[inRow.indexOf(button) - 1];
    case "ArrowRight":
      return inRow[inRow.indexOf(button) + 1];
    case "ArrowUp":
      return inRowAt(-1);
    case "ArrowDown":
      return inRowAt(1);
    case "Home":
      return inRow[0];
    case "End":
      return inRow.at(-1);
    default:
      return undefined;
  }
}
