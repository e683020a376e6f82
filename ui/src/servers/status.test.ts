import { expect, test } from "vitest";
import type { ProbeReport, ServerRow } from "../api/bindings";
import { finding, overview, serverRow } from "../testing/samples";
import type { Health } from "./health";
import { findingsOf, statusOf, tokensOf } from "./status";

const REPORT: ProbeReport = {
  client: "cline",
  name: "db",
  ok: true,
  protocol: "2025-11-25",
  transport: "stdio",
  identity: null,
  startupMs: 5,
  tools: [
    { name: "read", description: "", tokens: 30 },
    { name: "write", description: "", tokens: 50 },
  ],
  findings: [],
};

const checked = (differences: Partial<ProbeReport> = {}): Health => ({
  fingerprint: "f1",
  report: { ...REPORT, ...differences },
});

test.each<[string, Partial<ServerRow>, Health | undefined, string, string]>([
  ["not checked", {}, undefined, "unknown", "On"],
  ["being checked", {}, { fingerprint: "f1", running: new AbortController() }, "busy", "Checking…"],
  ["working", {}, checked(), "good", "2 tools"],
  [
    "working with a warning",
    {},
    checked({ findings: [finding({ severity: "warning" })] }),
    "warn",
    "2 tools",
  ],
  ["working with an error", {}, checked({ findings: [finding()] }), "bad", "2 tools"],
  ["failing", {}, checked({ ok: false }), "bad", "Failed"],
  ["beyond checking", {}, { fingerprint: "f1", problem: finding() }, "bad", "Failed"],
  ["off since its check", { enabled: false }, checked(), "off", "Off"],
  ["not accepted", { needsAcceptance: true }, checked({ ok: false }), "warn", "Not accepted"],
])("the status of a server that is %s", (_, differences, health, tone, label) => {
  expect(statusOf(overview(), serverRow(differences), health)).toEqual({ tone, label });
});

test("an error in its entry outweighs a check that passed", () => {
  expect(statusOf(overview({ findings: [finding()] }), serverRow(), checked())).toEqual({
    tone: "bad",
    label: "Invalid",
  });
});

test("a namesake's findings are not a server's own", () => {
  const own = finding();
  const others = [{ project: "/home/al/app" }, { client: "codex" }, { file: "/other.json" }].map(
    finding,
  );
  expect(findingsOf(overview({ findings: [...others, own] }), serverRow())).toEqual([own]);
});

test("a tool that is switched off costs no tokens", () => {
  expect(tokensOf(serverRow(), REPORT)).toBe(80);
  expect(tokensOf(serverRow({ disabledTools: ["write"] }), REPORT)).toBe(30);
});
