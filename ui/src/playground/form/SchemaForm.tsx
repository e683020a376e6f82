import { isNumber, LosslessNumber } from "lossless-json";
import { Plus, X } from "lucide-react";
import { createContext, use, useState } from "react";
import { Button } from "../../components/Button";
import { Input, Select, TextArea } from "../../components/Form";
import { Rows } from "../../components/Rows";
import { t } from "../../lib/i18n";
import {
  asList,
  asObject,
  asText,
  isObject,
  type Json,
  type JsonObject,
  readJson,
  writeJson,
} from "../../lib/json";
import { Suggesting } from "./Suggesting";
import { choicesOf, fits, initial, kindOf, shapeOf, typeName } from "./schema";
import "./form.css";

interface Context {
  root: JsonObject;
  complete?: (name: string, typed: string) => Promise<string[]>;
}

interface Props {
  name: string;
  schema: JsonObject;
  /** Undefined is absent, which is neither null nor empty. */
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

const FormContext = createContext<Context>({ root: {} });

export function SchemaForm({
  value,
  onChange,
  ...context
}: Context & { value: JsonObject; onChange: (value: JsonObject) => void }) {
  return (
    <FormContext value={context}>
      <Members
        name=""
        schema={shapeOf(context.root, context.root).schema}
        value={value}
        onChange={(changed) => onChange(asObject(changed))}
      />
    </FormContext>
  );
}

/** The named members, then any others as a map. */
function Members({ name, schema, value, onChange }: Props) {
  const { root } = use(FormContext);
  const object = asObject(value);
  const properties = asObject(schema.properties);
  const named = Object.entries(object).filter(([key]) => Object.hasOwn(properties, key));
  const others = Object.entries(object).filter(
    ([key, member]) => !Object.hasOwn(properties, key) && member !== undefined,
  );
  const isMap =
    isObject(schema.additionalProperties) ||
    (name !== "" && !schema.properties && schema.additionalProperties !== false);
  const setOthers = (entries: typeof others) => {
    // While a key is being typed it may equal another, which must not swallow that one.
    const keys = [...Object.keys(properties), ...entries.map(([key]) => key)];
    if (new Set(keys).size === keys.length) onChange(Object.fromEntries([...named, ...entries]));
  };
  return (
    <div className="stack">
      {Object.entries(properties).map(([key, property]) => (
        <Member
          key={key}
          name={key}
          schema={asObject(property)}
          required={asList(schema.required).includes(key)}
          value={Object.hasOwn(object, key) ? object[key] : undefined}
          onChange={(member) => onChange({ ...object, [key]: member })}
        />
      ))}
      {(isMap || others.length > 0) && (
        <Rows
          items={others}
          onChange={setOthers}
          blank={(): (typeof others)[number] => [
            `key${others.length + 1}`,
            initial(schema.additionalProperties, root) ?? null,
          ]}
          addLabel={t("Add a key", "添加键")}
        >
          {([key, member], change) => (
            <>
              <Input
                className="mono map-key"
                aria-label={t("Key", "键")}
                value={key}
                onChange={(renamed) => change([renamed, member])}
              />
              <Value
                name={key}
                schema={asObject(schema.additionalProperties)}
                value={member}
                onChange={(changed) => change([key, changed ?? null])}
              />
            </>
          )}
        </Rows>
      )}
    </div>
  );
}

function Member({ required, ...props }: Props & { required: boolean }) {
  const { name, value, onChange } = props;
  const { schema, nullable, alternatives } = shapeOf(props.schema, use(FormContext).root);
  const state =
    value === undefined ? t("not sent", "不发送") : value === "" && t("empty", "空字符串");
  return (
    <div className="field" data-field={name}>
      <div className="row member">
        <code className="clip">{name}</code>
        <span className="muted clip">
          {[...new Set(alternatives.map(typeName))].join(" | ") +
            (required ? t(", required", "，必填") : "")}
        </span>
        <span className="grow" />
        {state && <span className="tag">{state}</span>}
        {nullable && (
          <Button
            look="quiet"
            aria-pressed={value === null}
            onClick={() => onChange(value === null ? undefined : null)}
          >
            {String(null)}
          </Button>
        )}
        {value !== undefined && (
          <Button
            icon={X}
            label={t(`Do not send ${name}`, `不发送 ${name}`)}
            onClick={() => onChange(undefined)}
          />
        )}
      </div>
      <Value {...props} />
      {asText(schema.description) && <small className="wrap">{asText(schema.description)}</small>}
    </div>
  );
}

/** Picks among the alternatives of a union. */
function Value(props: Props) {
  const { root } = use(FormContext);
  const { name, value, onChange } = props;
  const { schema, alternatives } = shapeOf(props.schema, root);
  const [picked, pick] = useState<number>();
  const fitting =
    value === undefined || value === null
      ? -1
      : alternatives.findIndex((alternative) => fits(alternative, value));
  const index = picked ?? Math.max(fitting, 0);
  const choose = (chosen: string) => {
    pick(Number(chosen));
    onChange(initial(alternatives[Number(chosen)], root));
  };
  const label = (alternative: JsonObject) => {
    const tag = Object.values(asObject(alternative.properties))
      .map((property) => choicesOf(asObject(property)))
      .find((choices) => choices.length === 1);
    return asText(alternative.title) || asText(tag?.[0]) || typeName(alternative);
  };
  return (
    <div className="stack tight grow">
      {alternatives.length > 1 && (
        <Select
          aria-label={t(`Type of ${name}`, `${name} 的类型`)}
          value={String(index)}
          options={alternatives.map((alternative, at) => [String(at), label(alternative)])}
          onChange={choose}
        />
      )}
      <Control {...props} schema={{ default: schema.default, ...alternatives[index] }} />
    </div>
  );
}

function Control(props: Props) {
  const { root, complete } = use(FormContext);
  const { name, schema, value, onChange } = props;
  const kind = kindOf(schema);
  const isSet = value !== undefined && value !== null;
  const fallback =
    schema.default === undefined
      ? ""
      : t(`default: ${writeJson(schema.default, 0)}`, `默认：${writeJson(schema.default, 0)}`);
  const common = { "aria-label": name, placeholder: value === null ? "null" : fallback };
  // Half a number, such as a minus sign, is held as a string until it is whole.
  if (
    kind === "number" &&
    (!isSet || typeof value === "string" || value instanceof LosslessNumber)
  ) {
    return (
      <Input
        {...common}
        className="mono"
        inputMode="decimal"
        value={isSet ? String(value) : ""}
        onChange={(typed) =>
          onChange(isNumber(typed) ? new LosslessNumber(typed) : typed || undefined)
        }
      />
    );
  }
  if (kind === "any" || (isSet && !(kind === "object" ? isObject(value) : fits(schema, value))))
    return <AnyJson {...props} />;
  if (kind === "string" && complete)
    return (
      <Suggesting
        {...common}
        value={asText(value)}
        onChange={onChange}
        suggest={(typed) => complete(name, typed)}
      />
    );
  if (kind === "string")
    return (
      <TextArea
        {...common}
        rows={Math.min(8, asText(value).split("\n").length)}
        value={asText(value)}
        onChange={onChange}
      />
    );
  if (kind === "enum" || kind === "boolean") {
    const choices = kind === "enum" ? choicesOf(schema) : [true, false];
    const options = choices.map((choice, index): [string, string] => [
      writeJson(choice),
      asText(asList(schema.enumNames)[index]) || asText(choice) || writeJson(choice),
    ]);
    return (
      <Select
        aria-label={name}
        value={isSet ? writeJson(value) : ""}
        options={[["", common.placeholder || "—"], ...options]}
        onChange={(chosen) => onChange(readJson(chosen))}
      />
    );
  }
  // Nothing is made for a container until it is asked for, which is also what ends a recursive schema.
  if (!isSet) {
    return (
      <div>
        <Button icon={Plus} onClick={() => onChange(initial(schema, root))}>
          {t(`Set ${name}`, `设置 ${name}`)}
        </Button>
      </div>
    );
  }
  const itemSchema = (index: number) =>
    asObject(asList(schema.prefixItems ?? schema.items)[index] ?? schema.items);
  return (
    <div className="nested">
      {Array.isArray(value) ? (
        <Rows
          items={value}
          onChange={onChange}
          blank={() => initial(itemSchema(value.length), root) ?? null}
          addLabel={t("Add an item", "添加一项")}
        >
          {(item, change, index) => (
            <Value
              name={`${name} ${index + 1}`}
              schema={itemSchema(index)}
              value={item}
              onChange={(changed) => change(changed ?? null)}
            />
          )}
        </Rows>
      ) : (
        <Members {...props} />
      )}
    </div>
  );
}

/** For a value of no known type, or of the wrong one. A text that is not JSON is sent as a string. */
function AnyJson({ name, value, onChange }: Props) {
  const [typed, setTyped] = useState("");
  const read = (text: string) =>
    text.trim() === "" ? undefined : (readJson(text) ?? (text.trim() === "null" ? null : text));
  const shown = writeJson(read(typed)) === writeJson(value) ? typed : writeJson(value, 0);
  const change = (text: string) => {
    setTyped(text);
    onChange(read(text));
  };
  return (
    <TextArea
      className="mono"
      aria-label={name}
      placeholder="JSON"
      rows={Math.min(8, shown.split("\n").length)}
      value={shown}
      onChange={change}
    />
  );
}
