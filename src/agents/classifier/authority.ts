import type { Person } from "../../domain/person.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Site } from "../../jobs/site.ts";

/** Who may steer the bot from a ticket. */
export interface Authority {
  obeys(person: Person | undefined): Promise<boolean>;
  obeysLabel(label: string): Promise<boolean>;
  mayApprove(person: Person): Promise<boolean>;
}

/** With no group set, anyone who can write on the ticket. */
export function authorityOver({ tracker, policy }: Site, ticket: Ticket): Authority {
  const { group, approvers } = policy.jira;
  const members = new Map<string, boolean>();

  async function obeys(person: Person | undefined): Promise<boolean> {
    if (group === undefined) return true;
    if (!person) return false;
    const member = members.get(person.id) ?? (await tracker.inGroup(person, group));
    members.set(person.id, member);
    return member;
  }

  return {
    obeys,
    mayApprove: async (person) => approvers === undefined || tracker.inGroup(person, approvers),
    obeysLabel: async (label) => group === undefined || obeys(await tracker.labelledBy(ticket.key, label)),
  };
}

/** The ticket without what bots wrote, and without what came from people who are not obeyed. */
export async function heardFrom(authority: Authority, ticket: Ticket): Promise<Ticket> {
  const comments = [];
  for (const comment of ticket.comments) {
    const human = comment.author.kind === "person";
    if (human && (await authority.obeys(comment.author))) comments.push(comment);
  }
  const attachments = [];
  for (const attachment of ticket.attachments) {
    if (attachment.author?.kind !== "self" && (await authority.obeys(attachment.author))) attachments.push(attachment);
  }
  return { ...ticket, comments, attachments };
}
