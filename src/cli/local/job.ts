import { routeTicket } from "../../agents/classifier/route.ts";
import { PermanentError } from "../../base/errors.ts";
import { fencedCode, joinBlocks } from "../../base/markdown/markdown.ts";
import { lazyAsync } from "../../base/memoize.ts";
import type { ChangeTester } from "../../domain/change-tester.ts";
import type { ChangedOutcome, Expert, Outcome, Task } from "../../domain/expert.ts";
import { labelValue } from "../../domain/labels.ts";
import { translatorFor } from "../../domain/language.ts";
import type { Model } from "../../domain/model.ts";
import { findWrittenPasswords, scrubbingPasswords } from "../../gate/passwords.ts";
import { describeDeviation, renderChangeReport } from "../../jobs/changes/change-report.ts";
import { type ChangeTesterOptions, withChangeTester } from "../../jobs/changes/change-tester.ts";
import { checkTree, commitTree, describeFailedGate } from "../../jobs/changes/check-and-commit.ts";
import { jobBranchName } from "../../jobs/changes/naming.ts";
import { numberSourcesBeside, readNumberSources } from "../../jobs/changes/number-sources.ts";
import { recordInMemory } from "../../jobs/changes/step-recorder.ts";
import { policySchema } from "../../jobs/policy.ts";
import { resolveFolder } from "../../jobs/target.ts";
import { withRepositoryNotes } from "../../model/repository-notes.ts";
import { createScrubber } from "../../telemetry/scrub.ts";
import type { LocalRepository } from "../../workspace/git/repository.ts";
import { commandsFor, type LocalCommands } from "./runner.ts";

const REPORT_LIMIT = 60_000;
const MAX_APPROVALS = 3;

export interface LocalJob extends Pick<Task, "ticket" | "download">, Pick<ChangeTesterOptions, "secrets" | "search"> {
  /** Absent if the user has turned the checks off. */
  readonly runner?: () => Promise<LocalCommands>;
  modelFor(role: string): Model | undefined;
  readonly experts: readonly Expert[];
  readonly threshold: number | undefined;
  /** The user approves in advance whatever plan comes up. */
  readonly approve: boolean;
}

export interface LocalResult {
  /** `partial` is a change with open sites. */
  readonly status: Outcome["status"] | "partial";
  readonly branch: string | null;
  readonly report: string;
}

/**
 * Takes a ticket to a commit on a new local branch, for `aea run`. It follows the service's steps (route, work, gate,
 * commit), with no bus, store or forge.
 */
export async function runLocalJob(repository: LocalRepository, job: LocalJob): Promise<LocalResult> {
  const label = labelValue(job.ticket, "branch");
  const base = label
    ? ((await repository.resolve(label)) ?? (await repository.resolve(`origin/${label}`)))
    : await repository.resolve("HEAD");
  if (!base)
    throw new PermanentError(
      label ? `The ticket names the branch ${label}, which is not here.` : "The repository has no commit.",
    );

  const options = {
    ...job,
    repository,
    base,
    commands: await commandsFor(job.runner, repository.snapshot(base)),
    protectedPaths: [],
    numberSources: lazyAsync(() => readNumberSources(job)),
    once: recordInMemory(),
  };
  const outcome = await withChangeTester(options, (tester) => routeAndWork(repository, base, job, tester));
  const result =
    outcome.status === "changed" ? await commitChange(repository, job, options, outcome) : resultWithoutChange(outcome);
  return { ...result, report: createScrubber(job.secrets)(result.report) };
}

async function routeAndWork(
  repository: LocalRepository,
  base: string,
  job: LocalJob,
  tester: ChangeTester,
): Promise<Outcome> {
  const { ticket, experts, download } = job;
  const threshold = job.threshold ?? policySchema.parse({}).confidenceThreshold;
  const files = repository.snapshot(base);
  function taskBasicsFor(role: string): Pick<Task, "ticket" | "folder" | "model"> {
    const model = job.modelFor(role);
    return { ticket, folder: resolveFolder(ticket), model: model && withRepositoryNotes(model, files) };
  }
  const { decision } = await routeTicket({
    ...taskBasicsFor("classifier"),
    files,
    index: tester.index,
    experts,
    threshold,
  });
  if (!("expert" in decision)) return decision;

  const { expert, triage } = decision;
  const work = (plan?: Task["plan"]): Promise<Outcome> =>
    repository.withWorkspace(base, (workspace) =>
      expert.work({ ...taskBasicsFor(expert.name), workspace, tester, download, triage, plan }),
    );
  let outcome = await work();
  // A change can outgrow its plan and come back for approval, but not without end.
  for (let round = 0; job.approve && outcome.status === "needs-approval" && round < MAX_APPROVALS; round++) {
    outcome = await work({ memo: outcome.memo, approved: true });
  }
  const { verify } = expert;
  if (outcome.status !== "changed" || !verify || expert.offers?.("verify", outcome) === false) return outcome;
  // A recipe has read its own code back already.
  if (outcome.numbersTraced) return outcome;
  const { change, memo, alerts } = outcome;
  const { deviations } = await tester.withWorkspace(change, (revised) => verify(memo, { base: files, revised }));
  return {
    ...outcome,
    alerts: [...deviations.map((each) => describeDeviation(translatorFor(ticket), each)), ...alerts],
  };
}

function resultWithoutChange(outcome: Exclude<Outcome, ChangedOutcome>): LocalResult {
  const attempt = outcome.status === "failed" && outcome.attempt && fencedCode(outcome.attempt, "diff");
  return { status: outcome.status, branch: null, report: joinBlocks(outcome.report, attempt) };
}

async function commitChange(
  repository: LocalRepository,
  job: LocalJob,
  options: Required<Omit<ChangeTesterOptions, "fork">>,
  outcome: ChangedOutcome,
): Promise<LocalResult> {
  const { base } = outcome.change;
  const { alerts, report: body, open = [] } = outcome;
  const isPartial = open.length > 0;
  const tree = await repository.treeOf(outcome.change);
  const numberSources = await numberSourcesBeside(outcome, options.numberSources, { repository, tree });
  const gate = await checkTree({ ...options, base, tree, isPartial, numberSources, listsChecked: !numberSources });
  if (!gate.passed) return { status: "failed", branch: null, report: describeFailedGate(gate) };

  const { git } = policySchema.parse({});
  const author = (await repository.identity()) ?? git.author;
  const scrub = scrubbingPasswords(createScrubber(job.secrets), findWrittenPasswords((await numberSources?.()) ?? []));
  const content = { tree, parents: [base], key: job.ticket.key, title: outcome.title, scrub };
  const commit = await commitTree(repository, { ...git, author }, content);
  const status = isPartial ? "partial" : "changed";
  const report = await renderChangeReport({
    open,
    alerts,
    body,
    gate,
    repository,
    from: base,
    to: tree,
    limit: REPORT_LIMIT,
    t: translatorFor(job.ticket),
  });
  for (let number = 1; ; number++) {
    const branch = jobBranchName(git.branchPrefix, job.ticket.key, number);
    if (await repository.createBranch(branch, commit)) return { status, branch, report: scrub(report) };
  }
}
