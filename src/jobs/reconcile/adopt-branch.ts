import { TransientError } from "../../base/errors.ts";
import { type Outcome, outcomeSchema } from "../../domain/expert.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { askExpertToRedo, askExpertToVerify, readRecordedChange } from "../changes/ask-expert.ts";
import { attributeDeviations, runRecordedGate } from "../changes/validate-tree.ts";
import { requireJobField } from "../job.ts";
import { type LeasedJob, sendBackToClassifier } from "../lifecycle/leased-job.ts";
import { configuredRepoOf } from "../services.ts";
import { CARRIED_MEMO } from "./carried-change.ts";
import { parseChangeTrailer } from "./commit-trailer.ts";

const ADOPTED_STEP = "adopted";

/**
 * Records a pull request's branch as the job's work, and pushes nothing. If the ticket has changed since that was
 * written, it is worked again from there. Returns false if the branch has no commit of AEA's.
 */
export async function adoptBranch(leased: LeasedJob, pull: PullRequest, outcome: Outcome): Promise<boolean> {
  const { services, job } = leased;
  const mirror = await configuredRepoOf(services, job).mirror();
  const [baseHead, head] = await mirror.fetch([pull.base, pull.branch]);
  const fork = baseHead && head && (await mirror.mergeBase(head, baseHead));
  // A merge moves the base, and may delete the branch, before the pull request says that it is merged.
  if (pull.state === "open" && (!head || fork === head))
    throw new TransientError(`${pull.url} is open, but has no commit left to merge.`);
  if (!fork) return false;
  const ahead = await mirror.log(baseHead, head);
  const adopted = ahead.map(parseChangeTrailer).findLast((trailer) => trailer !== undefined)?.job;
  const ours = ahead.filter((commit) => adopted !== undefined && parseChangeTrailer(commit)?.job === adopted);
  const [first] = ours;
  if (!first?.parents[0]) return false;

  const run = requireJobField(job, "run");
  const followed = ours.map(parseChangeTrailer).findLast((trailer) => trailer?.input)?.input;
  const isOutdated = followed !== undefined && !run.input.startsWith(followed);
  const change = await mirror.changeBetween(first.parents[0], first.id);
  const [title = ""] = first.message.replace(`${job.ticket}: `, "").split("\n");
  await services.store.steps.once(job.id, ADOPTED_STEP, outcomeSchema, async () =>
    outcome.status === "changed"
      ? { ...outcome, change, ...(isOutdated && { memo: CARRIED_MEMO }) }
      : { status: "changed" as const, change, title, alerts: [], report: "", memo: CARRIED_MEMO },
  );
  const recorded = await readRecordedChange(leased, ADOPTED_STEP);
  // The first commit lacks what later ones did for an edit of the ticket, which would then pass for a review's edit.
  const again = await askExpertToRedo(leased, recorded, fork);
  const made = again?.outcome.status === "changed" ? { step: again.step, outcome: again.outcome } : recorded;
  const branch = { mirror, head, baseHead, fork };
  const found = attributeDeviations(
    await askExpertToVerify(leased, mirror, made, { base: fork, tree: head }),
    undefined,
    () => [],
  );
  const gate = await runRecordedGate(leased, branch, {
    from: fork,
    tree: head,
    made,
    isPartial: found.open.length > 0,
  });
  const commits = ours.map(({ id }) => id);
  // The job keeps its base, so that the next read of the branch sees a retargeting and looks for strays.
  const taken = {
    adopted,
    branch: pull.branch,
    fork: undefined,
    pull: { number: pull.number, url: pull.url },
    work: { commits, head, run: run.number, made: made.step, gate, gated: head, ...found },
    shown: { ...job.shown, draft: pull.draft, reviewers: true },
  };
  await (isOutdated ? sendBackToClassifier(leased, taken) : leased.update(taken));
  return true;
}
