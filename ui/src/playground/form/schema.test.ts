import { describe, expect, test } from "vitest";
import { type Json, readJson, readObject, writeJson } from "../../lib/json";
import {
  alternativeName,
  choicesOf,
  fits,
  initial,
  itemSchema,
  kindOf,
  shapeOf,
  typeName,
} from "./schema";

/** As it would arrive from a server, so that numbers are lossless. */
const received = (value: unknown) => readJson(JSON.stringify(value)) as Json;
const schemaOf = (schema: object) => readObject(JSON.stringify(schema));
const shape = (schema: object, root = schema) => shapeOf(schemaOf(schema), schemaOf(root));
const initialText = (schema: object) => writeJson(initial(schemaOf(schema), schemaOf(schema)), 0);

const STRING = { type: "string" };
const NUMBER = { type: "number" };

describe("references", () => {
  test("are followed, and what stands beside one wins", () => {
    const root = { $defs: { Name: { ...STRING, description: "shared" } } };
    expect(shape({ $ref: "#/$defs/Name", description: "own" }, root).schema).toEqual({
      type: "string",
      description: "own",
    });
  });

  test.each([
    ["an escaped slash and tilde", "#/$defs/a~1b~0c", { $defs: { "a/b~c": STRING } }],
    ["a percent-encoded name", "#/$defs/Page%3C%E6%A0%B9%3E", { $defs: { "Page<根>": STRING } }],
    ["a bare percent sign", "#/$defs/100%", { $defs: { "100%": STRING } }],
    ["an index", "#/anyOf/1", { anyOf: [NUMBER, STRING] }],
    ["another reference", "#/$defs/A", { $defs: { A: { $ref: "#/$defs/B" }, B: STRING } }],
    ["the root", "#", STRING],
  ])("may lead through %s", (_, $ref, root) => {
    expect(shape({ $ref }, root).schema).toEqual(STRING);
  });

  test.each(["http://127.0.0.1/schema.json#/$defs/A", "#/$defs/Missing"])(
    "%s gives a field that takes anything",
    ($ref) => {
      expect(shape({ $ref }, { $defs: { A: STRING } }).alternatives).toEqual([{}]);
    },
  );

  test("that lead in a circle come to an end", () => {
    expect(shape({ $ref: "#" }).schema).toEqual({});
    expect(shape({ allOf: Array(50).fill({ $ref: "#" }), ...STRING }).schema).toEqual(STRING);
  });

  test("allOf joins the properties and the required names of its parts", () => {
    const { schema } = shape({
      allOf: [{ properties: { a: STRING }, required: ["a"] }, { properties: { b: NUMBER } }],
      properties: { c: STRING },
      required: ["c"],
    });
    expect(schema).toEqual({
      properties: { a: STRING, b: NUMBER, c: STRING },
      required: ["a", "c"],
    });
  });
});

describe("alternatives", () => {
  test.each([
    { anyOf: [STRING, { type: "null" }] },
    { oneOf: [{ type: "null" }, STRING] },
    { type: ["string", "null"] },
    { type: "string", nullable: true },
  ])("%j is a string that may be null", (schema) => {
    expect(shape(schema)).toMatchObject({ nullable: true, alternatives: [STRING] });
  });

  test("a union keeps its order, and is not nullable", () => {
    expect(shape({ anyOf: [NUMBER, STRING] })).toMatchObject({
      nullable: false,
      alternatives: [NUMBER, STRING],
    });
  });

  test("a union of constants is one list of titled choices", () => {
    expect(shape({ oneOf: [{ const: "r", title: "Red" }, { const: "g" }] }).alternatives).toEqual([
      { enum: ["r", "g"], enumNames: ["Red", ""] },
    ]);
  });

  test("a union beside properties does not hide them", () => {
    const properties = { a: STRING, b: STRING };
    expect(
      shape({ properties, anyOf: [{ required: ["a"] }, { required: ["b"] }] }).alternatives,
    ).toEqual([{ properties }]);
  });

  test.each([true, null, "string", []])("%j in place of a schema takes anything", (given) => {
    expect(shapeOf(given, {})).toEqual({ schema: {}, nullable: false, alternatives: [{}] });
  });
});

