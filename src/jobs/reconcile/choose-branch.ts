import { PermanentError } from "../../base/errors.ts";
import { ticketChanged } from "../../bus/topics.ts";
import { type Outcome, outcomeSchema } from "../../domain/expert.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { askExpertToRedo, askExpertToVerify, readRecordedChange } from "../changes/ask-expert.ts";
import { jobBranchName } from "../changes/naming.ts";
import { attributeDeviations, runRecordedGate } from "../changes/validate-tree.ts";
import { requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { endWithPull } from "../lifecycle/pull-end.ts";
import { configuredRepoOf } from "../services.ts";
import { CARRIED_MEMO } from "./carried-change.ts";
import { parseChangeTrailer } from "./commit-trailer.ts";
import { mayBeOwnPull, recoverPull } from "./recover-pull.ts";

const MOST_BRANCHES = 50;
const ADOPTED_STEP = "adopted";

/**
 * Gives a job that has pushed nothing its branch: the first of `aea/KEY`, `aea/KEY-2`, … that has neither commits nor a
 * pull request. But the forge may know more than a database that was restored from a backup. Then the job adopts the
 * pull request that is there, and ends if that has ended.
 */
export async function chooseBranch(leased: LeasedJob, outcome: Outcome): Promise<void> {
  const { services, job } = leased;
  if (job.work || job.landing) return recoverPull(leased);
  const configured = configuredRepoOf(services, job);
  const mirror = await configured.mirror();
  let ended: PullRequest | undefined;
  for (let number = 1; number <= MOST_BRANCHES; number++) {
    const branch = jobBranchName(services.policy.git.branchPrefix, job.ticket, number);
    const [pull, [head]] = await Promise.all([configured.forge.findPull(branch), mirror.fetch([branch])]);
    const owner = pull && (await services.store.jobs.byPull(configured.name, pull.number));
    const isForgotten = pull && mayBeOwnPull(pull) && (!owner || owner.id === job.id);
    if (pull?.state === "open") {
      if (isForgotten && (await adoptBranch(leased, pull, outcome))) return;
      if (outcome.status !== "changed") return;
      throw new PermanentError(`${pull.url} is open from ${branch}, and is not this job's. Merge or close it first.`);
    }
    // People who ask for a retry want a new pull request, unless this very job had chosen the branch.
    const isFirstTry = job.retry.count === 0 && !job.actions.some(({ action }) => action === "retry");
    if (pull) ended = isForgotten && (isFirstTry || job.branch === branch) ? pull : undefined;
    if (pull || head) continue;
    if (!ended) return outcome.status === "changed" ? leased.update({ branch }) : undefined;
    await adoptBranch(leased, ended, outcome);
    await leased.update({ branch: ended.branch, base: ended.base, pull: { number: ended.number, url: ended.url } });
    return endWithPull(leased, ended);
  }
  throw new PermanentError(`${job.ticket} has had ${MOST_BRANCHES} branches, which is the limit.`);
}

/**
 * Records a pull request's branch as the job's work, and pushes nothing. If the ticket has changed since that was
 * written, it is worked again from there. Returns false if the branch has no commit of AEA's.
 */
async function adoptBranch(leased: LeasedJob, pull: PullRequest, outcome: Outcome): Promise<boolean> {
  const { services, job } = leased;
  const mirror = await configuredRepoOf(services, job).mirror();
  const [baseHead, head] = await mirror.fetch([pull.base, pull.branch]);
  const fork = baseHead && head && (await mirror.mergeBase(head, baseHead));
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
  // The event can go first: the classifier waits for the lease, and then starts another run.
  if (isOutdated) await services.bus.publish(ticketChanged, { ticket: job.ticket, repo: job.repo });
  // The job keeps its base, so that the next read of the branch sees a retargeting and looks for strays.
  await leased.update({
    adopted,
    ...(isOutdated && { state: "received" }),
    branch: pull.branch,
    fork: undefined,
    pull: { number: pull.number, url: pull.url },
    work: { commits, head, run: run.number, made: made.step, gate, gated: head, ...found },
    shown: { ...job.shown, draft: pull.draft, reviewers: true },
  });
  return true;
}
