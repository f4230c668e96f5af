import { PermanentError, TransientError } from "../../base/errors.ts";
import { escapeMarkdown } from "../../base/markdown/markdown.ts";
import { readLocalSettings } from "../../config/local-settings.ts";
import { UsageError } from "../../config/usage-error.ts";
import { BYTES_CHECK } from "../../gate/checks/bytes.ts";
import { SIZE_CHECK } from "../../gate/checks/size.ts";
import type { GateCheck } from "../../gate/result.ts";
import { readNumberSources } from "../../jobs/changes/number-sources.ts";
import { skipGrammarOptimisation } from "../../syntax/parser.ts";
import { type CheckedChange, checkChange } from "../check/check-change.ts";
import { formatCheckReport, renderCheckReport } from "../check/check-report.ts";
import { createLocalRunner } from "../local/runner.ts";
import { readTicketFile } from "../local/ticket-file.ts";
import { printNotice, printResult } from "../terminal.ts";

interface CheckOptions {
  readonly repo: string;
  readonly base?: string;
  readonly staged?: boolean;
  readonly ticket?: string;
  readonly attach?: string[];
  readonly fix?: boolean;
  readonly byPerson?: boolean;
  readonly checks: boolean;
  readonly unsandboxed?: boolean;
  readonly config?: string;
  readonly json?: boolean;
}

/** `aea check` runs the gate on a change that a person or another assistant made, and exits with 1 if it fails. */
export async function checkCommand(options: CheckOptions): Promise<void> {
  if (options.attach && options.ticket === undefined) throw new UsageError("--attach needs --ticket.");
  skipGrammarOptimisation();
  try {
    const checked = await check(options);
    const { passed: ok = true, alerts = [], checks = [] } = checked.gate ?? {};
    printResult(options, { ok, alerts, report: renderCheckReport(checked) }, formatCheckReport(checked));
    suggestOptions(checks, options);
    if (!ok) process.exitCode = 1;
  } catch (error) {
    if (options.json && (error instanceof PermanentError || error instanceof TransientError))
      printResult(options, { ok: false, alerts: [], report: escapeMarkdown(error.message) }, "");
    throw error;
  }
}

function suggestOptions(checks: readonly GateCheck[], { fix, staged, byPerson }: CheckOptions): void {
  const failed = checks.filter(({ result }) => result === "failed");
  if (!fix && failed.some(({ name }) => name === BYTES_CHECK))
    printNotice(`aea check --fix restores encodings and line ends.${staged ? " Then stage the files again." : ""}`);
  if (!byPerson && failed.some(({ name, detail }) => name === SIZE_CHECK || detail.includes("only a person")))
    printNotice("If a person made this change or answers for it, add --by-person.");
}

async function check(options: CheckOptions): Promise<CheckedChange> {
  const { registries, secrets } = await readLocalSettings(process.env, options.config);
  const task = options.ticket === undefined ? undefined : await readTicketFile(options.ticket, options.attach ?? []);
  return checkChange({
    ...options,
    secrets,
    numberSources: task && (() => readNumberSources(task)),
    runner: options.checks ? () => createLocalRunner(registries, !options.unsandboxed) : undefined,
  });
}
