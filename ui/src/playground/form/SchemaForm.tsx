import { Plus, X } from "lucide-react";
import { createContext, use, useState } from "react";
import { Button } from "../../components/Button";
import { Input, Select } from "../../components/Form";
import { Rows } from "../../components/Rows";
import { t } from "../../lib/i18n";
import {
  asList,
  asObject,
  asText,
  isObject,
  type Json,
  type JsonObject,
  writeJson,
} from "../../lib/json";
import {
  ChoiceField,
  type Complete,
  type FieldProps,
  isSet,
  JsonField,
  NumberField,
  StringField,
} from "./fields";
import {
  alternativeName,
  choicesOf,
  fits,
  initial,
  itemSchema,
  kindOf,
  nextItem,
  shapeOf,
  typeName,
} from "./schema";
import { freeKey, type MapRow, mapOf } from "./typed";
import "./form.css";

interface Context {
  root: JsonObject;
  complete?: Complete;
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
function Members({ name, schema, value, onChange }: FieldProps) {
  const object = asObject(value);
  const properties = asObject(schema.properties);
  const named = Object.entries(object).filter(([key]) => Object.hasOwn(properties, key));
  const others = Object.entries(object).filter(
    ([key, member]) => !Object.hasOwn(properties, key) && member !== undefined,
  );
  const isRoot = name === "";
  const isFreeForm = !schema.properties && schema.additionalProperties !== false;
  const isMap = isObject(schema.additionalProperties) || (isFreeForm && !isRoot);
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
        <MapRows
          schema={asObject(schema.additionalProperties)}
          reserved={Object.keys(properties)}
          value={Object.fromEntries(others)}
          onChange={(map) => onChange({ ...Object.fromEntries(named), ...map })}
        />
      )}
    </div>
  );
}

interface MapProps {
  /** Of each value. */
  schema: JsonObject;
  /** The names of the object's own members. */
  reserved: string[];
  value: JsonObject;
  onChange: (value: JsonObject) => void;
}

function MapRows({ schema, reserved, value, onChange }: MapProps) {
  const { root } = use(FormContext);
  // An object would sort its numeric keys, and could not hold a key that equals another on its way.
  const [typed, setTyped] = useState<MapRow[]>([]);
  const isAsTyped = writeJson(mapOf(typed, reserved)) === writeJson(value);
  const rows = isAsTyped ? typed : Object.entries(value);
  const change = (changed: MapRow[]) => {
    setTyped(changed);
    onChange(mapOf(changed, reserved));
  };
  const keys = [...reserved, ...rows.map(([key]) => key)];
  const twice = keys.find((key, index) => keys.indexOf(key) < index);
  return (
    <>
      <Rows
        items={rows}
        onChange={change}
        blank={(): MapRow => [freeKey(keys), initial(schema, root) ?? null]}
        addLabel={t("Add a key", "添加键")}
      >
        {([key, member], changeRow) => (
          <>
            <Input
              className="mono map-key"
              aria-label={t("Key", "键")}
              value={key}
              onChange={(renamed) => changeRow([renamed, member])}
            />
            <Value
              name={key}
              schema={schema}
              value={member}
              onChange={(changed) => changeRow([key, changed ?? null])}
            />
          </>
        )}
      </Rows>
      {twice !== undefined && (
        <small className="warn">
          {t(
            `${twice} is there twice. Only the first is sent.`,
            `${twice} 出现了两次，只会发送第一个。`,
          )}
        </small>
      )}
    </>
  );
}

function Member({ required, ...props }: FieldProps & { required: boolean }) {
  const { name, value, onChange } = props;
  const { schema, nullable, alternatives } = shapeOf(props.schema, use(FormContext).root);
  const types = [...new Set(alternatives.map(typeName))].join(" | ");
  return (
    <div className="field" data-field={name}>
      <div className="row member">
        <code className="clip">{name}</code>
        <span className="muted clip">
          {required ? t(`${types}, required`, `${types}，必填`) : types}
        </span>
        <span className="grow" />
        {value === undefined && <span className="tag">{t("not sent", "不发送")}</span>}
        {value === "" && <span className="tag">{t("empty", "空字符串")}</span>}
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
function Value(props: FieldProps) {
  const { root } = use(FormContext);
  const { name, value, onChange } = props;
  const { schema, alternatives } = shapeOf(props.schema, root);
  const [picked, pick] = useState<number>();
  const fitting = alternatives.findIndex((alternative) => isSet(value) && fits(alternative, value));
  // A value may have come from elsewhere since the pick.
  const pickedOne = picked === undefined ? undefined : alternatives[picked];
  const pickStands =
    pickedOne &&
    (fitting < 0 ||
      (isSet(value) && canShow(pickedOne, value) && (!isObject(value) || fits(pickedOne, value))));
  const index = pickStands && picked !== undefined ? picked : Math.max(fitting, 0);
  const choose = (chosen: string) => {
    pick(Number(chosen));
    onChange(initial(alternatives[Number(chosen)], root));
  };
  return (
    <div className="stack tight grow">
      {alternatives.length > 1 && (
        <Select
          aria-label={t(`Type of ${name}`, `${name} 的类型`)}
          value={String(index)}
          options={alternatives.map((alternative, at) => [
            String(at),
            alternativeName(alternative),
          ])}
          onChange={choose}
        />
      )}
      <Control {...props} schema={{ default: schema.default, ...alternatives[index] }} />
    </div>
  );
}

function Control(props: FieldProps) {
  const { complete } = use(FormContext);
  const { schema, value } = props;
  if (!canShow(schema, value)) return <JsonField {...props} />;
  switch (kindOf(schema)) {
    case "number":
      return <NumberField {...props} />;
    case "string":
      return <StringField {...props} complete={complete} />;
    case "enum":
      return <ChoiceField {...props} choices={choicesOf(schema)} />;
    case "boolean":
      return <ChoiceField {...props} choices={[true, false]} />;
    case "array":
    case "object":
      return <Container {...props} />;
    case "any":
      return <JsonField {...props} />;
  }
}

/** Looser than `fits`: a number may be half typed, and an object's members answer for themselves. */
function canShow(schema: JsonObject, value: Json | undefined) {
  if (!isSet(value)) return true;
  const kind = kindOf(schema);
  if (kind === "number" && typeof value === "string") return true;
  if (kind === "object") return isObject(value);
  return fits(schema, value);
}

function Container(props: FieldProps) {
  const { root } = use(FormContext);
  const { name, schema, value, onChange } = props;
  // Nothing is made for a container until it is asked for, which is also what ends a recursive schema.
  if (!isSet(value)) {
    return (
      <div>
        <Button icon={Plus} onClick={() => onChange(initial(schema, root))}>
          {t(`Set ${name}`, `设置 ${name}`)}
        </Button>
      </div>
    );
  }
  return (
    <div className="nested">
      {Array.isArray(value) ? <Items {...props} value={value} /> : <Members {...props} />}
    </div>
  );
}

function Items({ name, schema, value, onChange }: FieldProps & { value: Json[] }) {
  const { root } = use(FormContext);
  return (
    <Rows<Json>
      items={value}
      onChange={onChange}
      blank={() => nextItem(schema, value, root)}
      addLabel={t("Add an item", "添加一项")}
    >
      {(item, change, index) => (
        <Value
          name={`${name} ${index + 1}`}
          schema={itemSchema(schema, index)}
          value={item}
          onChange={(changed) => change(changed ?? null)}
        />
      )}
    </Rows>
  );
}
