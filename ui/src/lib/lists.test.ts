import { expect, test } from "vitest";
import { groupBy, sum, toggled } from "./lists";

test("groups and their members stay in the order that they came", () => {
  expect(groupBy(["b1", "a1", "b2"], (word) => word.charAt(0))).toEqual([
    ["b", ["b1", "b2"]],
    ["a", ["a1"]],
  ]);
});

test("toggling adds or removes, in a copy", () => {
  const items = [1, 2];
  expect([toggled(items, 3), toggled(items, 1), items]).toEqual([[1, 2, 3], [2], [1, 2]]);
});

test("a sum starts at zero", () => {
  expect([sum([]), sum([1, 2])]).toEqual([0, 3]);
});
