import type { Markdown } from "../base/markdown/markdown.ts";
import type { Person } from "./person.ts";

/** A comment on a ticket or a pull request. */
export interface Comment {
  readonly id: string;
  readonly author: Person;
  /** What a reader sees. Hidden markup, the mark included, is dropped. */
  readonly body: Markdown;
  /** When it was last written or edited, in ISO 8601 UTC. */
  readonly at: string;
  /**
   * The hidden mark from `CommentDraft`. It is set only on comments that our own account wrote, or on Bitbucket an
   * access token or app, so no person can forge one.
   */
  readonly mark?: string;
  /** Set for an internal note, which only a service project's agents see. */
  readonly internal?: true;
}

export interface CommentDraft {
  /** An idempotency key, hidden in the comment so that a repeated write finds the first. Matches `[\w:.-]{1,200}`. */
  readonly mark: string;
  readonly body: Markdown;
}
