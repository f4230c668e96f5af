import { digest } from "../../base/digest.ts";
import { expertRequestTopic } from "../../bus/topics.ts";
import {
  type ChangedOutcome,
  type ExpertVerdict,
  expertVerdictSchema,
  type Outcome,
  outcomeSchema,
} from "../../domain/expert.ts";
import type { Change } from "../../domain/workspace.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { expertRequestSchema, resultStep } from "../lifecycle/expert-worker.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { isCarried } from "../reconcile/carried-change.ts";

/** An expert's change, and the recorded step that holds it. */
export interface RecordedChange {
  readonly step: string;
  readonly outcome: ChangedOutcome;
}

export async function readRecordedChange({ services, job }: LeasedJob, step: string): Promise<RecordedChange> {
  const outcome = await services.store.steps.read(job.id, step, outcomeSchema);
  if (outcome.status !== "changed") throw new Error(`Step ${step} of job ${job.id} holds no change.`);
  return { step, outcome };
}

/**
 * Asks whether the expert's invariants hold on a tree, and which sites are open in it. `base` is the tree without the
 * change. An expert with no `verify` has nothing against any tree, and cannot tell that an open site has been written.
 */
export async function askExpertToVerify(
  leased: LeasedJob,
  repository: Repository,
  made: RecordedChange,
  { base, tree }: { base: string; tree: string },
): Promise<Required<ExpertVerdict>> {
  const { change, open: leftOpen = [] } = made.outcome;
  const step = await requestFromExpert(leased, "verify", made, await repository.changeBetween(base, tree));
  if (!step) return { problems: [], deviations: [], open: leftOpen };
  const { open = [], ...verdict } = await leased.services.store.steps.read(leased.job.id, step, expertVerdictSchema);
  // Only an edit can close a site, so the expert's own tree has the list that came with it.
  const isUntouched =
    leftOpen.length > 0 && (await repository.changedFiles(await repository.treeOf(change), tree)).length === 0;
  return { ...verdict, open: isUntouched ? leftOpen : open };
}

/** Asks the expert for the same change on a newer base. Returns undefined if the expert does not offer that. */
export async function askExpertToRedo(
  leased: LeasedJob,
  made: RecordedChange,
  base: string,
): Promise<{ step: string; outcome: Outcome } | undefined> {
  const step = await requestFromExpert(leased, "redo", made, { base, patch: "" });
  return step
    ? { step, outcome: await leased.services.store.steps.read(leased.job.id, step, outcomeSchema) }
    : undefined;
}

/** Records a request as a step, sends it over the bus, and returns the name of the step that holds the result. */
async function requestFromExpert(
  { services, job }: LeasedJob,
  service: "verify" | "redo",
  made: RecordedChange,
  change: Change,
): Promise<string | undefined> {
  const expert = services.experts.find(({ name }) => name === job.expert);
  if (!expert?.[service] || isCarried(made.outcome) || expert.offers?.(service, made.outcome) === false)
    return undefined;
  const request = { memo: made.outcome.memo, ...change };
  const step = `${service}-request:${digest([request, job.retry.count])}`;
  await services.store.steps.once(job.id, step, expertRequestSchema, async () => request);
  await services.bus.request(expertRequestTopic(expert.name, service), { job: job.id, step });
  return resultStep(step);
}
