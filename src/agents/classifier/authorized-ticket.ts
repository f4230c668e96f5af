import type { Comment } from "../../domain/comment.ts";
import { labelsOfKind } from "../../domain/labels.ts";
import type { Person } from "../../domain/person.ts";
import type { Attachment, Ticket } from "../../domain/ticket.ts";
import type { Job } from "../../jobs/job.ts";
import { parseCommentCommand } from "../../jobs/lifecycle/comment-commands.ts";
import { statusMark } from "../../jobs/lifecycle/status-text.ts";
import type { Services } from "../../jobs/services.ts";
import type { TicketPermissions } from "../../jobs/ticket-permissions.ts";
import { parseApprovalDecision } from "./approval.ts";

/** What decides whether a comment, an attachment or an edit is accepted. */
interface FilterContext {
  readonly permissions: TicketPermissions;
  /** The ticket as it was last stored. What was accepted then stays, even after its author has left the project. */
  readonly before: Ticket | undefined;
  /** The ticket is being handed over, and whoever does so vouches for the request as it stands. */
  readonly isHandover: boolean;
  /** When AEA asked its open question, if there is one. */
  readonly askedAt: string | undefined;
  /** Who may answer that question without being authorized: the reporter, unless that is a customer. */
  readonly mayAnswer: Person | undefined;
}

/** Returns the ticket without what bots wrote, and without what came from people who may not direct the work. */
export async function filterToAuthorized(
  services: Services,
  permissions: TicketPermissions,
  ticket: Ticket,
  job?: Job,
): Promise<Ticket> {
  const { reporter, inServiceProject } = ticket;
  const isAsking = job && (job.state === "awaiting-answer" || job.concerns.ticket !== undefined);
  const context: FilterContext = {
    permissions,
    before: job && (await services.store.records.findTicket(job.ticket)),
    isHandover: !job || (job.state === "received" && job.repo === undefined),
    askedAt: isAsking ? ticket.comments.find(({ mark }) => mark === statusMark(job))?.at : undefined,
    // Data Center does not mark customers, and on Cloud they may have ordinary accounts.
    mayAnswer: reporter?.kind === "person" && !inServiceProject ? reporter : undefined,
  };

  const comments: Comment[] = [];
  for (const comment of ticket.comments) {
    const accepted = await acceptedComment(context, comment);
    if (accepted) comments.push(accepted);
  }
  const attachments: Attachment[] = [];
  for (const file of ticket.attachments) if (await isAttachmentAccepted(context, ticket, file)) attachments.push(file);
  const labels = await acceptedLabels(context, ticket);
  return { ...ticket, ...(await acceptedText(services, context, ticket)), labels, comments, attachments };
}

/** Returns the comment if it is accepted, or its earlier version if only that one was. */
async function acceptedComment(context: FilterContext, comment: Comment): Promise<Comment | undefined> {
  const { id, author, body, at, internal } = comment;
  if (author.kind !== "person") return undefined;
  if (parseCommentCommand(body) || parseApprovalDecision(body))
    return (await context.permissions.isAuthorized(author)) ? comment : undefined;
  const earlier = context.before?.comments.find((each) => each.id === id);
  if (earlier?.at === at && earlier.internal === internal) return comment;

  const isAnswer = context.askedAt !== undefined && at > context.askedAt;
  // Internal notes between service desk agents must not reach a pull request.
  if (internal && !isAnswer && !earlier?.internal && !/@aea\b/i.test(body)) return undefined;
  const isWelcome = author.id === context.mayAnswer?.id && (isAnswer || context.isHandover);
  return isWelcome || (await context.permissions.isAuthorized(author)) ? comment : earlier;
}

async function isAttachmentAccepted(
  context: FilterContext,
  { reporter }: Ticket,
  { id, author }: Attachment,
): Promise<boolean> {
  if (author?.kind === "self") return false;
  if (context.before?.attachments.some((each) => each.id === id)) return true;
  const welcome = context.isHandover ? reporter : context.askedAt && context.mayAnswer;
  return (welcome && author?.id === welcome.id) || context.permissions.isAuthorized(author);
}

/**
 * Drops the `path:` labels that unauthorized people added. `repo:` and `branch:` labels stay, because the job asks
 * about those.
 */
async function acceptedLabels({ permissions, before }: FilterContext, ticket: Ticket): Promise<string[]> {
  const rejected: string[] = [];
  for (const label of labelsOfKind(ticket, "path")) {
    if (!before?.labels.includes(label) && !(await permissions.isLabelAuthorized(label))) rejected.push(label);
  }
  return ticket.labels.filter((label) => !rejected.includes(label));
}

/** Returns the stored summary or description in place of one that an unauthorized person has edited since. */
async function acceptedText(
  { tracker, scrub }: Services,
  context: FilterContext,
  ticket: Ticket,
): Promise<Partial<Ticket>> {
  const { permissions, before, isHandover, askedAt, mayAnswer } = context;
  if (!before || isHandover) return {};

  async function isAccepted(field: "summary" | "description"): Promise<boolean> {
    if (scrub(ticket[field]) === before?.[field] || (await permissions.isFieldAuthorized(field))) return true;
    if (askedAt === undefined || !mayAnswer) return false;
    return (await tracker.changedBy(ticket.key, field))?.id === mayAnswer.id;
  }

  const { summary, description, earlierDescriptions } = before;
  return {
    ...(!(await isAccepted("summary")) && { summary }),
    ...(!(await isAccepted("description")) && { description, earlierDescriptions }),
  };
}
