// Gitea's API has no threads. A reply in the browser joins the review and line of what it answers, and one of
// ours that had to go into a new review on the same line begins with a link to its thread.
import { z } from "zod";
import { Account, personOf } from "../github-dialect/accounts.ts";
import { Remark } from "../github-dialect/comments.ts";

export const CodeComment = Remark.extend({
  pull_request_review_id: z.number(),
  resolver: Account.optional(),
  path: z.string(),
  diff_hunk: z.string(),
  /** The line in the new file, or 0. */
  position: z.number(),
  /** The line in the old file, or 0. */
  original_position: z.number(),
});
export type CodeComment = z.infer<typeof CodeComment>;
export type Conversation = [CodeComment, ...CodeComment[]];

const REFERENCE = /^In reply to \[[^\n]*\]\(\S+#issuecomment-(\d+)\):\r?\n\r?\n/;

export function conversationsOf(comments: readonly CodeComment[], self: string): Conversation[] {
  const byFirstId = new Map<number, Conversation>();
  const byPlace = new Map<string, Conversation>();
  for (const comment of comments.toSorted((one, other) => one.id - other.id)) {
    const place = [comment.pull_request_review_id, comment.position, comment.original_position, comment.path].join(" ");
    const reference = personOf(comment.user, self).kind === "self" ? REFERENCE.exec(comment.body) : null;
    const earlier = byFirstId.get(Number(reference?.[1])) ?? byPlace.get(place);
    earlier?.push({ ...comment, body: comment.body.slice(reference?.[0].length) });
    const conversation = earlier ?? [comment];
    byFirstId.set(conversation[0].id, conversation);
    byPlace.set(place, conversation);
  }
  return [...byFirstId.values()];
}
