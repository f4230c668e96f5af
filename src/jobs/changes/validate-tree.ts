import { digest } from "../../base/digest.ts";
import { bulletList, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import type { ExpertVerdict } from "../../domain/expert.ts";
import { gateResultSchema } from "../gate-result.ts";
import { type JobWork, requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { askExpertToVerify, type RecordedChange } from "./ask-expert.ts";
import type { JobBranch } from "./branch.ts";
import { checkTree, describeFailedGate } from "./check-and-commit.ts";
import { testerOptionsFor } from "./job-tester.ts";
import { linesWithNumbers, numberSourcesBeside } from "./number-sources.ts";

export interface TreeToValidate {
  readonly tree: string;
  readonly made: RecordedChange;
  /** The commit that the gate compares the tree with: what it holds already is not ours to answer for. */
  readonly from: string;
  /** The newest commit of the base that the tree holds. */
  readonly fork: string;
  /** What reviewers have written, for a round that answers them. */
  readonly comments?: readonly string[];
  /** Who is named if a value comes to differ from the ticket. */
  readonly askedBy: (deviation: ExpertVerdict["deviations"][number]) => readonly string[];
}

export type TreeFindings = Pick<
  JobWork,
  "gate" | "gated" | "made" | "open" | "problems" | "deviations" | "reviewNumbers"
>;

export type TreeValidation =
  { readonly passed: true; readonly findings: TreeFindings } | { readonly passed: false; readonly why: Markdown };

/**
 * Decides whether a tree may be pushed, by the gate and then by the expert's own invariants. Every tree passes through
 * here, whoever wrote it.
 */
export async function validateTree(
  leased: LeasedJob,
  branch: JobBranch,
  candidate: TreeToValidate,
): Promise<TreeValidation> {
  const { work } = leased.job;
  const { tree, made, from, fork, askedBy, comments = [] } = candidate;
  const reviewNumbers = linesWithNumbers([...(work?.reviewNumbers ?? []), ...comments]);
  const askExpert = (): Promise<Required<ExpertVerdict>> =>
    askExpertToVerify(leased, branch.mirror, made, { base: fork, tree });
  // Where a site may be open the expert goes first, since its answer decides whether the tree must build.
  const early = made.outcome.open?.length || work?.open.length ? await askExpert() : undefined;
  const gate = await runRecordedGate(
    leased,
    { ...branch, fork },
    {
      from,
      tree,
      made,
      reviewNumbers,
      isPartial: early !== undefined && early.open.length > 0,
    },
  );
  if (!gate.passed) return { passed: false, why: describeFailedGate(gate) };

  const verdict = early ?? (await askExpert());
  const broken = verdict.problems.filter((problem) => !work?.problems.includes(problem));
  if (broken.length > 0) {
    return { passed: false, why: joinBlocks("The change would leave the code inconsistent.", bulletList(broken)) };
  }
  // Otherwise a revision could get round the build by deleting a site.
  if (made.step === work?.made && verdict.open.length > work.open.length) {
    return {
      passed: false,
      why: joinBlocks("The change would undo a site that is written. Open:", bulletList(verdict.open)),
    };
  }
  return {
    passed: true,
    findings: {
      gate,
      gated: undefined,
      made: made.step,
      reviewNumbers,
      ...attributeDeviations(verdict, work, askedBy),
    },
  };
}

interface TreeForGate extends Pick<TreeToValidate, "from" | "tree" | "made">, Pick<JobWork, "reviewNumbers"> {
  readonly isPartial: boolean;
}

/**
 * Runs the gate on what differs between `from` and `tree`, and records the result so that each input is checked once. A
 * partial tree is not built. The alerts cover the whole pull request, so that a round neither hides an earlier one nor
 * keeps one that it has settled.
 */
export function runRecordedGate(
  { services, job }: LeasedJob,
  { mirror, baseHead, fork }: JobBranch,
  { from, tree, made, isPartial, reviewNumbers }: TreeForGate,
): Promise<JobWork["gate"]> {
  const trees = { base: from, tree, settingsFrom: baseHead };
  const step = `gate:${digest([trees, job.retry.count])}${isPartial ? ":partial" : ""}`;
  return services.store.steps.once(job.id, step, gateResultSchema, async () => {
    const { protectedPaths, ...options } = testerOptionsFor(services, job, mirror, from, reviewNumbers);
    const numberSources = await numberSourcesBeside(made.outcome, options.numberSources, { repository: mirror, tree });
    const input = {
      ...options,
      ...trees,
      fork,
      policy: { protectedPaths },
      numberSources,
      isPartial,
      listsChecked: !numberSources,
    };
    const gate = await checkTree(input);
    if (!gate.passed || from === fork) return gate;
    const whole = await checkTree({ ...input, base: fork, commands: { skipped: "The round has run them." } });
    return { ...gate, alerts: [...new Set([...whole.alerts, ...gate.alerts])] };
  });
}

/**
 * Adds to each deviation from the ticket the names of those who asked for it. One that was there before keeps its
 * names.
 */
export function attributeDeviations(
  { open, problems, deviations }: Required<ExpertVerdict>,
  before: JobWork | undefined,
  askedBy: TreeToValidate["askedBy"],
): Pick<JobWork, "open" | "problems" | "deviations"> {
  return {
    open,
    problems,
    deviations: deviations.map((now) => {
      const earlier = before?.deviations.find(
        ({ subject, inCode }) => subject === now.subject && inCode === now.inCode,
      );
      return { ...now, askedBy: earlier?.askedBy ?? askedBy(now) };
    }),
  };
}

/**
 * Checks a head that is on the branch already, and returns the job's new `work`. Nothing can be refused at this point,
 * only shown. `authors` are named for values that have come to differ from the ticket.
 */
export async function recheckHead(
  leased: LeasedJob,
  branch: JobBranch,
  made: RecordedChange,
  authors: readonly string[],
): Promise<JobWork> {
  const { mirror, head, fork } = branch;
  const before = requireJobField(leased.job, "work");
  const verdict = await askExpertToVerify(leased, mirror, made, { base: fork, tree: head });
  const work = { ...before, head, made: made.step, ...attributeDeviations(verdict, before, () => authors) };

  // A partial change was never built. It is once people have finished it, and again for as long as that fails.
  const awaitsBuild = before.open.length > 0 || !before.gate.passed;
  if (!awaitsBuild || work.open.length > 0) return work;
  return {
    ...work,
    gate: await runRecordedGate(leased, branch, { from: fork, tree: head, made, isPartial: false }),
    gated: head,
  };
}
