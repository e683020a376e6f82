// Where a prediction and the real client disagree.
import { inspect, isDeepStrictEqual } from "node:util";
import { toolDifferences } from "./compare-tools.mjs";

const show = (value) => inspect(value, { breakLength: Infinity, depth: null });

/** A report's facts by name. Clients add variables and headers of their own, which are left out. */
function facts({ transport, args, cwd, path, env = {}, headers = {} }, client) {
  const all = { transport, args, cwd, path };
  for (const [name, value] of Object.entries(env)) {
    if (/mark|^HOME$/i.test(name) || client.variables?.includes(name)) all[`env ${name}`] = value;
  }
  for (const [name, value] of Object.entries(headers)) {
    if (/mark|^authorization$/.test(name)) all[`header ${name}`] = value;
  }
  return all;
}

/** The distinct ways in which the server with this tag was started or reached. */
function launches({ reports }, tag, client) {
  const distinct = [];
  for (const report of reports.filter((report) => report.tag === tag)) {
    const launch = facts(report, client);
    if (!distinct.some((other) => isDeepStrictEqual(other, launch))) distinct.push(launch);
  }
  return distinct;
}

/** A client may reach its servers and then begin no session, which leaves all of them useless. */
function isRightlyStopped(real, { servers }) {
  const isOff = ({ verdict }) => verdict.startsWith("off");
  return real.requests.length === 0 && servers.length > 0 && servers.every(isOff);
}

function* serverDifferences(client, real, predicted) {
  const lacking = (from, others) =>
    from.filter((one) => !others.some((other) => isDeepStrictEqual(one, other)));
  for (const tag of new Set([...real.reports, ...predicted.reports].map(({ tag }) => tag))) {
    const [theirs, ours] = [launches(real, tag, client), launches(predicted, tag, client)];
    const [onlyTheirs, onlyOurs] = [lacking(theirs, ours), lacking(ours, theirs)];
    if (onlyTheirs.length > 0 && onlyOurs.length > 0) {
      for (const name of Object.keys({ ...onlyTheirs[0], ...onlyOurs[0] })) {
        const [left, right] = [onlyTheirs[0][name], onlyOurs[0][name]];
        if (isDeepStrictEqual(left, right)) continue;
        const kind = name.split(" ")[0];
        yield { tag, kind, text: `${tag} ${name}: client ${show(left)}, mcplumb ${show(right)}` };
      }
    } else if (onlyTheirs.length > 0 && !isRightlyStopped(real, predicted)) {
      yield {
        tag,
        kind: "on",
        text: `${tag} works in the client, and mcplumb says that it does not`,
      };
    } else if (onlyOurs.length > 0) {
      yield {
        tag,
        kind: "on",
        text: `${tag} does not work in the client, and mcplumb says that it does`,
      };
    }
  }
}

/** Why mcplumb has said that it cannot start this server as the client would, if it has. */
function admittedGap(tag, { servers }) {
  const started = servers.filter(({ tags }) => tags.includes(tag));
  const failed = servers.filter(({ verdict }) => verdict.startsWith("fails"));
  return (started.length > 0 ? started : failed).flatMap(({ differs }) => differs)[0];
}

/** Each is `{ kind, text }`, with a `gap` where mcplumb has said that it cannot know. */
export function differences(client, real, predicted) {
  const found = [...serverDifferences(client, real, predicted)].map(({ tag, ...difference }) => ({
    ...difference,
    gap: admittedGap(tag, predicted),
  }));
  const verdicts = predicted.servers.map(({ verdict }) => verdict.split(/[: ]/)[0]);
  const isExplained =
    predicted.findings.some(({ severity }) => severity === "error") ||
    verdicts.includes("refused") ||
    (verdicts.includes("off") && !verdicts.includes("on")) ||
    verdicts.includes("fails");
  if (real.requests.length === 0 && !isExplained)
    found.push({ kind: "loads", text: "the client never asked the model; mcplumb has no error" });
  // Where the two differ over which servers are on, their tools can only differ too.
  if (predicted.cost && real.requests.length > 0 && found.every(({ kind }) => kind !== "on"))
    found.push(...toolDifferences(client, real.requests, predicted.cost));
  return found;
}

function fileText(content) {
  if (Buffer.isBuffer(content)) return `(UTF-16)\n${content.toString("utf16le")}`;
  if (typeof content !== "string") return JSON.stringify(content, null, 2);
  const marks = `${content.startsWith("\uFEFF") ? "(BOM)" : ""}${/\r/.test(content) ? "(CRLF)" : ""}`;
  return `${marks && `${marks}\n`}${content.replaceAll("\r", "")}`;
}

/** All that is needed to understand a disagreement. */
export function account(config, real, predicted) {
  const files = Object.entries(config.files).filter(([, content]) => content !== undefined);
  return [
    ...files.map(([file, content]) => `--- ${file}\n${fileText(content).trimEnd()}`),
    `--- in ${config.cwd}, with ${show(config.env)}`,
    `--- the client: status ${real.status}, ${real.requests.length} requests to the model`,
    `reached: ${[...new Set(real.reports.map(({ tag }) => tag))].sort().join(" ")}`,
    real.output.slice(-1500).trimEnd(),
    "--- mcplumb",
    ...predicted.servers.map(({ id, verdict }) => `${id}: ${verdict}`),
    ...predicted.findings.map(({ severity, code, message }) => `${severity} ${code}: ${message}`),
  ].join("\n");
}
