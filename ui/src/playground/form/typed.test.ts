import { LosslessNumber } from "lossless-json";
import { expect, test } from "vitest";
import { writeJson } from "../../lib/json";
import { freeKey, type MapRow, mapOf, typedJson, typedNumber } from "./typed";

test.each([
  ["9007199254740995", '{"a":9007199254740995}'],
  ["-1.50", '{"a":-1.50}'],
  ["0", '{"a":0}'],
  ["-", '{"a":"-"}'],
  ["007", '{"a":7}'],
  ["", "{}"],
])("%j in a number's field is sent as %s", (text, sent) => {
  expect(writeJson({ a: typedNumber(text) }, 0)).toBe(sent);
});

test.each([
  ["null", '{"a":null}'],
  ["false", '{"a":false}'],
  ['""', '{"a":""}'],
  ["[1.0]", '{"a":[1.0]}'],
  [" two words", '{"a":" two words"}'],
  [" ", "{}"],
])("%j in a field of no type is sent as %s", (text, sent) => {
  expect(writeJson({ a: typedJson(text) }, 0)).toBe(sent);
});

test("a number is taken as people write it", () => {
  const sent = [".5", "-.5", "+5", "007", "0", "0.50"].map((text) => typedNumber(text));
  expect(sent).toEqual(["0.5", "-0.5", "5", "7", "0", "0.50"].map((it) => new LosslessNumber(it)));
});

test("a key that equals another on its way swallows nothing", () => {
  const rows = [
    ["cpu", "1"],
    ["cpu", "2"],
    ["own", "3"],
  ] satisfies MapRow[];
  expect(mapOf(rows, ["own"])).toEqual({ cpu: "1" });
  expect(freeKey(["key1", "key3"])).toBe("key2");
});
