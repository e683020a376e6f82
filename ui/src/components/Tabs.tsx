import type { KeyboardEvent } from "react";

export function Tabs<K extends string>({
  value,
  options,
  onChange,
}: {
  value: K;
  options: [K, string][];
  onChange: (value: K) => void;
}) {
  const move = ({ key, currentTarget }: KeyboardEvent<HTMLElement>) => {
    let next: Element | null = null;
    if (key === "ArrowLeft") next = currentTarget.previousElementSibling;
    if (key === "ArrowRight") next = currentTarget.nextElementSibling;
    if (next instanceof HTMLElement) {
      next.focus();
      next.click();
    }
  };
  return (
    <div className="tabs" role="tablist">
      {options.map(([option, label]) => (
        <button
          key={option}
          type="button"
          role="tab"
          aria-selected={option === value}
          tabIndex={option === value ? 0 : -1}
          onClick={() => onChange(option)}
          onKeyDown={move}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
