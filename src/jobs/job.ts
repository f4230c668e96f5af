import { z } from "zod";
import { expertVerdictSchema, triageSchema } from "../domain/expert.ts";
import { LANGUAGES } from "../domain/language.ts";
import { gateResultSchema } from "./gate-result.ts";
import { isAtWork, JOB_STATES } from "./states.ts";

// These schemas read what earlier versions stored: a new field needs a default or a migration.

const strings = z.array(z.string()).readonly();

/** One request to an expert. */
const runSchema = z.object({
  number: z.int(),
  /** How many retries had been asked for. */
  retry: z.int(),
  /** A digest of what the ticket said. */
  input: z.string(),
  /** The commit to work on. */
  base: z.string(),
  /** The recorded step with the change that this run revises. */
  revises: z.string().optional(),
  trace: z.record(z.string(), z.string()),
});

/** A plan that was put to people. */
const planSchema = z.object({
  memo: z.unknown().optional(),
  /** A digest of the ticket without its comments. An approval holds only for this. */
  ticket: z.string(),
  /** Comments that were there before the plan, or have been dealt with. None of them can decide. */
  passed: strings,
  approvedBy: z.string().optional(),
});

/** What is on the job's branch. */
const workSchema = z.object({
  /** The commits that we pushed, oldest first. */
  commits: strings,
  /** The branch's head when we last looked, which a person may have pushed. */
  head: z.string(),
  /** The last run whose outcome the branch holds. */
  run: z.int(),
  /** The recorded step with the expert's own change, before any revision. */
  made: z.string(),
  /** The gate's result for AEA's last commit, or for `gated` if that is set. */
  gate: gateResultSchema,
  /** The head on which the gate ran after a partial change was finished, unless we have pushed since. */
  gated: z.string().optional(),
  /** The last head that CI built and passed. */
  passedCi: z.string().optional(),
  /** The builds that passed on it, in Markdown. */
  passedBuilds: z.string().optional(),
  /** The sites that are still unwritten at `head`, in Markdown. */
  open: strings.default([]),
  /** The lines of reviewers' comments that hold a number, to which the gate may trace one in the code. */
  reviewNumbers: strings.optional(),
  problems: strings,
  deviations: z.array(expertVerdictSchema.shape.deviations.element.extend({ askedBy: strings })).readonly(),
});

const roundSchema = z.object({
  cause: z.enum(["review", "ci", "conflict", "ticket"]),
  summary: z.string(),
  /** What the reviewers were told had changed, one line each. */
  changes: z.array(z.string()).readonly().optional(),
  /** Which of `commits` it made, if any. */
  commit: z.int().optional(),
});

/** A comment in the outbox, which is yet to be posted on the pull request. */
const replySchema = z.object({
  mark: z.string(),
  thread: z.string().optional(),
  body: z.string(),
  /** Which of `commits` made the change that it announces. */
  commit: z.int().optional(),
});

const reviewSchema = z.object({
  rounds: z.array(roundSchema).readonly().default([]),
  /**
   * The keys of the comments and CI failures that have been handled. They are stored because a forge in an outage may
   * leave AEA's replies out of a listing.
   */
  handled: strings.default([]),
  outbox: z.array(replySchema).readonly().default([]),
  /** Accounts to ask for another review. */
  askAgain: strings.default([]),
});

/** What `work` and `review` become once the commit that is being pushed is on the branch. */
const landingSchema = z.object({ commit: z.string().optional(), work: workSchema, review: reviewSchema });

/** What the reviewer keeps between two reads of the pull request. */
const watchSchema = z.object({
  /** When the last complete read began, in epoch milliseconds. */
  readAt: z.number().default(0),
  /** The debounce of review comments: a digest of the new ones, and when the wait ends. */
  quiet: z.object({ comments: z.string(), until: z.number() }).optional(),
  /** The head and base that were last found to merge. */
  mergeable: z.string().optional(),
  /** It conflicts with its base, and waits for other pull requests. */
  queued: z.boolean().optional(),
  /** It has been brought up to date once for being the oldest in the queue. */
  tookTurn: z.boolean().optional(),
  /** A digest of people's comments when it was last brought up to date. */
  attention: z.string().optional(),
  /** How CI last stood, since when, and when to stop waiting for more. Times are in epoch milliseconds. */
  ci: z.object({ stamp: z.string(), since: z.number(), dueAt: z.number().optional() }).optional(),
  reruns: z.array(z.object({ commit: z.string(), name: z.string(), run: z.string(), at: z.number() })).default([]),
});

/** What the tracker, the forge and the chat have been told. */
const shownSchema = z.object({
  /**
   * The last state that all of them have been told of. States in which a worker is busy with the job are not recorded.
   */
  state: z.enum(JOB_STATES).optional(),
  status: z.string().optional(),
  stage: z.string().optional(),
  linked: z.boolean().optional(),
  pull: z.string().optional(),
  /** We made it a draft, and have yet to mark it ready. */
  draft: z.boolean().optional(),
  /** We made it a draft because its branch has stray commits. */
  blocked: z.boolean().optional(),
  /** Whether the pull request is shown as partial. Absent if it never was. */
  partial: z.boolean().optional(),
  reviewers: z.boolean().optional(),
  /** The tracker refused an update, which will be retried. `nextAt` is in epoch milliseconds. */
  refused: z.object({ error: z.string(), tries: z.int(), nextAt: z.number() }).optional(),
  notices: strings.default([]),
});

