import { odd, php } from "./servers.mjs";

/** Calls to a remote server and a local one: one with a secret, and one that fails. */
export async function someTraffic(box) {
  await box.ok(`add clock --client cline --url ${await php(box)}`);
  await box.ok(["add", "odd one", "--client", "claude-code", "--", ...odd("banner")]);
  await box.ok(["call", "cline/clock", "get_time"]);
  await box.ok([
    "call",
    "claude-code/odd one",
    "echo",
    "--args",
    '{"api_key":"hunter2","rate":"100%"}',
  ]);
  await box.fails(["call", "claude-code/odd one", "fail"]);
}
