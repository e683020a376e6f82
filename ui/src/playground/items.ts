import { parseTemplate } from "url-template";
import type { Offerings, Operation } from "../api/bindings";
import { asList, asObject, asText, type JsonObject, readObject, writeJson } from "../lib/json";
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
export const labelOf = ({ name, definition }: Item) =>
  (typeof definition.name === "string" && definition.name) || name;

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

function templateVariables(template: string) {
  const expressions = [...template.matchAll(/\{([+#./;?&]?)([^}]+)\}/g)];
  return expressions.flatMap(([, operator, names]) =>
    (names ?? "").split(",").map((name) => ({
      name: name.replace(/[*:].*/, ""),
      required: !/[?&]/.test(operator ?? ""),
    })),
  );
}

export function itemsOf(offerings: Offerings | undefined): Item[] {
  const read = (
    texts: string[] | undefined,
    kind: Item["kind"],
    key: string,
    schemaOf: (definition: JsonObject) => JsonObject,
  ) =>
    (texts ?? []).map(readObject).map((definition) => ({
      kind,
      name: asText(definition[key]),
      description: asText(definition.description),
      schema: schemaOf(definition),
      definition,
    }));
  return [
    ...read(offerings?.tools, "tool", "name", (tool) => asObject(tool.inputSchema)),
    ...read(offerings?.resources, "resource", "uri", () => ({})),
    ...read(offerings?.templates, "template", "uriTemplate", (template) =>
      stringsSchema(templateVariables(asText(template.uriTemplate))),
    ),
    ...read(offerings?.prompts, "prompt", "name", (prompt) =>
      stringsSchema(asList(prompt.arguments).map(asObject)),
    ),
  ];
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
    params: revision >= "2026" ? { _meta } : {},
  });
}

export function operationOf({ kind, name }: Item, text: string): Operation {
  if (kind === "raw") return { kind, message: text };
  if (kind === "tool" || kind === "prompt") return { kind, name, arguments: text };
  const values = Object.fromEntries(
    Object.entries(readObject(text)).map(([key, value]) => [key, asText(value)]),
  );
  return { kind: "resource", uri: kind === "template" ? parseTemplate(name).expand(values) : name };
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
