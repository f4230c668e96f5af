import { inlineCode, type Markdown } from "../../base/markdown/markdown.ts";
import { translatorIn } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { recordAction, requireJobField } from "../../jobs/job.ts";
import { parseCommentCommand } from "../../jobs/lifecycle/comment-commands.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { rejectedBy } from "../../jobs/lifecycle/operator-actions.ts";
import { inputDigest } from "../../jobs/ticket-digest.ts";
import { scrubTicket } from "../../jobs/ticket-privacy.ts";
import type { Scrub } from "../../telemetry/scrub.ts";
import { answerOnce, type TicketViews } from "./ticket-commands.ts";

const DECISIONS = {
  approve: /^(approved?|승인(합니다|함)?)$/,
  reject: /^(reject(ed)?|(반려|거절)(합니다|함)?)$/,
};

/**
 * Returns "approve" or "reject" if the comment is that one word, however it is capitalised or punctuated. "Approve,
 * but…" is an ordinary reply.
 */
export function parseApprovalDecision(body: Markdown): keyof typeof DECISIONS | undefined {
  if (body.length > 100 || /^\s*>|~~/.test(body)) return undefined;
  const word = body
    .toLowerCase()
    .replace(/@aea\b|:\w+:/g, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
  return (["approve", "reject"] as const).find((decision) => DECISIONS[decision].test(word));
}

/**
 * Returns the ticket as it is stored for experts: without AEA's secrets, and without commands and approvals, which are
 * meant for AEA itself.
 */
export function ticketForExperts(ticket: Ticket, scrub: Scrub): Ticket {
  const comments = ticket.comments.filter(({ body }) => !parseCommentCommand(body) && !parseApprovalDecision(body));
  return scrubTicket({ ...ticket, comments, restrictedComments: undefined }, scrub);
}

/**
 * Acts on the first "approve" or "reject" since the plan was posted. `forExperts` is the ticket as a new run would read
 * it.
 */
export async function handleApprovalDecision(
  leased: LeasedJob,
  { ticket, authorized, permissions }: TicketViews,
  forExperts: Ticket,
): Promise<void> {
  const { services } = leased;
  const t = translatorIn(leased.job.language);
  const { approvers } = services.policy.jira;
  for (const comment of authorized.comments) {
    const plan = requireJobField(leased.job, "plan");
    const decision = parseApprovalDecision(comment.body);
    if (!decision || plan.passed.includes(comment.id)) continue;
    const passed = { ...plan, passed: [...plan.passed, comment.id] };

    if (!(await permissions.mayApprove(comment.author))) {
      const group = inlineCode(approvers ?? "");
      const refusal = t({
        en: `Only someone in ${group} can decide on this plan.`,
        ko: `${group} 그룹의 구성원만 이 계획을 결정할 수 있습니다.`,
      });
      if (await answerOnce(leased, ticket, comment, refusal)) await leased.update({ plan: passed });
    } else if (decision === "reject") {
      return leased.update({ plan: passed, ...rejectedBy(leased.job, comment.author.name) });
    } else if (leased.job.run?.input === inputDigest(forExperts)) {
      // Otherwise something else was said or edited too, and the plan that comes of it needs an approval of its own.
      const { name } = comment.author;
      const recorded = recordAction(leased.job, "approve", name);
      return leased.update({ ...recorded, state: "received", plan: { ...passed, approvedBy: name } });
    }
  }
}
