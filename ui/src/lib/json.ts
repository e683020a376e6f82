import { LosslessNumber, parse, stringify } from "lossless-json";

/** Numbers keep their digits, so 9007199254740995 survives. */
export type Json = null | boolean | string | LosslessNumber | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Undefined for a text that is not JSON, or that nests too deep to read. */
export function readJson(text: string): Json | undefined {
  try {
    return parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) as Json;
  } catch {
    return undefined;
  }
}

export function writeJson(value: Json | undefined, indent = 2) {
  return stringify(value, null, indent) ?? "";
}

export function isObject(value: Json | undefined): value is JsonObject {
  return (
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof LosslessNumber)
  );
}

// What a server sends may have any shape. These read the expected one and never throw.
export const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const asText = (value: Json | undefined): string => (typeof value === "string" ? value : "");
export const readObject = (text: string) => asObject(readJson(text));
