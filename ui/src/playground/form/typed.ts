// From what is typed in a field to the value that is sent. Undefined is absent.
import { isNumber, LosslessNumber } from "lossless-json";
import { type Json, type JsonObject, readJson } from "../../lib/json";

/** Half a number, such as a minus sign, is held as a string until it is whole. */
export function typedNumber(text: string): Json | undefined {
  if (text === "") return undefined;
  // JSON has no `.5`, `+5` or `05`.
  const strict = text
    .trim()
    .replace(/^\+/, "")
    .replace(/^(-?)0*(?=\d)/, "$1")
    .replace(/^(-?)\./, (_, sign) => `${sign}0.`);
  return isNumber(strict) ? new LosslessNumber(strict) : text;
}

/** A text that is not JSON is sent as a string. */
export function typedJson(text: string): Json | undefined {
  if (text.trim() === "") return undefined;
  const value = readJson(text);
  return value === undefined ? text : value;
}

export type MapRow = [key: string, value: Json | undefined];

/** Of two rows with one key the first counts, and none whose key is reserved. */
export function mapOf(rows: MapRow[], reserved: string[]): JsonObject {
  const isFirst = ([key]: MapRow, index: number) =>
    rows.findIndex(([other]) => other === key) === index;
  return Object.fromEntries(rows.filter(isFirst).filter(([key]) => !reserved.includes(key)));
}

export function freeKey(taken: string[]) {
  let number = 1;
  while (taken.includes(`key${number}`)) number++;
  return `key${number}`;
}
