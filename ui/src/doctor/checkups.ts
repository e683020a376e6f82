import { run } from "../api/client";
import { createChecks } from "../lib/checks";

/** The latest check-up of each server. */
export const checkups = createChecks(({ id }, signal) =>
  run("checkups.check_server", { target: { kind: "entry", id } }, signal),
);
