import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { escapeMarkdown } from "../../base/markdown/markdown.ts";
import { RetryLater } from "../../bus/retry-later.ts";
import { expertRequestTopic, outcomeReady, type RunMessage } from "../../bus/topics.ts";
import type { MessageHandler } from "../../bus/worker.ts";
import { type Expert, expertVerdictSchema, type Outcome, outcomeSchema } from "../../domain/expert.ts";
import type { Mirror } from "../../workspace/git/repository.ts";
import { withChangeTester } from "../changes/change-tester.ts";
import { testerOptionsFor } from "../changes/job-tester.ts";
import { type Job, requireJobField } from "../job.ts";
import { followUpOutcome } from "../reconcile/missed-merge.ts";
import { configuredRepoOf, modelForJob, type Services } from "../services.ts";
import { throwIfStopped, withCancellation } from "./cancellation.ts";
import { buildExpertTask } from "./expert-task.ts";
import { abandonJob } from "./job-errors.ts";

/** The input of `verify` (the revised tree, as a patch on a commit of the base) and of `redo` (the new base alone). */
export const expertRequestSchema = z.object({ memo: z.unknown().optional(), base: z.string(), patch: z.string() });
type ExpertRequest = z.infer<typeof expertRequestSchema>;

export const outcomeStep = (run: number): string => `work:${run}`;
export const resultStep = (request: string): string => request.replace("-request:", ":");

/**
 * Creates the handler that runs an expert on a job and records its outcome for delivery. It takes no lease on the
 * ticket, so the job can be stopped meanwhile.
 */
export function createExpertWorker(services: Services, expert: Expert): MessageHandler<RunMessage> {
  const { store, bus } = services;
  return {
    async handle(message) {
      const job = await store.jobs.byId(message.job);
      if (!job || !isWaitingForRun(job, message.run) || (await store.stopRequests.get(job.ticket))?.job === job.id)
        return;
      await store.leases.hold(`task:${job.id}`, (lease) => {
        const watched = withCancellation(services, async () => {
          await throwIfStopped(services, job);
          await lease.confirm();
          if (!isWaitingForRun(await store.jobs.byId(job.id), message.run))
            throw new RetryLater("The job has moved on.", 0);
        });
        return store.steps.once(job.id, outcomeStep(message.run), outcomeSchema, () =>
          orFailed(runExpert(watched, expert, job)),
        );
      });
      await bus.publish(outcomeReady, message);
    },
    abandon: async (message, error) => abandonJob(services, await store.jobs.byId(message.job), error),
  };
}

export function isWaitingForRun(job: Job | undefined, run: number): boolean {
  return job?.state === "working" && job.run?.number === run;
}

/** Answers `verify` and `redo` requests from the bus, if the expert offers them. */
export function serveExpertRequests(services: Services, { name, verify, redo }: Expert): void {
  function answer<T>(
    service: "verify" | "redo",
    schema: z.ZodType<T>,
    act: (request: ExpertRequest, mirror: Mirror, job: Job) => Promise<T>,
  ): void {
    services.bus.respond(expertRequestTopic(name, service), async (message) => {
      const job = await services.store.jobs.byId(message.job);
      if (!job) throw new PermanentError(`There is no job ${message.job}.`);
      const request = await services.store.steps.read(job.id, message.step, expertRequestSchema);
      await services.store.steps.once(job.id, resultStep(message.step), schema, async () =>
        act(request, await mirrorWith(services, job, request.base), job),
      );
    });
  }

  if (verify) {
    answer("verify", expertVerdictSchema, async ({ memo, ...change }, mirror) =>
      verify(memo, { base: mirror.snapshot(change.base), revised: mirror.snapshot(await mirror.treeOf(change)) }),
    );
  }
  if (redo) {
    answer("redo", outcomeSchema, ({ memo, base }, mirror, job) =>
      orFailed(
        mirror.withWorkspace(base, (workspace) => redo(memo, { workspace, model: modelForJob(services, job, name) })),
      ),
    );
  }
}

async function runExpert(services: Services, expert: Expert, job: Job): Promise<Outcome> {
  const { base } = requireJobField(job, "run");
  const mirror = await mirrorWith(services, job, base);
  const followUp = await followUpOutcome(services, job, mirror);
  if (followUp) return followUp;
  return withChangeTester(testerOptionsFor(services, job, mirror, base), (tester) =>
    mirror.withWorkspace(base, async (workspace) =>
      expert.work(await buildExpertTask(services, job, workspace, tester)),
    ),
  );
}

/** Returns the job's mirror, after a fetch if this replica has not seen the commit yet. */
async function mirrorWith(services: Services, job: Job, commit: string): Promise<Mirror> {
  const mirror = await configuredRepoOf(services, job).mirror();
  if (!(await mirror.has(commit))) await mirror.fetch([requireJobField(job, "base")]);
  return mirror;
}

async function orFailed(outcome: Promise<Outcome>): Promise<Outcome> {
  try {
    return await outcome;
  } catch (error) {
    if (error instanceof PermanentError) return { status: "failed", report: escapeMarkdown(error.message) };
    throw error;
  }
}
