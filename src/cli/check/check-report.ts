import { bulletList, escapeMarkdown, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { areChecksOff } from "../../gate/checks/build-and-test.ts";
import { renderGateAlerts, renderGateChecks } from "../../gate/report.ts";
import type { GateCheck, GateResult } from "../../gate/result.ts";
import type { CheckedChange } from "./check-change.ts";

const RESULTS: Readonly<Record<GateCheck["result"], string>> = {
  passed: "passed",
  failed: "FAILED",
  "fails-on-base": "fails on the base too",
  "not-run": "not run",
};

/** Writes the report for a page: the verdict, the alerts, the repairs and the table of checks. */
export function renderCheckReport({ gate, repairs }: CheckedChange): Markdown {
  return joinBlocks(
    escapeMarkdown(verdictOf(gate)),
    gate && bulletList(renderGateAlerts(gate)),
    repairs.length > 0 && joinBlocks("Repairs:", bulletList(repairs.map(escapeMarkdown))),
    gate && renderGateChecks(gate),
  );
}

/** Writes the same as plain text, in which a path can be copied without Markdown's escapes. */
export function formatCheckReport({ gate, repairs }: CheckedChange): string {
  const { alerts = [], checks = [] } = gate ?? {};
  return joinBlocks(
    verdictOf(gate),
    bulletList(alerts),
    repairs.length > 0 && `Repairs:\n${bulletList(repairs)}`,
    checks.map(({ name, result, detail }) => `${RESULTS[result].padEnd(7)}  ${name}: ${detail}`).join("\n"),
    ...checks.map(({ name, output }) => output && `Output of ${name}:\n${output}`),
  );
}

function verdictOf(gate: GateResult | undefined): string {
  if (!gate) return "There is no change to check.";
  const hasAlerts = gate.alerts.length > 0;
  if (gate.passed && hasAlerts) return "The change passes, but look at this:";
  if (gate.passed) return areChecksOff(gate) ? "The change passes, but was not built or tested." : "The change passes.";
  const failed = gate.checks.filter(({ result }) => result === "failed").map(({ name }) => name);
  return `The change fails: ${failed.join("; ")}.${hasAlerts ? " Also look at this:" : ""}`;
}
