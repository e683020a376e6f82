import { expect, test } from "vitest";
import { BLANK_PROFILE, withApi, withoutOtherOrigins, withPreset } from "./profile";

const OWN = "https://gateway.example/anthropic";
const PROFILE = withApi(BLANK_PROFILE, "anthropic", { baseUrl: OWN, model: "m" });

test("a change to one API's settings keeps its others, and the other APIs", () => {
  const changed = withApi(withApi(PROFILE, "chat", {}), "anthropic", { keyHeader: "both" });
  expect(changed.apis).toEqual({
    anthropic: { baseUrl: OWN, model: "m", keyHeader: "both" },
    chat: { baseUrl: null, model: null, keyHeader: "bearer" },
  });
});

test.each([
  ["https://gateway.example/v1", OWN],
  [" HTTPS://Gateway.Example ", OWN],
  ["not an address yet", OWN],
  ["https://other.example/anthropic", null],
  ["https://gateway.example.other.example", null],
  ["https://gateway.example:8443", null],
  ["http://gateway.example", null],
])("with the base URL %j, the API's own address is %s", (baseUrl, own) => {
  expect(withoutOtherOrigins({ ...PROFILE, baseUrl }).apis).toEqual({
    anthropic: { baseUrl: own, model: "m", keyHeader: "bearer" },
  });
});

test("a preset keeps a typed name and model, and replaces those of another preset", () => {
  const first = { ...BLANK_PROFILE, name: "a", model: "a-model" };
  const second = { ...BLANK_PROFILE, name: "b", model: "b-model" };
  const presets = [first, second];
  const typed = { ...BLANK_PROFILE, name: "mine", model: "m" };
  expect(withPreset(typed, second, presets)).toMatchObject({ name: "mine", model: "m" });
  expect(withPreset(first, second, presets)).toEqual(second);
});