export const JOB_ACTIONS = ["approve", "reject", "retry", "cancel"] as const;
export type JobAction = (typeof JOB_ACTIONS)[number];

/** One attempt at one ticket. */
export const jobSchema = z.object({
  id: z.string(),
  ticket: z.string(),
  attempt: z.int(),
  state: z.enum(JOB_STATES),
  /** Why it is in this state, in Markdown. */
  note: z.string().default(""),
  language: z.enum(LANGUAGES).default("en"),
  /** It ended long ago, and only this stub is kept. It never changes again. */
  trimmed: z.boolean().default(false),
  repo: z.string().optional(),
  base: z.string().optional(),
  /** The bases that its pull request had before. A merge from one of them may be noticed only after the change of base. */
  earlierBases: strings.optional(),
  branch: z.string().optional(),
  /** The newest commit that the branch was seen to have from a base. While it has strays, that is the newest of them. */
  fork: z.string().optional(),
  expert: z.string().optional(),
  pull: z.object({ number: z.int(), url: z.string() }).optional(),

  /** How the ticket stood when it was handed over: labelled for us, assigned to us, or assigned to this person. */
  handover: z.object({ labelled: z.boolean(), assigned: z.boolean(), person: z.string().optional() }).optional(),
  /** It stopped because people took the ticket back, and goes on if they undo that. */
  withdrawn: z.boolean().default(false),
  /** The attempt that this one carries on from, and the base that its pull request had. */
  predecessor: z
    .object({
      job: z.string(),
      base: z.string(),
      /** Its branch had stray commits. */
      strays: z.boolean().optional(),
      /** Commits of its branch missed the merge. This is the digest of the ticket that they were made for. */
      missed: z.string().optional(),
    })
    .optional(),
  /** The commits that came too late for the merge. */
  missed: strings.optional(),
  /** The job, lost with a restored database, whose pull request this one took over. */
  adopted: z.string().optional(),
  /** The passwords that the ticket has given, which are kept out of all that is written on the forge. */
  passwords: strings.optional(),

  /** Each retry forgets the recorded model calls and checks, and starts the count of rounds afresh. */
  retry: z.object({ count: z.int(), rounds: z.int() }).default({ count: 0, rounds: 0 }),
  /** A retry was asked for in the pull request, and the classifier has yet to see it. */
  retryAsked: z.boolean().default(false),
  /** The retry label was obeyed, and may not have been removed yet. */
  retryLabelSeen: z.boolean().default(false),
  /** The ticket's comments whose commands were obeyed. */
  commandsSeen: strings.default([]),
  /** What people did to it, oldest first. `at` is in epoch milliseconds. */
  actions: z
    .array(z.object({ action: z.enum(JOB_ACTIONS), by: z.string(), at: z.number() }))
    .readonly()
    .default([]),

  triage: triageSchema.optional(),
  /** A digest of the ticket as the classifier last judged it. */
  triaged: z.string().optional(),
  /** What the ticket was asked, oldest first. The comment that held it has since been overwritten. */
  asked: strings.default([]),
  plan: planSchema.optional(),
  run: runSchema.optional(),
  work: workSchema.optional(),
  review: reviewSchema.prefault({}),
  landing: landingSchema.optional(),
  /** Earlier pushes that were never confirmed, oldest first. A frozen worker may still complete one. */
  replacedLandings: z.array(landingSchema).readonly().optional(),
  /** What a person must see to while the pull request stays in review, in Markdown. */
  concerns: z.object({ ticket: z.string().optional(), ci: z.string().optional() }).default({}),
  watch: watchSchema.prefault({}),
  shown: shownSchema.prefault({}),
});

export type Job = z.infer<typeof jobSchema>;
export type JobWork = z.infer<typeof workSchema>;
export type JobReview = z.infer<typeof reviewSchema>;
export type RevisionRound = z.infer<typeof roundSchema>;
export type OutboxReply = z.infer<typeof replySchema>;

/** Returns a field that the job's state implies, and throws if it is missing. */
export function requireJobField<Field extends keyof Job>(job: Job, field: Field): NonNullable<Job[Field]> {
  const value = job[field];
  if (value === undefined) throw new Error(`Job ${job.id} is ${job.state} and has no ${field}.`);
  return value;
}

/** Returns the change to a job that records who did something to it, for its timeline. */
export function recordAction({ actions }: Pick<Job, "actions">, action: JobAction, by: string): Pick<Job, "actions"> {
  return { actions: [...actions, { action, by, at: Date.now() }] };
}

export function isPartial({ work }: Job): boolean {
  return work !== undefined && work.open.length > 0;
}

/** Returns the state of a job with an open pull request while no worker is busy with it. */
export function restingState(job: Job): "partial" | "in-review" {
  return isPartial(job) ? "partial" : "in-review";
}

/**
 * Counts the rounds towards `review.maxRounds`. Those for a conflict or an edit of the ticket are left out, since they
 * cannot loop.
 */
export function roundsUsed(job: Job): number {
  return job.review.rounds.slice(job.retry.rounds).filter(({ cause }) => cause === "review" || cause === "ci").length;
}

export function hasUnsentReplies({ review }: Job): boolean {
  return review.outbox.length > 0 || review.askAgain.length > 0;
}

/** Whether the job waits for a worker: there is work to do, or something to post. */
export function hasPendingWork(job: Job): boolean {
  if (job.trimmed) return job.retryAsked;
  if (job.shown.refused) return true;
  return isAtWork(job.state) || job.shown.state !== job.state || job.retryAsked || hasUnsentReplies(job);
}
