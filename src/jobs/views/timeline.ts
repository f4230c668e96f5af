import { z } from "zod";
import { outcomeSchema } from "../../domain/expert.ts";
import type { Change } from "../../domain/workspace.ts";
import { gateResultSchema } from "../gate-result.ts";
import { JOB_ACTIONS, type Job } from "../job.ts";
import { JOB_STATES } from "../states.ts";
import type { JobHistory } from "../store/views.ts";

/** The kinds of step whose results the timeline shows. */
export const TIMELINE_STEPS = ["work", "redo", "gate"];

const at = z.iso.datetime();
const ms = z.int().describe("How long it took, in milliseconds.");

export const timelineEventSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("move"), at, state: z.enum(JOB_STATES) }),
  z.object({ kind: z.literal("action"), at, action: z.enum(JOB_ACTIONS), by: z.string().describe("A person's name.") }),
  z.object({
    kind: z.literal("classification"),
    at,
    ms,
    expert: z.string().nullable(),
    confidence: z.number(),
    reason: z.string(),
    method: z.string().describe("`claim` if an expert knew the ticket for its own, `model`, or `none`."),
    labels: z.array(z.string()).describe("The model's verdict, the kind of ticket and its risk."),
  }),
  z.object({
    kind: z.literal("outcome"),
    at,
    ms,
    status: z.string().describe("`needs-approval` holds a plan."),
    title: z.string().optional(),
    report: z.string().describe("Markdown."),
    open: z.array(z.string()).optional().describe("The sites that a partial change left unwritten, in Markdown."),
    attempt: z.string().optional().describe("If it failed, a readable diff of what was tried."),
  }),
  z.object({ kind: z.literal("checks"), at, ms, ...gateResultSchema.shape }),
  z.object({ kind: z.literal("screenshots"), at, id: z.string() }),
  z.object({
    kind: z.literal("commit"),
    at,
    commit: z.string(),
    cause: z.string(),
    files: z.int(),
    summary: z.string().optional().describe("Markdown."),
  }),
  z.object({
    kind: z.literal("model-call"),
    at,
    ms,
    prompt: z.string().describe("The prompt's name."),
    model: z.string(),
    inputTokens: z.int(),
    outputTokens: z.int(),
    dollars: z.number(),
    estimated: z.boolean(),
    cached: z.boolean(),
    unfinished: z.boolean().describe("It is under way or was cut short, so its use is not known."),
  }),
]);
export type TimelineEvent = z.infer<typeof timelineEventSchema>;

/** Lists everything that is recorded about a job, oldest first. */
export function buildTimeline(
  job: Job,
  { moves, classifications, steps, changes, calls }: JobHistory,
): TimelineEvent[] {
  const summaryOf = (commit: string): string | undefined =>
    job.review.rounds.find((round) => round.commit !== undefined && job.work?.commits[round.commit] === commit)
      ?.summary;
  // What causes a move comes before it, since both may fall in one millisecond.
  const events = [
    ...job.actions.map((action) => ({ ...action, kind: "action", at: new Date(action.at) })),
    ...calls.map(callEvent),
    ...classifications.map(({ verdict, kind, risk, ...row }) => {
      const labels = [verdict?.toLowerCase(), kind, risk && `${risk} risk`].filter(Boolean);
      return { ...row, kind: "classification", labels };
    }),
    ...steps.flatMap(stepEvents),
    ...changes.map((row) => ({ ...row, kind: "commit", summary: summaryOf(row.commit) })),
    ...moves.toSorted((one, other) => Number(one.id) - Number(other.id)).map((row) => ({ ...row, kind: "move" })),
  ];
  return events
    .toSorted((one, other) => one.at.getTime() - other.at.getTime())
    .map((event) => timelineEventSchema.parse({ ...event, at: event.at.toISOString() }));
}

/** The last change that an expert made, whether or not it passed the gate. */
export function lastProposal({ steps }: JobHistory): Change | undefined {
  const outcomes = steps
    .filter(({ name }) => /^(work|redo):/.test(name))
    .toSorted((one, other) => one.at.getTime() - other.at.getTime())
    .map(({ result }) => outcomeSchema.parse(JSON.parse(result ?? "")));
  return outcomes.findLast((outcome) => outcome.status === "changed")?.change;
}

interface Dated {
  readonly at: Date;
  readonly [field: string]: unknown;
}

function callEvent({ input_tokens, output_tokens, pending_until, ...call }: JobHistory["calls"][number]): Dated {
  const unfinished = pending_until !== null;
  // Until then the row holds the most that the call may use.
  const unknown = unfinished && { inputTokens: 0, outputTokens: 0, dollars: 0, ms: 0 };
  return {
    ...call,
    kind: "model-call",
    inputTokens: input_tokens,
    outputTokens: output_tokens,
    unfinished,
    ...unknown,
  };
}

function stepEvents({ name, result, at, ms }: JobHistory["steps"][number]): Dated[] {
  const [kind] = name.split(":");
  if (kind === "screenshots") return [{ kind, at, id: name.slice(kind.length + 1) }];
  if (result === null) return [];
  if (kind === "gate") return [{ ...gateResultSchema.parse(JSON.parse(result)), kind: "checks", at, ms }];
  return [{ ...outcomeSchema.parse(JSON.parse(result)), kind: "outcome", at, ms }];
}
