import { z } from "zod";
import type { Expert } from "../../domain/expert.ts";
import { literal, type Markdown } from "../../domain/markdown.ts";
import type { Model } from "../../domain/model.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import type { Classification } from "../../jobs/store/records.ts";
import { ticketForPrompt } from "../toolkit/ticket-text.ts";

export interface Routing {
  readonly classification: Classification;
  readonly decision: { readonly expert: Expert } | { readonly declined: Markdown };
}

export interface RouteInput {
  readonly ticket: Ticket;
  readonly files: Snapshot;
  readonly experts: readonly Expert[];
  readonly model: Model | undefined;
  readonly threshold: number;
}

/** An expert that is sure the ticket is its own gets it with no model. Otherwise the model picks. */
export async function route({ ticket, files, experts, model, threshold }: RouteInput): Promise<Routing> {
  for (const expert of experts) {
    const reason = await expert.claim?.(ticket, files);
    if (reason === undefined) continue;
    return { classification: { expert: expert.name, confidence: 1, reason, method: "claim" }, decision: { expert } };
  }
  if (!model) {
    const reason = "No recipe clearly matches this ticket, and no model is set up to judge it.";
    return { classification: { expert: null, confidence: 0, reason, method: "none" }, decision: { declined: reason } };
  }

  const answer = await model.ask({
    prompt: "classify",
    variables: {
      experts: experts.map(({ name, description }) => ({ name, description })),
      ticket: ticketForPrompt(ticket),
    },
    schema: z.object({
      reason: z.string(),
      expert: z.enum(experts.map(({ name }) => name)).nullable(),
      confidence: z.number().min(0).max(1),
    }),
  });
  const classification = { ...answer, method: "model" } as const;
  const expert = experts.find(({ name }) => name === answer.expert);
  if (expert && answer.confidence >= threshold) return { classification, decision: { expert } };
  const verdict = expert
    ? `It is not clear enough that this is for ${expert.name}: the confidence is ${answer.confidence}, and ${threshold} is needed.`
    : "No expert here does this kind of work.";
  return { classification, decision: { declined: `${verdict} ${literal(answer.reason)}` } };
}
