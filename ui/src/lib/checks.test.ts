import { expect, test, vi } from "vitest";
import { serverRow } from "../testing/samples";
import { createChecks } from "./checks";

// Outside a page there is nothing to subscribe to, so a hook only reads.
vi.mock("react", async (original) => ({
  ...(await original()),
  useSyncExternalStore: (_: unknown, read: () => unknown) => read(),
}));

const DB = serverRow();
const FILES = serverRow({ id: "cline:user/files" });

interface Started {
  signal: AbortSignal;
  resolve: (report: string) => void;
  reject: (error: unknown) => void;
}

/** Checks that end only when the test says so. */
function heldChecks() {
  const started: Started[] = [];
  const checks = createChecks<string>(
    (_, signal) => new Promise((resolve, reject) => started.push({ signal, resolve, reject })),
  );
  return { started, start: checks.start, cancel: checks.cancel, read: checks.useChecks };
}

const settled = () => new Promise((resolve) => setTimeout(resolve));

test("each result is kept as it arrives", async () => {
  const { started, start, read } = heldChecks();
  start([DB, FILES]);
  expect(read().running).toBe(2);
  started[1]?.resolve("fine");
  await settled();
  expect([read().running, read().of(DB)?.report, read().of(FILES)?.report]).toEqual([
    1,
    undefined,
    "fine",
  ]);
});

test("a result does not apply once the server's command has changed", async () => {
  const { started, start, read } = heldChecks();
  start([DB]);
  started[0]?.resolve("fine");
  await settled();
  expect(read().of(DB)?.report).toBe("fine");
  expect(read().of({ ...DB, fingerprint: "f2" })).toBeUndefined();
});

test("a second check stops the first, whose late answer is ignored", async () => {
  const { started, start, read } = heldChecks();
  start([DB]);
  start([DB]);
  expect(started.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  started[1]?.resolve("new");
  started[0]?.resolve("old");
  await settled();
  expect(read().of(DB)?.report).toBe("new");
});

test("a failure is kept as a problem", async () => {
  const { started, start, read } = heldChecks();
  start([DB]);
  started[0]?.reject("no answer");
  await settled();
  expect(read().of(DB)?.problem?.message.en).toBe("no answer");
});

test("a cancelled check leaves the server unchecked, not failed", async () => {
  const { started, start, cancel, read } = heldChecks();
  start([DB]);
  cancel();
  started[0]?.reject("cancelled");
  await settled();
  expect([read().running, read().of(DB)]).toEqual([0, undefined]);
});
