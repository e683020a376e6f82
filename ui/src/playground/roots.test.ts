import { expect, test } from "vitest";
import { rootsOf } from "./roots";

test.each([
  ["/tmp/根 #1", "file:///tmp/%E6%A0%B9%20%231"],
  ["C:\\My files", "file:///C%3A/My%20files"],
  ["file:///a%20b", "file:///a%20b"],
])("the root %s is sent as %s", (line, uri) => {
  expect(rootsOf(line)).toEqual([{ uri }]);
});

test("blank lines and the space around a line are left out", () => {
  expect(rootsOf(" /a \r\n\n/b\n")).toEqual([{ uri: "file:///a" }, { uri: "file:///b" }]);
});
