// From what is typed in a field to the value that is sent. Undefined is absent.
import { isNumber, LosslessNumber } from "lossless-json";
import { type Json, readJson } from "../../lib/json";

/** Half a number, such as a minus sign, is held as a string until it is whole. */
export function typedNumber(text: string): Json | undefined {
  if (text === "") return undefined;
  return isNumber(text) ? new LosslessNumber(text) : text;
}

/** A text that is not JSON is sent as a string. */
export function typedJson(text: string): Json | undefined {
  if (text.trim() === "") return undefined;
  const value = readJson(text);
  return value === undefined ? text : value;
}
