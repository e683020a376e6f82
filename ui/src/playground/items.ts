import { parseTemplate } from "url-template";
import type { Offerings, Operation } from "../api/bindings";
import { MODERN_REVISION } from "../api/bindings";
import {
  asList,
  asObject,
  asText,
  type JsonObject,
  readJson,
  readObject,
  writeJson,
} from "../lib/json";
import { initial } from "./form/schema";

/** Something that can be called. Prompts and templates get a schema too, so one form serves all. */
export interface Item {
  kind: "tool" | "resource" | "template" | "prompt" | "raw";
  /** A name, a URI or a URI template. */
  name: string;
  description: string;
  schema: JsonObject;
  definition: JsonObject;
}

export const RAW: Item = { kind: "raw", name: "", description: "", schema: {}, definition: {} };

export const keyOf = ({ kind, name }: Pick<Item, "kind" | "name">) => `${kind} ${name}`;

/** URIs often differ only at the end, where a list cuts them off. */
export const labelOf = ({ name, definition }: Item) => asText(definition.name) || name;

function stringsSchema(fields: JsonObject[]): JsonObject {
  const properties = Object.fromEntries(
    fields.map(({ name, description }) => [asText(name), { type: "string", description }]),
  );
  return {
    type: "object",
    properties,
    required: fields.filter((field) => field.required === true).map((field) => asText(field.name)),
  };
}

/** The variables of an RFC 6570 template. Those of the query may be left out. */
function templateVariables(template: string) {
  const variables: JsonObject[] = [];
  for (const [, operator, names = ""] of template.matchAll(/\{([+#./;?&]?)([^}]+)\}/g)) {
    const isQuery = operator === "?" || operator === "&";
    for (const name of names.split(",")) {
      const withoutModifier = name.replace(/[*:].*/, "");
      variables.push({ name: withoutModifier, required: !isQuery });
    }
  }
  return variables;
}

export function itemsOf(offerings: Offerings | undefined): Item[] {
  if (!offerings) return [];
  const items: Item[] = [];
  const add = (kind: Item["kind"], name: string, definition: JsonObject, schema: JsonObject) =>
    items.push({ kind, name, description: asText(definition.description), schema, definition });

  for (const tool of offerings.tools.map(readObject)) {
    add("tool", asText(tool.name), tool, asObject(tool.inputSchema));
  }
  for (const resource of offerings.resources.map(readObject)) {
    add("resource", asText(resource.uri), resource, {});
  }
  for (const template of offerings.templates.map(readObject)) {
    const uri = asText(template.uriTemplate);
    add("template", uri, template, stringsSchema(templateVariables(uri)));
  }
  for (const prompt of offerings.prompts.map(readObject)) {
    const parameters = asList(prompt.arguments).map(asObject);
    add("prompt", asText(prompt.name), prompt, stringsSchema(parameters));
  }
  return items;
}

/** What the server does not list can still be called, with no schema. */
export function findItem(items: Item[], wanted: Pick<Item, "kind" | "name">): Item {
  return items.find((item) => keyOf(item) === keyOf(wanted)) ?? { ...RAW, ...wanted };
}

export function initialText({ kind, schema }: Item, revision: string) {
  if (kind !== "raw") return writeJson(asObject(initial(schema, schema)));
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": revision,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return writeJson({
    jsonrpc: "2.0",
    id: "raw",
    method: "tools/list",
    params: revision >= MODERN_REVISION ? { _meta } : {},
  });
}

export function operationOf({ kind, name }: Item, text: string): Operation {
  switch (kind) {
    case "raw":
      return { kind, message: text };
    case "tool":
    case "prompt":
      return { kind, name, arguments: text };
    case "resource":
      return { kind, uri: name };
    case "template": {
      const values = Object.entries(readObject(text)).map(([key, value]) => [key, asText(value)]);
      return { kind: "resource", uri: parseTemplate(name).expand(Object.fromEntries(values)) };
    }
  }
}

/** The item and the text that would repeat an operation. */
export function recall(operation: Operation): {
  chosen: Pick<Item, "kind" | "name">;
  text: string;
} {
  if (operation.kind === "raw") return { chosen: RAW, text: operation.message };
  if (operation.kind === "resource")
    return { chosen: { kind: "resource", name: operation.uri }, text: "" };
  return { chosen: { kind: operation.kind, name: operation.name }, text: operation.arguments };
}

/** On one line. */
export function describe(operation: Operation) {
  const compact = (text: string) => writeJson(readJson(text), 0) || text;
  if (operation.kind === "raw") return compact(operation.message);
  if (operation.kind === "resource") return operation.uri;
  return `${operation.name} ${compact(operation.arguments)}`;
}
