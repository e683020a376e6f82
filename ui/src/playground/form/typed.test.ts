import { expect, test } from "vitest";
import { writeJson } from "../../lib/json";
import { typedJson, typedNumber } from "./typed";

test.each([
  ["9007199254740995", '{"a":9007199254740995}'],
  ["-1.50", '{"a":-1.50}'],
  ["0", '{"a":0}'],
  ["-", '{"a":"-"}'],
  ["007", '{"a":"007"}'],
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