test.each([
  [{ type: "integer" }, "number", "integer"],
  [{ type: "string", format: "uri" }, "string", "uri"],
  [{ type: "string", enum: ["a"] }, "enum", "string"],
  [{ const: false }, "enum", "enum"],
  [{ type: "string", enum: [] }, "string", "string"],
  [{ type: "boolean" }, "boolean", "boolean"],
  [{ type: "array" }, "array", "array"],
  [{ properties: {} }, "object", "object"],
  [{ type: "datetime" }, "any", "datetime"],
  [{}, "any", "any"],
])("%j is edited as %s and named %s", (schema, kind, name) => {
  expect([kindOf(schemaOf(schema)), typeName(schemaOf(schema))]).toEqual([kind, name]);
});

test("null is a constant like any other", () => {
  expect(choicesOf({ const: null })).toEqual([null]);
});

test.each([
  [{ title: "Dog", properties: { kind: { const: "dog" } } }, "Dog"],
  [{ properties: { name: STRING, kind: { enum: ["dog"] } } }, "dog"],
  [{ properties: { kind: { enum: ["dog", "cat"] } } }, "object"],
])("the alternative %j is called %s", (schema, name) => {
  expect(alternativeName(schemaOf(schema))).toBe(name);
});

test.each([
  [{ items: STRING }, [STRING, STRING]],
  [{ prefixItems: [NUMBER], items: STRING }, [NUMBER, STRING]],
  [{ items: [NUMBER] }, [NUMBER, {}]],
])("the first two items of %j are %j", (schema, items) => {
  expect([0, 1].map((index) => itemSchema(schemaOf(schema), index))).toEqual(items);
});

describe("fits", () => {
  const dog = { properties: { kind: { const: "dog" }, name: STRING } };

  test.each([
    [STRING, "", 1],
    [NUMBER, 0, "0"],
    [{ type: "boolean" }, false, "false"],
    [{ enum: [1, "two"] }, 1, "1"],
    [{ type: "array" }, [], {}],
    [{ type: "object" }, {}, []],
    [{ type: "object" }, { a: 1 }, 1],
    [dog, { kind: "dog", name: 5 }, { kind: "cat" }],
    [dog, { kind: "dog" }, {}],
  ])("the form for %j shows %j, but not %j", (schema, fitting, other) => {
    expect(fits(schemaOf(schema), received(fitting))).toBe(true);
    expect(fits(schemaOf(schema), received(other))).toBe(false);
  });

  test("a field of no type shows anything", () => {
    expect(fits({}, received([null]))).toBe(true);
  });
});

describe("initial", () => {
  test.each([
    [STRING, '""'],
    [{ type: "boolean" }, "false"],
    [{ type: "array" }, "[]"],
    [{ const: "only" }, '"only"'],
    [{ type: "integer", default: 0 }, "0"],
    [{ type: "boolean", default: true }, "true"],
    [{ anyOf: [{ type: "null" }, STRING], default: null }, '""'],
  ])("of %j is %s", (schema, text) => {
    expect(initialText(schema)).toBe(text);
  });

  test.each([NUMBER, { enum: ["a", "b"] }, {}])(
    "of %j is absent, since any value would be a guess",
    (schema) => {
      expect(initial(schemaOf(schema), {})).toBeUndefined();
    },
  );

  test("of an object holds only its required members", () => {
    const properties = { a: STRING, b: { ...STRING, default: "x" }, c: NUMBER };
    expect(initialText({ properties, required: ["a", "c"] })).toBe('{"a":""}');
  });

  test("keeps every digit of a default", () => {
    const schema = readObject('{"type":"integer","default":9007199254740995}');
    expect(writeJson(initial(schema, schema))).toBe("9007199254740995");
  });

  test("of an object that requires itself comes to an end", () => {
    expect(initialText({ properties: { next: { $ref: "#" } }, required: ["next"] })).toBe(
      '{"next":{"next":{"next":{"next":{}}}}}',
    );
  });
});
