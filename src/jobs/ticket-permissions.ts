import { inlineCode, type Markdown } from "../base/markdown/markdown.ts";
import { memoizeAsync } from "../base/memoize.ts";
import { translatorFor } from "../domain/language.ts";
import type { Person } from "../domain/person.ts";
import type { Ticket } from "../domain/ticket.ts";
import type { Services } from "./services.ts";

/** Answers who may direct AEA from a ticket. Such a person is called authorized. */
export interface TicketPermissions {
  /** Describes the authorized people, in the ticket's language. It completes the phrase "someone …". */
  readonly who: Markdown;
  isAuthorized(person: Person | undefined): Promise<boolean>;
  isLabelAuthorized(label: string): Promise<boolean>;
  /** Whether an authorized person set the field's present value. */
  isFieldAuthorized(field: string): Promise<boolean>;
  mayApprove(person: Person): Promise<boolean>;
}

/**
 * Returns the permission checks for one ticket. Authorized are those to whom the project's tickets can be assigned, and
 * of them only the members of `jira.group` if that is set.
 */
export function ticketPermissionsFor(
  { tracker, policy }: Pick<Services, "tracker" | "policy">,
  ticket: Ticket,
): TicketPermissions {
  const { group, approvers } = policy.jira;
  const verdicts = new Map<string, boolean>();

  async function isAuthorized(person: Person | undefined): Promise<boolean> {
    if (!person || person.kind === "customer") return false;
    const verdict =
      verdicts.get(person.id) ??
      ((group === undefined || (await tracker.inGroup(person, group))) &&
        (await tracker.mayWorkOn(person, ticket.project)));
    verdicts.set(person.id, verdict);
    return verdict;
  }

  /**
   * A Jira automation rule counts as whoever filed the ticket, so that a rule cannot hand over a customer's request.
   */
  const isActorAuthorized = (actor: Person | undefined): Promise<boolean> =>
    isAuthorized(actor?.kind === "bot" ? ticket.creator : actor);

  const project = inlineCode(ticket.project);
  return {
    who: translatorFor(ticket)(
      group === undefined
        ? { en: `who can be assigned tickets in ${project}`, ko: `${project} 티켓의 담당자가 될 수 있는 사람` }
        : {
            en: `in ${inlineCode(group)} who can be assigned tickets in ${project}`,
            ko: `${inlineCode(group)} 그룹에서 ${project} 티켓의 담당자가 될 수 있는 사람`,
          },
    ),
    isAuthorized,
    isLabelAuthorized: memoizeAsync(async (label) => isActorAuthorized(await tracker.labelledBy(ticket.key, label))),
    isFieldAuthorized: async (field) => isActorAuthorized(await tracker.changedBy(ticket.key, field)),
    mayApprove: async (person) => approvers === undefined || tracker.inGroup(person, approvers),
  };
}
