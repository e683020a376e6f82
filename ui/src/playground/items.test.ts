import { describe, expect, test } from "vitest";
import type { Offerings, Operation } from "../api/bindings";
import {
  findItem,
  type Item,
  initialText,
  itemsOf,
  keyOf,
  labelOf,
  operationOf,
  RAW,
  recall,
} from "./items";

const NOTHING: Offerings = { tools: [], resources: [], templates: [], prompts: [], problems: [] };

function itemOf(list: "tools" | "resources" | "templates" | "prompts", definition: unknown): Item {
  const [item] = itemsOf({ ...NOTHING, [list]: [JSON.stringify(definition)] });
  if (!item) throw new Error("no item was made");
  return item;
}

describe("itemsOf", () => {
  test("lists tools, resources, templates and prompts, whose keys differ by kind", () => {
    const items = itemsOf({
      prompts: ['{"name":"a"}'],
      templates: ['{"uriTemplate":"x:{id}"}'],
      resources: ['{"uri":"x:1"}'],
      tools: ['{"name":"a"}'],
      problems: [],
    });
    expect(items.map(keyOf)).toEqual(["tool a", "resource x:1", "template x:{id}", "prompt a"]);
  });

  test("is empty until the lists have arrived", () => {
    expect(itemsOf(undefined)).toEqual([]);
  });

  test("keeps a malformed definition", () => {
    expect(itemOf("tools", { name: 5, inputSchema: "object" })).toMatchObject({
      name: "",
      schema: {},
    });
  });

  test("gives a prompt's arguments a schema", () => {
    const prompt = {
      name: "p",
      arguments: [{ name: "city", description: "Where", required: true }, { name: "day" }],
    };
    expect(itemOf("prompts", prompt).schema).toEqual({
      type: "object",
      properties: { city: { type: "string", description: "Where" }, day: { type: "string" } },
      required: ["city"],
    });
  });

  test("requires a template's variables, except those of its query", () => {
    const string = { type: "string" };
    expect(
      itemOf("templates", { uriTemplate: "x:/{+path*}/{id:3}{?q,page}{&sort}" }).schema,
    ).toEqual({
      type: "object",
      properties: { path: string, id: string, q: string, page: string, sort: string },
      required: ["path", "id"],
    });
  });
});

test("a resource is labelled by its name, or else by its URI", () => {
  expect(labelOf(itemOf("resources", { uri: "x:1", name: "One" }))).toBe("One");
  expect(labelOf(itemOf("resources", { uri: "x:1", name: "" }))).toBe("x:1");
});

describe("initialText", () => {
  test("is an object, whatever the schema says", () => {
    expect(initialText(itemOf("tools", { inputSchema: { type: "string" } }), "2025-11-25")).toBe(
      "{}",
    );
  });

  test("of a raw message carries the revision only where there is no handshake", () => {
    expect(JSON.parse(initialText(RAW, "2025-11-25"))).toEqual({
      jsonrpc: "2.0",
      id: "raw",
      method: "tools/list",
      params: {},
    });
    expect(JSON.parse(initialText(RAW, "2026-07-28")).params._meta).toEqual({
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
    });
  });
});

test("a template is expanded with its values escaped, and without what is absent", () => {
  const template = itemOf("templates", { uriTemplate: "x:/{name}{?q,page}" });
  expect(operationOf(template, '{"name":"a/根","q":"b c"}')).toEqual({
    kind: "resource",
    uri: "x:/a%2F%E6%A0%B9?q=b%20c",
  });
});

test.each<Operation>([
  { kind: "tool", name: "t", arguments: '{ "id": 9007199254740995 }' },
  { kind: "prompt", name: "p", arguments: "not JSON" },
  { kind: "resource", uri: "x:/{braces}" },
  { kind: "raw", message: "{" },
])("a recalled $kind is sent again exactly as it was", (operation) => {
  const { chosen, text } = recall(operation);
  expect(operationOf(findItem([], chosen), text)).toEqual(operation);
});
