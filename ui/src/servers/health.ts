import type { ProbeReport } from "../api/bindings";
import { run } from "../api/client";
import { type Check, createChecks } from "../lib/checks";

export type Health = Check<ProbeReport>;

export const {
  start: checkServers,
  cancel: cancelChecks,
  useChecks: useHealth,
} = createChecks(({ id }, signal) =>
  run(
    "prober.probe",
    {
      target: { kind: "entry", id },
      options: { timeoutSeconds: null, revision: null, countTokens: true },
    },
    signal,
  ),
);
