import type { CommentDraft } from "./comment.ts";
import type { Person } from "./person.ts";
import type { Attachment, Ticket, TicketDetails } from "./ticket.ts";
import type { ParsedWebhook, TicketHint, WebhookRequest } from "./webhook.ts";

/** The issue tracker. Calls throw `TransientError` when they may work later and `PermanentError` when they will not. */
export interface Tracker {
  /** Verifies and reads a webhook, with no request to the tracker. */
  receive(request: WebhookRequest): ParsedWebhook<TicketHint>;
  /** Throws a `PermanentError` if the tracker does not accept our credential. */
  checkAccess(): Promise<void>;
  /** The whole ticket with every comment, or undefined if it is gone or hidden from us. */
  ticket(keyOrId: string): Promise<Ticket | undefined>;
  /** Lists the tickets that changed in the last minutes. `stamp` differs whenever the ticket has changed. */
  recentlyChanged(projects: readonly string[], minutes: number): Promise<{ key: string; stamp: string }[]>;
  /** The keys of the tickets that are in this status, or left it in the last minutes and are not done. */
  inStatus(projects: readonly string[], status: string, minutes: number): Promise<string[]>;
  /** Whether the ticket's status goes by this name, which may be in another language than the ticket shows. */
  hasStatus(ticket: Pick<Ticket, "project" | "status">, name: string): Promise<boolean>;
  /**
   * Reads what only a briefing needs. `criteriaField` is the name or id of a field that the tracker need not have.
   * Undefined if the ticket is gone.
   */
  details(key: string, criteriaField: string): Promise<TicketDetails | undefined>;
  download(attachment: Attachment): Promise<Uint8Array>;
  /** Attaches a file. It is not idempotent, so the caller looks for the name first. */
  attach(key: string, file: { name: string; bytes: Uint8Array }): Promise<void>;
  /** An attachment that is gone already is no error. */
  deleteAttachment(id: string): Promise<void>;
  /** Adds a comment and returns its id. It is not idempotent, so the caller looks for the mark first. */
  addComment(key: string, draft: CommentDraft): Promise<string>;
  editComment(key: string, id: string, draft: CommentDraft): Promise<void>;
  /** A comment that is gone already is no error. */
  deleteComment(key: string, id: string): Promise<void>;
  /** Adds a web link to the ticket. It is idempotent: there is one link for each URL. */
  link(key: string, link: { url: string; title: string }): Promise<void>;
  /**
   * Moves the ticket to another status, and is idempotent. `names` are statuses or transitions, in any letter case,
   * best first.
   */
  transition(key: string, names: readonly string[]): Promise<"moved" | "already-there" | "no-such-transition">;
  removeLabel(key: string, label: string): Promise<void>;
  /** Who last added the label; for one set at creation, the ticket's creator. */
  labelledBy(key: string, label: string): Promise<Person | undefined>;
  /** Who last changed the field, or else the ticket's creator. It is `summary`, `description`, `assignee` or a `criteriaField`. */
  changedBy(key: string, field: string): Promise<Person | undefined>;
  /** Whether the project's tickets can be assigned to the person. */
  mayWorkOn(person: Person, project: string): Promise<boolean>;
  inGroup(person: Person, group: string): Promise<boolean>;
}
