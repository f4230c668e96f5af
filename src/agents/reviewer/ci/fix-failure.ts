import { z } from "zod";
import { cutLog } from "../../../base/cut-log.ts";
import { digest } from "../../../base/digest.ts";
import { PermanentError } from "../../../base/errors.ts";
import { escapeMarkdown, type Markdown } from "../../../base/markdown/markdown.ts";
import type { Validated } from "../../../base/validate-json.ts";
import type { CiRun } from "../../../domain/forge.ts";
import type { Model } from "../../../domain/model.ts";
import { type Change, modificationSchema } from "../../../domain/workspace.ts";
import type { JobBranch } from "../../../jobs/changes/branch.ts";
import { requireJobField } from "../../../jobs/job.ts";
import type { LeasedJob } from "../../../jobs/lifecycle/leased-job.ts";
import { modelForJob } from "../../../jobs/services.ts";
import { enqueueReplies } from "../outbox.ts";
import { gatherRevisionBackground } from "../prompt-material.ts";
import {
  describeRefusal,
  MAX_REVISION_TURNS,
  pushRound,
  type Revision,
  tryRevision,
  withRevisionWorkspace,
} from "../revision.ts";

const LONGEST_LOG = 12_000;
const MOST_LOGS = 4;

export interface CiFailure {
  readonly run: CiRun;
  readonly log: string | undefined;
}

interface CiFix {
  readonly cause: string;
  /** Absent if the model found no fix that passes the gate. */
  readonly revision?: Revision;
}

const fixSchema = z.object({
  cause: z.string(),
  giveUp: z.boolean().default(false),
  modifications: z.array(modificationSchema).default([]),
});

/**
 * Has the model fix what CI found, and pushes the fix. Returns why not, if it cannot. `keys` mark the failures as
 * handled.
 */
export async function fixCi(
  leased: LeasedJob,
  branch: JobBranch,
  { failures, names, keys }: { failures: readonly CiFailure[]; names: Markdown; keys: readonly string[] },
): Promise<Markdown | undefined> {
  const logs = failures.flatMap(({ run, log }) =>
    log === undefined ? [] : [{ name: run.name, log: cutLog(log, LONGEST_LOG) }],
  );
  if (logs.length === 0) return "Its log is on a server that AEA is not set up to read.";
  const model = modelForJob(leased.services, leased.job, "reviewer", branch.mirror.snapshot(branch.baseHead));
  if (!model) return "No model is set up to work out a fix.";

  const fix = await askForFix(leased, branch, model, logs.slice(0, MOST_LOGS)).catch((error: unknown): CiFix => {
    if (error instanceof PermanentError) return { cause: error.message.slice(0, 600) };
    throw error;
  });
  if (!fix.revision) return escapeMarkdown(fix.cause);

  const commit = requireJobField(leased.job, "work").commits.length;
  const reply = { mark: `ci:${digest(keys)}`, body: `${names} failed. ${escapeMarkdown(fix.cause)}`, commit };
  const review = enqueueReplies(leased.job.review, [reply], keys);
  await pushRound(leased, branch, fix.revision, {
    cause: "ci",
    summary: `Fixed ${names}.`,
    title: "Fix the failure in CI",
    review,
  });
  return undefined;
}

async function askForFix(
  leased: LeasedJob,
  branch: JobBranch,
  model: Model,
  logs: readonly { name: string; log: string }[],
): Promise<CiFix> {
  const known = requireJobField(leased.job, "work").deviations;
  const variables = { ...(await gatherRevisionBackground(leased, branch, branch.head)), logs };

  async function evaluate(
    { cause, giveUp, modifications }: z.infer<typeof fixSchema>,
    change: Change,
  ): Promise<Validated<CiFix>> {
    if (giveUp || (modifications.length === 0 && change.patch === "")) return { value: { cause } };
    const result = await tryRevision(leased, branch, { change, modifications, account: [cause], askedBy: () => [] });
    if ("why" in result) return { complaint: describeRefusal(result.why) };
    // Nobody asked for this revision, so it may not change a value from the ticket to make a test pass.
    const deviation = result.findings.deviations.find(
      ({ subject, inCode, inTicket }) =>
        inTicket !== undefined && !known.some((old) => old.subject === subject && old.inCode === inCode),
    );
    if (deviation)
      return { complaint: `It changes ${deviation.subject}, which the ticket gives as ${deviation.inTicket}.` };
    return { value: { cause, revision: result } };
  }

  return withRevisionWorkspace(leased, branch, branch.head, (workspace, tools) =>
    model.ask({
      prompt: "fix-ci",
      variables,
      schema: fixSchema,
      tools,
      maxTurns: MAX_REVISION_TURNS,
      evaluate: async (answer) => evaluate(answer, await workspace.change()),
    }),
  );
}

/** Signs of trouble with the machine or the network, which no change to the code would fix. */
const INFRASTRUCTURE = [
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN)\b/,
  /connection (reset by peer|timed out)|TLS handshake timeout|i\/o timeout/i,
  /could not resolve host|temporary failure in name resolution/i,
  /\b(502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out|429 Too Many Requests)\b/i,
  /no space left on device|remote end hung up unexpectedly/i,
  /lost communication with the server|runner has received a shutdown signal/i,
  /agent went offline|ChannelClosedException/,
  // Another process, usually a virus scanner, had the file open.
  /being used by another process|\bLNK1168\b/i,
];

const COMPILER_ERROR = /:\d+(:\d+)?: (fatal )?error\b|\berror (C|CS|TS)\d{4}\b|\bLNK20(01|19)\b|undefined reference to/;

/**
 * Whether a failed job's log suggests that a re-run may pass. A log with a compiler's error never does, whatever else
 * went wrong.
 */
export function looksFlaky(log: string): boolean {
  return !COMPILER_ERROR.test(log) && INFRASTRUCTURE.some((sign) => sign.test(log));
}
