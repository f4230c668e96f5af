import { type ZodType, z } from "zod";

/** Messages carry ids only. A later version may add fields to one, and never removes or redefines any. */
export interface Topic<Message> {
  readonly subject: string;
  readonly schema: ZodType<Message>;
}

/** The durable consumer that one role's replicas share. */
export interface Queue<Message> extends Topic<Message> {
  readonly consumer: string;
}

export const STREAM = "AEA";
export const STREAM_SUBJECTS = ["aea.ticket.*", "aea.task.*", "aea.outcome.*", "aea.pull.*"];

const ticketMessage = z.object({
  ticket: z.string(),
  /** A worker wrote after it had lost the ticket's lease, perhaps over something newer. */
  late: z.boolean().optional(),
});
const runMessage = z.object({ job: z.string(), run: z.int() });
const pullMessage = z.object({
  repo: z.string(),
  number: z.int().optional(),
  commit: z.string().optional(),
  branch: z.string().optional(),
  /** Sent by the reviewer to itself, for the end of a quiet period. */
  alarm: z.boolean().optional(),
});
const stepMessage = z.object({ job: z.string(), step: z.string() });

export type TicketMessage = z.infer<typeof ticketMessage>;
export type RunMessage = z.infer<typeof runMessage>;
export type PullMessage = z.infer<typeof pullMessage>;
export type StepMessage = z.infer<typeof stepMessage>;

export const ticketChanged: Queue<TicketMessage> = {
  subject: "aea.ticket.changed",
  consumer: "classifier",
  schema: ticketMessage,
};

export const contextChanged: Queue<TicketMessage> = { ...ticketChanged, consumer: "context" };

export const outcomeReady: Queue<RunMessage> = {
  subject: "aea.outcome.ready",
  consumer: "delivery",
  schema: runMessage,
};

export const pullChanged: Queue<PullMessage> = {
  subject: "aea.pull.changed",
  consumer: "reviewer",
  schema: pullMessage,
};

export function taskFor(expert: string): Queue<RunMessage> {
  return { subject: `aea.task.${expert}`, consumer: `expert-${expert}`, schema: runMessage };
}

/** A request outside the stream. Its input and its result are recorded steps, since a patch can outgrow a message. */
export function requestTo(expert: string, service: "verify" | "redo"): Topic<StepMessage> {
  return { subject: `aea.ask.${expert}.${service}`, schema: stepMessage };
}
