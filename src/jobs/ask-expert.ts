import { requestTo } from "../bus/topics.ts";
import { digest } from "../domain/digest.ts";
import { type Changed, type Outcome, outcomeSchema, type Verdict, verdictSchema } from "../domain/expert.ts";
import type { Change } from "../domain/workspace.ts";
import { expertRequestSchema, resultStep } from "./expert-worker.ts";
import type { Turn } from "./turn.ts";

/** An expert's change, and the recorded step that holds it. */
export interface Made {
  readonly step: string;
  readonly outcome: Changed;
}

export async function readMade({ site, job }: Turn, step: string): Promise<Made> {
  const outcome = await site.store.steps.read(job.id, step, outcomeSchema);
  if (outcome.status !== "changed") throw new Error(`Step ${step} of job ${job.id} holds no change.`);
  return { step, outcome };
}

/** Whether the expert's invariants hold on a tree. An expert with none has nothing against it. */
export async function verify(turn: Turn, made: Made, revised: Change): Promise<Verdict> {
  const step = await ask(turn, "verify", made, revised);
  return step ? turn.site.store.steps.read(turn.job.id, step, verdictSchema) : { problems: [], deviations: [] };
}

/** The same change on a newer base, or undefined if the expert does not offer that. */
export async function redo(
  turn: Turn,
  made: Made,
  base: string,
): Promise<{ step: string; outcome: Outcome } | undefined> {
  const step = await ask(turn, "redo", made, { base, patch: "" });
  return step ? { step, outcome: await turn.site.store.steps.read(turn.job.id, step, outcomeSchema) } : undefined;
}

async function ask(
  { site, job }: Turn,
  service: "verify" | "redo",
  made: Made,
  change: Change,
): Promise<string | undefined> {
  const expert = site.experts.find(({ name }) => name === job.expert);
  if (!expert?.[service]) return undefined;
  const request = { memo: made.outcome.memo, ...change };
  const step = `${service}-request:${digest([request, job.retry.count])}`;
  await site.store.steps.once(job.id, step, expertRequestSchema, async () => request);
  await site.bus.request(requestTo(expert.name, service), { job: job.id, step });
  return resultStep(step);
}
