import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  /** For a button that shows only its icon. */
  label?: string;
  look?: "primary" | "quiet";
  busy?: boolean;
}

export function Button({ icon: Icon, label, look, busy, disabled, children, ...rest }: Props) {
  const className = `button ${look ?? (label ? "quiet" : "")} ${label ? "icon" : ""}`;
  return (
    <button
      type="button"
      className={className}
      aria-label={label}
      title={label}
      disabled={disabled || busy}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function Switch({
  on,
  onChange,
  ...rest
}: { on: boolean; onChange: (on: boolean) => void } & Omit<ComponentProps<"button">, "onChange">) {
  return (
    <button
      type="button"
      role="switch"
      aria-checked={on}
      className="switch"
      onClick={() => onChange(!on)}
      {...rest}
    />
  );
}
