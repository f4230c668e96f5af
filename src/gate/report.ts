import { escapeMarkdown, fencedCode, joinBlocks, type Markdown, markdownTable } from "../base/markdown/markdown.ts";
import type { GateCheck, GateResult } from "./result.ts";

const RESULTS: Readonly<Record<GateCheck["result"], Markdown>> = {
  passed: "passed",
  failed: "**failed**",
  "fails-on-base": "fails on the base too",
  "not-run": "not run",
};

/** Renders the gate's alerts, without those that an expert's own alerts, `shown`, already hold. */
export function renderGateAlerts({ alerts }: GateResult, shown: readonly Markdown[] = []): Markdown[] {
  return alerts.map(escapeMarkdown).filter((alert) => !shown.some((other) => other.includes(alert)));
}

/** Renders a table of the checks and their results, and then the output of the commands that failed. */
export function renderGateChecks({ checks }: GateResult): Markdown {
  const rows = checks.map(({ name, result, detail }) => [
    escapeMarkdown(name),
    RESULTS[result],
    escapeMarkdown(detail),
  ]);
  const outputs = checks.map(
    ({ name, output }) => output && joinBlocks(`Output of ${escapeMarkdown(name)}:`, fencedCode(output)),
  );
  return joinBlocks(markdownTable(["Check", "Result", "Detail"], rows), ...outputs);
}
