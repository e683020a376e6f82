// Starting the tap, and what to send through it.
import { MCPLUMB } from "./scratch.mjs";

export const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';

export const tap = (box, command, options) =>
  box.start([MCPLUMB, "tap", "--name", "s", "--", ...command], options);
