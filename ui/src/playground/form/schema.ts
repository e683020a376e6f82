import { LosslessNumber } from "lossless-json";
import {
  asList,
  asObject,
  asText,
  isObject,
  type Json,
  type JsonObject,
  writeJson,
} from "../../lib/json";

export type Kind = "string" | "number" | "boolean" | "enum" | "array" | "object" | "any";

/** A schema as the form sees it: references followed, and null taken out of the alternatives. */
export interface Shape {
  schema: JsonObject;
  nullable: boolean;
  alternatives: JsonObject[];
}

const MAX_DEPTH = 16;

/** Follows `$ref` and folds `allOf`. Only references within the schema are followed. */
function resolve(given: Json | undefined, root: JsonObject, depth = 0): JsonObject {
  const { $ref, allOf, ...own } = asObject(given);
  if (depth > MAX_DEPTH) return own;
  const keys = asText($ref).startsWith("#") ? asText($ref).split("/").slice(1) : undefined;
  const member = (node: Json | undefined, key: string) =>
    Array.isArray(node)
      ? node[Number(key)]
      : asObject(node)[key.replaceAll("~1", "/").replaceAll("~0", "~")];
  const parts = [keys?.reduce(member, root), ...asList(allOf)]
    .filter(isObject)
    .map((part) => resolve(part, root, depth + 1 + asList(allOf).length));
  const merged: JsonObject = Object.assign({}, ...parts, own);
  if (parts.length > 0 && merged.properties) {
    merged.properties = Object.assign(
      {},
      ...[...parts, own].map((part) => asObject(part.properties)),
    );
    merged.required = [...parts, own].flatMap((part) => asList(part.required));
  }
  return merged;
}

export function shapeOf(given: Json | undefined, root: JsonObject): Shape {
  const { anyOf, oneOf, ...schema } = resolve(given, root);
  const union = [...asList(anyOf), ...asList(oneOf)].map((part) => resolve(part, root));
  const byType = asList(schema.type).map((type): JsonObject => ({ ...schema, type }));
  // A union beside properties only says which of them are needed.
  const all =
    union.length > 0 && !schema.properties ? union : byType.length > 0 ? byType : [schema];
  const alternatives = all.filter((part) => part.type !== "null");
  const nullable = alternatives.length < all.length || schema.nullable === true;
  const isChoice =
    alternatives.length > 1 && alternatives.every((part) => part.const !== undefined);
  return {
    schema,
    nullable,
    alternatives: isChoice
      ? [
          {
            enum: alternatives.map((part) => part.const ?? null),
            enumNames: alternatives.map((part) => asText(part.title)),
          },
        ]
      : alternatives,
  };
}

export function choicesOf(schema: JsonObject) {
  return schema.const === undefined ? asList(schema.enum) : [schema.const];
}

export function kindOf(schema: JsonObject): Kind {
  if (choicesOf(schema).length > 0) return "enum";
  if (schema.type === "integer") return "number";
  const kinds: Kind[] = ["string", "number", "boolean", "array", "object"];
  return kinds.find((kind) => kind === schema.type) ?? (schema.properties ? "object" : "any");
}

/** Whether the form for this schema can show the value without changing it. */
export function fits(schema: JsonObject, value: Json): boolean {
  switch (kindOf(schema)) {
    case "enum":
      return choicesOf(schema).some((choice) => writeJson(choice) === writeJson(value));
    case "number":
      return value instanceof LosslessNumber;
    case "array":
      return Array.isArray(value);
    case "object": {
      const isOtherVariant = ([name, property]: [string, Json | undefined]) =>
        choicesOf(asObject(property)).length === 1 &&
        !fits(asObject(property), asObject(value)[name] ?? null);
      return isObject(value) && !Object.entries(asObject(schema.properties)).some(isOtherVariant);
    }
    case "any":
      return true;
    default:
      return typeof value === schema.type;
  }
}

/** What a field holds once it is set. Of an object's members, only the required ones are. */
export function initial(given: Json | undefined, root: JsonObject, depth = 0): Json | undefined {
  const {
    schema: whole,
    alternatives: [schema = {}],
  } = shapeOf(given, root);
  if (whole.default !== undefined && whole.default !== null) return whole.default;
  const required = depth < MAX_DEPTH / 4 ? asList(schema.required).map(asText) : [];
  const members = () =>
    Object.fromEntries(
      required.map((name) => [name, initial(asObject(schema.properties)[name], root, depth + 1)]),
    );
  const only = choicesOf(schema).length === 1 ? choicesOf(schema)[0] : undefined;
  return {
    string: () => "",
    boolean: () => false,
    array: () => [],
    object: members,
    enum: () => only,
    number: () => undefined,
    any: () => undefined,
  }[kindOf(schema)]();
}

export function typeName(schema: JsonObject) {
  return asText(schema.format) || asText(schema.type) || kindOf(schema);
}
