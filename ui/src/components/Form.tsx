import { Eye, EyeOff } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { t } from "../lib/i18n";
import { Button } from "./Button";

/** A label around one control. */
export function Field({
  label,
  hint,
  grow,
  children,
}: {
  label: string;
  hint?: string;
  grow?: boolean;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className={grow ? "field grow" : "field"}>
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

/** A label over several. */
export function Group({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: WebKit counts a legend twice until the first click, and buttons then jump.
    <div className="field" role="group" aria-label={label}>
      <span>{label}</span>
      {children}
    </div>
  );
}

type InputProps = { value: string; onChange: (value: string) => void } & Omit<
  ComponentProps<"input">,
  "value" | "onChange"
>;

/** The system must not turn quotes curly or correct a command. */
export const VERBATIM = {
  spellCheck: false,
  autoCapitalize: "off",
  autoCorrect: "off",
  autoComplete: "off",
} as const;

export function Input({ onChange, ...rest }: InputProps) {
  return <input {...VERBATIM} onChange={(event) => onChange(event.target.value)} {...rest} />;
}

type TextAreaProps = { onChange: (value: string) => void } & Omit<
  ComponentProps<"textarea">,
  "onChange"
>;

export function TextArea({ onChange, ...rest }: TextAreaProps) {
  return <textarea {...VERBATIM} onChange={(event) => onChange(event.target.value)} {...rest} />;
}

export function SecretInput({
  secret = true,
  onReveal,
  ...rest
}: InputProps & { secret?: boolean; onReveal?: () => void }) {
  const [revealed, setRevealed] = useState(false);
  const isHidden = secret && !revealed;
  // A one-line field would drop the line breaks at the first key.
  const [hasLines, setHasLines] = useState(false);
  if (!hasLines && rest.value.includes("\n")) setHasLines(true);
  const toggle = () => {
    onReveal?.();
    setRevealed(!revealed);
  };
  return (
    <span className="row grow">
      {hasLines && !isHidden ? (
        <TextArea className="grow mono" rows={3} {...(rest as TextAreaProps)} />
      ) : (
        <Input
          className="grow mono"
          type={isHidden ? "password" : "text"}
          readOnly={hasLines}
          {...rest}
        />
      )}
      {secret && (
        <Button
          icon={revealed ? EyeOff : Eye}
          label={revealed ? t("Hide", "隐藏") : t("Show", "显示")}
          onClick={toggle}
        />
      )}
    </span>
  );
}

interface SelectProps<K> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  value: K;
  options: [K, string][];
  /** Seldom wanted, and listed last under a heading. */
  more?: { label: string; options: [K, string][] };
  onChange: (value: K) => void;
}

export function Select<K extends string>({ options, more, onChange, ...rest }: SelectProps<K>) {
  const listed = (pairs: [K, string][]) =>
    pairs.map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));
  return (
    <select onChange={(event) => onChange(event.target.value as K)} {...rest}>
      {listed(options)}
      {more && more.options.length > 0 && (
        <optgroup label={more.label}>{listed(more.options)}</optgroup>
      )}
    </select>
  );
}

export function Checkbox({
  checked,
  onChange,
  children,
}: {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}) {
  return (
    <label className="row">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      {children}
    </label>
  );
}
