import { Square, SquareCheck, SquareMinus } from "lucide-react";
import type { ServerRow } from "../api/bindings";
import type { Selection } from "./selection";

interface Props {
  label: string;
  servers: ServerRow[];
  selection: Selection;
}

/** A button, since the arrow keys move between the grid's buttons. */
export function SelectBox({ label, servers, selection }: Props) {
  const selected = servers.filter(selection.has).length;
  const isWhole = selected > 0 && selected === servers.length;
  const isPart = selected > 0 && !isWhole;
  return (
    <button
      type="button"
      className="select-box"
      aria-label={label}
      aria-pressed={isPart ? "mixed" : isWhole}
      onClick={() => selection.toggle(servers)}
    >
      {selected === 0 && <Square />}
      {isPart && <SquareMinus />}
      {isWhole && <SquareCheck />}
    </button>
  );
}
