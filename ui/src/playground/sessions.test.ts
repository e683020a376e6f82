import { expect, test } from "vitest";
import { serverRow } from "../testing/samples";
import { isSameServer } from "./sessions";

const SERVERS = [serverRow(), serverRow({ id: "codex:user/db", address: "codex/db" })];

test.each([
  ["cline:user/db", "cline/db", true],
  ["cline/db", "codex/db", false],
  ["gone/a", "gone/a", true],
  ["gone/a", "gone/b", false],
])("that %s and %s are one server is %s", (first, second, isSame) => {
  expect(isSameServer(SERVERS, { kind: "entry", id: first }, { kind: "entry", id: second })).toBe(
    isSame,
  );
});
