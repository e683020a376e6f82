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

/** These end a schema that refers to itself, and one that requires itself. */
const MAX_REFERENCE_DEPTH = 16;
const MAX_INITIAL_DEPTH = 4;

/** What a `$ref` points to. Only references within the schema are followed. */
function lookUp(reference: string, root: JsonObject): Json | undefined {
  if (!reference.startsWith("#")) return undefined;
  let node: Json | undefined = root;
  for (const segment of reference.split("/").slice(1)) {
    const key = percentDecoded(segment).replaceAll("~1", "/").replaceAll("~0", "~");
    node = Array.isArray(node) ? node[Number(key)] : asObject(node)[key];
  }
  return node;
}

/** A reference is a URI, but some servers leave a percent sign in it as it is. */
function percentDecoded(segment: string) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** Follows `$ref` and folds `allOf`. */
function resolve(given: Json | undefined, root: JsonObject, depth = 0): JsonObject {
  const { $ref, allOf, ...own } = asObject(given);
  if (depth > MAX_REFERENCE_DEPTH) return own;
  const parts = [lookUp(asText($ref), root), ...asList(allOf)].filter(isObject);
  if (parts.length === 0) return own;
  // Breadth counts as depth, or a wide `allOf` that refers to itself would take exponential time.
  const nextDepth = depth + 1 + asList(allOf).length;
  return merge([...parts.map((part) => resolve(part, root, nextDepth)), own]);
}

/** A later part's keywords win, but properties and required names add up. */
function merge(parts: JsonObject[]): JsonObject {
  const merged: JsonObject = Object.assign({}, ...parts);
  if (merged.properties) {
    merged.properties = Object.assign({}, ...parts.map((part) => asObject(part.properties)));
    merged.required = parts.flatMap((part) => asList(part.required));
  }
  return merged;
}

export function shapeOf(given: Json | undefined, root: JsonObject): Shape {
  const { anyOf, oneOf, ...schema } = resolve(given, root);
  const union = [...asList(anyOf), ...asList(oneOf)].map((part) => resolve(part, root));
  const all = alternativesOf(schema, union);
  const notNull = all.filter((part) => part.type !== "null");
  const nullable = notNull.length < all.length || schema.nullable === true;
  return { schema, nullable, alternatives: joinConstants(notNull) };
}

function alternativesOf(schema: JsonObject, union: JsonObject[]): JsonObject[] {
  // A union beside properties only says which of them are needed.
  if (union.length > 0 && !schema.properties) return union;
  const types = asList(schema.type);
  if (types.length > 0) return types.map((type) => ({ ...schema, type }));
  return [schema];
}

/** A union of constants is one list of choices. */
function joinConstants(alternatives: JsonObject[]): JsonObject[] {
  const areConstants = alternatives.every((part) => part.const !== undefined);
  if (alternatives.length < 2 || !areConstants) return alternatives;
  const choices = alternatives.map((part) => part.const ?? null);
  return [{ enum: choices, enumNames: alternatives.map((part) => asText(part.title)) }];
}

export function choicesOf(schema: JsonObject) {
  return schema.const === undefined ? asList(schema.enum) : [schema.const];
}

/** The value, if the schema allows only one. Such a member tells the objects of a union apart. */
function onlyChoice(schema: JsonObject) {
  const choices = choicesOf(schema);
  return choices.length === 1 ? choices[0] : undefined;
}

export function kindOf(schema: JsonObject): Kind {
  if (choicesOf(schema).length > 0) return "enum";
  switch (schema.type) {
    case "integer":
      return "number";
    case "string":
    case "number":
    case "boolean":
    case "array":
    case "object":
      return schema.type;
    default:
      return schema.properties ? "object" : "any";
  }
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
    case "object":
      return isObject(value) && hasConstantMembers(schema, value);
    case "string":
      return typeof value === "string";
    case "boolean":
      return typeof value === "boolean";
    case "any":
      return true;
  }
}

function hasConstantMembers(schema: JsonObject, value: JsonObject) {
  for (const [name, property] of Object.entries(asObject(schema.properties))) {
    const isConstant = onlyChoice(asObject(property)) !== undefined;
    if (isConstant && !fits(asObject(property), value[name] ?? null)) return false;
  }
  return true;
}

/** What a field holds once it is set. Undefined where any value would be a guess. */
export function initial(given: Json | undefined, root: JsonObject, depth = 0): Json | undefined {
  const shape = shapeOf(given, root);
  const byDefault = shape.schema.default;
  if (byDefault !== undefined && byDefault !== null) return byDefault;
  const schema = shape.alternatives[0] ?? {};
  switch (kindOf(schema)) {
    case "string":
      return "";
    case "boolean":
      return false;
    case "array":
      return [];
    case "object":
      return requiredMembers(schema, root, depth);
    case "enum":
      return onlyChoice(schema);
    case "number":
    case "any":
      return undefined;
  }
}

function requiredMembers(schema: JsonObject, root: JsonObject, depth: number): JsonObject {
  if (depth >= MAX_INITIAL_DEPTH) return {};
  const properties = asObject(schema.properties);
  const names = asList(schema.required).map(asText);
  return Object.fromEntries(
    names.map((name) => [name, initial(properties[name], root, depth + 1)]),
  );
}

/** The schema of an array's item. A tuple has one for each position. */
export function itemSchema(schema: JsonObject, index: number) {
  const tuple = asList(schema.prefixItems ?? schema.items);
  return asObject(tuple[index] ?? schema.items);
}

/** What an alternative is called in the list of a union's. */
export function alternativeName(schema: JsonObject) {
  const constants = Object.values(asObject(schema.properties)).map((property) =>
    onlyChoice(asObject(property)),
  );
  const tag = constants.find((constant) => constant !== undefined);
  return asText(schema.title) || asText(tag) || typeName(schema);
}

export function typeName(schema: JsonObject) {
  return asText(schema.format) || asText(schema.type) || kindOf(schema);
}

/** What "Add an item" adds. In a list of choices, that is one that it does not have yet. */
export function nextItem(schema: JsonObject, items: Json[], root: JsonObject): Json {
  const own = itemSchema(schema, items.length);
  const choices = choicesOf(shapeOf(own, root).alternatives[0] ?? {});
  const held = items.map((item) => writeJson(item));
  const unused = choices.find((choice) => !held.includes(writeJson(choice)));
  return unused ?? choices[0] ?? initial(own, root) ?? null;
}
