import type { Markdown } from "../base/markdown/markdown.ts";
import type { Comment } from "./comment.ts";
import type { Person } from "./person.ts";

/** A ticket as plain data, which survives JSON. Whatever markup the tracker uses, its text is Markdown here. */
export interface Ticket {
  /** The tracker's internal id, which stays when the ticket moves to another project and its key changes. */
  readonly id?: string;
  readonly key: string;
  readonly project: string;
  readonly url?: string;
  readonly summary: string;
  readonly description: Markdown;
  /** Oldest first. They tell whether a value in the description is newer than an answer in a comment. */
  readonly earlierDescriptions: readonly EarlierDescription[];
  /** The keys that it had before it was moved to another project. */
  readonly formerKeys?: readonly string[];
  readonly labels: readonly string[];
  /** `started` is any status past the first column of a board. */
  readonly status?: { readonly name: string; readonly started: boolean; readonly done: boolean };
  readonly assignee?: Person;
  readonly reporter?: Person;
  /** Who filed it, which may have been in the reporter's name. */
  readonly creator?: Person;
  /** ISO 8601 UTC. */
  readonly createdAt?: string;
  /** The name of its security level. Some who can see the project may not see a ticket that has one. */
  readonly securityLevel?: string;
  /** Customers can see the ticket, through a portal. */
  readonly inServiceProject?: true;
  /** Oldest first. */
  readonly comments: readonly Comment[];
  /** The comments for a role or a group, oldest first. Their text must not reach a pull request, so it is left out. */
  readonly restrictedComments?: readonly (Pick<Comment, "id" | "author" | "at"> & { readonly mentionsAea: boolean })[];
  readonly attachments: readonly Attachment[];
}

/** What only a briefing needs to know of a ticket. */
export interface TicketDetails {
  /** Some who can see the project may not see this ticket. */
  readonly restricted: boolean;
  readonly components: readonly string[];
  /** The acceptance criteria, from a field of their own. Empty if there is none. */
  readonly criteria: Markdown;
  /** That field, as the ticket's history names it. */
  readonly criteriaField?: string;
  /** The linked tickets, with its parent and its subtasks. A relation reads from this ticket, as in "is blocked by". */
  readonly links: readonly { readonly relation: string; readonly key: string }[];
}

export interface EarlierDescription {
  readonly text: Markdown;
  /** ISO 8601 UTC. */
  readonly replacedAt: string;
}

export interface Attachment {
  readonly id: string;
  readonly name: string;
  readonly bytes: number;
  /** ISO 8601 UTC. */
  readonly at?: string;
  readonly author?: Person;
}

export const MAX_ATTACHMENT_BYTES = 10 * 1024 * 1024;

/** Returns the project in a ticket's key, or undefined for a ticket that is named by its numeric id. */
export function projectOf(ticket: string): string | undefined {
  return /^(.+)-\d+$/.exec(ticket)?.[1];
}
