import { expect, test } from "vitest";
import { asList, asObject, asText, isObject, readJson, readObject, writeJson } from "./json";

test.each(["9007199254740995", "-1.50", "1e400", '{"b":null,"a":["根",false]}'])(
  "%s is written as it was read",
  (text) => {
    expect(writeJson(readJson(text), 0)).toBe(text);
  },
);

test.each(["", "{", "{'a':1}", "[1,]", "1 2"])("%j is not JSON", (text) => {
  expect(readJson(text)).toBeUndefined();
});

test("a text that nests too deep is not read", () => {
  expect(readJson("[".repeat(200_000) + "]".repeat(200_000))).toBeUndefined();
});

test("of two equal keys the last counts", () => {
  expect(readJson('{"a":"first","a":"last"}')).toEqual({ a: "last" });
});

test("what is absent is not written, but null and empty are", () => {
  expect(writeJson({ absent: undefined, nothing: null, empty: "" }, 0)).toBe(
    '{"nothing":null,"empty":""}',
  );
  expect(writeJson(undefined)).toBe("");
});

test.each(["1", "null", "[]", '"a"'])("%s is no object", (text) => {
  expect(isObject(readJson(text))).toBe(false);
  expect(readObject(text)).toEqual({});
});

test("a value of another shape reads as empty", () => {
  expect([asObject(["a"]), asList("a"), asText(readJson("1"))]).toEqual([{}, [], ""]);
  expect([asObject({ a: true }), asList(["a"]), asText("a")]).toEqual([{ a: true }, ["a"], "a"]);
});
