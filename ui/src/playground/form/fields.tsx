// The form's controls that hold no other.
import { useState } from "react";
import { Input, Select, TextArea } from "../../components/Form";
import { t } from "../../lib/i18n";
import { asList, asText, type Json, type JsonObject, readJson, writeJson } from "../../lib/json";
import { Suggesting } from "./Suggesting";
import { typedJson, typedNumber } from "./typed";

export interface FieldProps {
  name: string;
  schema: JsonObject;
  /** Undefined is absent, which is neither null nor empty. */
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

/** Asks the server how an argument might go on. */
export type Complete = (name: string, typed: string) => Promise<string[]>;

export function isSet(value: Json | undefined) {
  return value !== undefined && value !== null;
}

function placeholderOf({ schema, value }: FieldProps) {
  if (value === null) return "null";
  if (schema.default === undefined) return "";
  const text = writeJson(schema.default, 0);
  return t(`default: ${text}`, `默认：${text}`);
}

const rowsFor = (text: string) => Math.min(8, text.split("\n").length);

export function NumberField(props: FieldProps) {
  const { name, value, onChange } = props;
  const [typed, setTyped] = useState("");
  const isAsTyped = isSet(value) && writeJson(typedNumber(typed)) === writeJson(value);
  const change = (text: string) => {
    setTyped(text);
    onChange(typedNumber(text));
  };
  return (
    <Input
      aria-label={name}
      placeholder={placeholderOf(props)}
      className="mono"
      inputMode="decimal"
      value={isAsTyped ? typed : String(value ?? "")}
      onChange={change}
    />
  );
}

export function StringField({ complete, ...props }: FieldProps & { complete?: Complete }) {
  const { name, onChange } = props;
  const text = asText(props.value);
  const common = { "aria-label": name, placeholder: placeholderOf(props), value: text, onChange };
  if (complete) return <Suggesting {...common} suggest={(typed) => complete(name, typed)} />;
  return <TextArea {...common} rows={rowsFor(text)} />;
}

export function ChoiceField({ choices, ...props }: FieldProps & { choices: Json[] }) {
  const { name, schema, value, onChange } = props;
  const options: [string, string][] = [["", placeholderOf(props) || "—"]];
  for (const [index, choice] of choices.entries()) {
    const title = asText(asList(schema.enumNames)[index]);
    options.push([writeJson(choice), title || asText(choice) || writeJson(choice)]);
  }
  return (
    <Select
      aria-label={name}
      value={isSet(value) ? writeJson(value) : ""}
      options={options}
      onChange={(chosen) => onChange(readJson(chosen))}
    />
  );
}

/** For a value of no known type, or of the wrong one. */
export function JsonField({ name, value, onChange }: FieldProps) {
  const [typed, setTyped] = useState("");
  // What was typed keeps its spacing, until the value is changed from elsewhere.
  const isAsTyped = writeJson(typedJson(typed)) === writeJson(value);
  const shown = isAsTyped ? typed : writeJson(value, 0);
  const change = (text: string) => {
    setTyped(text);
    onChange(typedJson(text));
  };
  return (
    <TextArea
      className="mono"
      aria-label={name}
      placeholder="JSON"
      rows={rowsFor(shown)}
      value={shown}
      onChange={change}
    />
  );
}
