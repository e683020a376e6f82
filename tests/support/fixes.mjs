// What the tests of the doctor's fixes share.
import { NODE, ODD } from "./servers.mjs";

export const SERVE = `exec ${NODE} ${ODD}`;

export const writeScript = (box, script) => box.write("bin/srv", `#!/bin/sh\n${script}\n`, 0o755);

export const writeServer = (box, file, server) => box.write(file, { mcpServers: { s: server } });

export const offers = ({ findings }) =>
  findings.filter(({ offered }) => offered).map(({ code, offered }) => [code, offered.reason]);
