import { existsSync } from "node:fs";
import { PermanentError, TransientError } from "../../base/errors.ts";
import { escapeMarkdown } from "../../base/markdown/markdown.ts";
import { readLocalSettings } from "../../config/local-settings.ts";
import { ENV_FILE, SERVICE_SETTINGS_FILE } from "../../config/read-files.ts";
import { findRetryLabel } from "../../domain/labels.ts";
import { builtInExperts } from "../../service/experts.ts";
import { createLocalSearch } from "../../service/lazy-search.ts";
import { skipGrammarOptimisation } from "../../syntax/parser.ts";
import { withLocalRepository } from "../../workspace/git/local.ts";
import { type LocalResult, runLocalJob } from "../local/job.ts";
import { createLocalModels } from "../local/models.ts";
import { createLocalRunner } from "../local/runner.ts";
import { readTicketFile } from "../local/ticket-file.ts";
import { printNotice, printResult } from "../terminal.ts";

interface RunOptions {
  readonly repo: string;
  readonly ticket: string;
  readonly attach?: string[];
  readonly config?: string;
  readonly fresh?: boolean;
  readonly checks: boolean;
  readonly unsandboxed?: boolean;
  readonly approve?: boolean;
  readonly json?: boolean;
}

/** `aea run` works one ticket file on a local repository, commits the change to a new branch and prints the report. */
export async function runTicketCommand(options: RunOptions): Promise<void> {
  skipGrammarOptimisation();
  const result = await runTicket(options).catch((error: unknown): LocalResult => {
    if (!options.json || !(error instanceof PermanentError || error instanceof TransientError)) throw error;
    printNotice(error.message);
    return { status: "failed", branch: null, report: escapeMarkdown(error.message) };
  });
  printResult(options, result, result.report);
  if (!options.json) console.error(`\n${lastLine(result)}`);
  if (result.status === "failed") process.exitCode = 1;
}

function lastLine({ status, branch }: LocalResult): string {
  if (!branch) return status;
  const where = `The change is on the branch ${branch}.`;
  return status === "partial" ? `${where} It is partial: write the open sites at the top of the report.` : where;
}

async function runTicket(options: RunOptions): Promise<LocalResult> {
  const settings = await readLocalSettings(process.env, options.config);
  const { env, secrets } = settings;
  if (!options.config && existsSync(SERVICE_SETTINGS_FILE))
    printNotice(
      `This folder's ${SERVICE_SETTINGS_FILE} and ${ENV_FILE} are read only with --config ${SERVICE_SETTINGS_FILE}.`,
    );
  const { ticket, download } = await readTicketFile(options.ticket, options.attach ?? []);
  const fresh = options.fresh ?? findRetryLabel(ticket) !== undefined;
  const modelFor = await createLocalModels(settings, { repo: options.repo, ticket: ticket.key, fresh });
  const { search, close } = createLocalSearch(settings.variables);
  const experts = builtInExperts(settings);
  const hasModel = experts.some(({ name }) => modelFor(name) !== undefined);
  const needsSandbox = hasModel && !options.unsandboxed;
  const job = {
    search,
    approve: options.approve ?? false,
    ticket,
    download,
    experts,
    modelFor,
    threshold: env.CLASSIFICATION_CONFIDENCE_THRESHOLD,
    runner: options.checks ? () => createLocalRunner(settings.registries, needsSandbox) : undefined,
    secrets,
  };
  return withLocalRepository(options.repo, (repository) => runLocalJob(repository, job)).finally(close);
}
