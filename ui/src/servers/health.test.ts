import { invoke } from "@tauri-apps/api/core";
import { expect, test, vi } from "vitest";
import { serverRow } from "../testing/samples";
import { cancelChecks, checkServers } from "./health";

vi.mock("@tauri-apps/api/core", () => ({ invoke: vi.fn(() => new Promise(() => {})) }));

test("each server is probed as its entry, and cancelling stops those very jobs", () => {
  const sent = (command: string) =>
    vi
      .mocked(invoke)
      .mock.calls.filter(([name]) => name === command)
      .map(([, args]) => args as { job: number; input: string });

  checkServers([serverRow({ id: "a" }), serverRow({ id: "b" })]);
  const options = { timeoutSeconds: null, revision: null, countTokens: true };
  expect(sent("run").map(({ input }) => JSON.parse(input))).toEqual([
    { target: { kind: "entry", id: "a" }, options },
    { target: { kind: "entry", id: "b" }, options },
  ]);

  cancelChecks();
  expect(sent("cancel")).toEqual(sent("run").map(({ job }) => ({ job })));
});
