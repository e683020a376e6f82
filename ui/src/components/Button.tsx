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
  const classes = label ? ["button", "icon", look ?? "quiet"] : ["button", look];
  return (
    <button
      type="button"
      className={classes.join(" ")}
      aria-label={label}
      title={label}
      disabled={disabled || busy}
      {...rest}
    >
      {busy && <LoaderCircle className="spin" />}
      {!busy && Icon && <Icon />}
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
