import { z } from "zod";
import { escapeMarkdown, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import type { CodeIndex } from "../../domain/code-index.ts";
import { type Expert, type Task, type Triage, triageSchema } from "../../domain/expert.ts";
import { translatorFor } from "../../domain/language.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import type { Classification } from "../../jobs/store/records.ts";
import { ticketForPrompt } from "../toolkit/ticket-text.ts";

const MOST_ROUNDS_OF_QUESTIONS = 3;

export type RoutingDecision =
  | { readonly expert: Expert; readonly triage?: Triage }
  | { readonly status: "declined" | "needs-answer"; readonly report: Markdown };

export interface RoutingResult {
  readonly classification: Classification;
  readonly decision: RoutingDecision;
}

export interface RouteInput extends Pick<Task, "ticket" | "model" | "folder" | "asked" | "briefing"> {
  readonly files: Snapshot;
  readonly index: () => Promise<CodeIndex>;
  readonly experts: readonly Expert[];
  readonly threshold: number;
}

const answerSchema = z.object({
  reason: z.string(),
  verdict: z.enum(["AUTOMATABLE", "CLARIFICATION", "COMPLEX", "NONCODE"]),
  ...triageSchema.shape,
  confidence: z.number().min(0).max(1),
  questions: z.array(z.string()).default([]),
  outline: z.array(z.string()).default([]),
});
type Answer = z.infer<typeof answerSchema> & { readonly expert: string | null };

/**
 * Chooses the expert for a ticket, or declines it or asks questions. An expert that claims the ticket gets it with no
 * model call. Otherwise the model classifies it, having seen the likely code.
 */
export async function routeTicket(input: RouteInput): Promise<RoutingResult> {
  const { ticket, files, experts, model, asked = [], briefing = "" } = input;
  const claims = [
    (expert: Expert) => expert.claim?.(ticket, files),
    (expert: Expert) => (model ? undefined : expert.claimWithoutModel?.(ticket)),
  ];
  for (const claim of claims) {
    for (const expert of experts) {
      const reason = await claim(expert);
      if (reason === undefined) continue;
      return { classification: { expert: expert.name, confidence: 1, reason, method: "claim" }, decision: { expert } };
    }
  }
  if (!model) {
    const reason = translatorFor(ticket)({
      en: "No recipe clearly matches this ticket, and no model is set up to judge it.",
      ko: "이 티켓에 분명히 맞는 레시피가 없고, 판단할 모델도 설정되어 있지 않습니다.",
    });
    const classification = { expert: null, confidence: 0, reason, method: "none" } as const;
    return { classification, decision: { status: "declined", report: reason } };
  }

  const { findLikelyCode } = await import("./likely-code.ts");
  const variables = {
    experts: experts.map(({ name, description }) => ({ name, description })),
    ticket: ticketForPrompt(ticket),
    code: await findLikelyCode(input),
    asked,
  };
  const ask = (background: string, decided = ""): Promise<Answer> =>
    model.ask({
      prompt: "classify",
      variables: { ...variables, briefing: background, decided },
      schema: answerSchema.extend({ expert: z.enum(experts.map(({ name }) => name)).nullable() }),
      check: (answer) => validateClassification(answer, decided),
    });
  const answer = await ask(briefing);
  const { expert, confidence, reason, verdict, kind, risk } = answer;
  const classification = { expert, confidence, reason, verdict, kind, risk, method: "model" } as const;
  const decision = decideRouting(answer, input);
  if ("expert" in decision || !briefing) return { classification, decision };
  // The report goes to the ticket, whose readers may have no access to the briefing's sources. So the briefing decides
  // the verdict, and a call that has not seen it finds the words.
  return { classification, decision: decideRouting({ ...(await ask("", verdict)), confidence }, input) };
}

function validateClassification({ verdict, expert, questions, outline }: Answer, decided: string): string | undefined {
  if (decided && verdict !== decided) return `The verdict must be ${decided}.`;
  if (verdict === "AUTOMATABLE" && expert === null) return "AUTOMATABLE needs an expert.";
  if (verdict === "CLARIFICATION" && ![2, 3].includes(questions.length))
    return "CLARIFICATION needs two or three questions.";
  if (verdict === "COMPLEX" && outline.length === 0) return "COMPLEX needs an outline.";
  return undefined;
}

function decideRouting(answer: Answer, { ticket, experts, threshold, asked = [] }: RouteInput): RoutingDecision {
  const t = translatorFor(ticket);
  const { verdict, confidence, kind, risk } = answer;
  const reason = escapeMarkdown(answer.reason);
  const list = (items: readonly string[]): Markdown =>
    items.map((item, at) => `${at + 1}. ${escapeMarkdown(item)}`).join("\n");
  const declined = (report: Markdown): RoutingDecision => ({ status: "declined", report });
  const expert = experts.find(({ name }) => name === answer.expert);

  if (confidence < threshold) {
    const unsure = t({
      en: `It is not clear enough what this ticket needs: the confidence is ${confidence}, and ${threshold} is required.`,
      ko: `티켓에 필요한 작업이 분명하지 않습니다. 확신도는 ${confidence}이고 기준은 ${threshold}입니다.`,
    });
    return declined(`${unsure} ${reason}`);
  }
  if (verdict === "AUTOMATABLE" && expert) return { expert, triage: { kind, risk } };
  if (verdict === "COMPLEX") {
    const lead = t({ en: "This needs an architect first.", ko: "먼저 아키텍트의 설계가 필요합니다." });
    return declined(joinBlocks(`${lead} ${reason}`, list(answer.outline)));
  }
  if (verdict !== "CLARIFICATION") return declined(reason);
  if (asked.length >= MOST_ROUNDS_OF_QUESTIONS) {
    const lead = t({
      en: `After ${asked.length} rounds of questions, this is still too open to start on.`,
      ko: `${asked.length}차례 질문했지만 아직 작업을 시작할 만큼 구체적이지 않습니다.`,
    });
    return declined(`${lead} ${reason}`);
  }
  const lead = t({
    en: "Before work can start, please answer in a comment:",
    ko: "작업을 시작하기 전에 댓글로 답해 주세요.",
  });
  return { status: "needs-answer", report: joinBlocks(lead, list(answer.questions)) };
}
