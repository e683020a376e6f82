import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../lib/i18n";
import { Button } from "./Button";

interface Props<T> {
  items: T[];
  onChange: (items: T[]) => void;
  blank: () => T;
  addLabel: string;
  children: (item: T, change: (item: T) => void, index: number) => ReactNode;
}

/** An editable list. */
export function Rows<T>({ items, onChange, blank, addLabel, children }: Props<T>) {
  return (
    <div className="stack tight">
      {items.map((item, index) => (
        <div key={index} className="row">
          {children(item, (changed) => onChange(items.with(index, changed)), index)}
          <Button
            icon={X}
            label={t("Remove", "删除")}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div>
        <Button look="quiet" icon={Plus} onClick={() => onChange([...items, blank()])}>
          {addLabel}
        </Button>
      </div>
    </div>
  );
}
