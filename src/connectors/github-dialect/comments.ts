import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { markdownLink } from "../../base/markdown/markdown.ts";
import type { Comment, CommentDraft } from "../../domain/comment.ts";
import type { ReviewThread } from "../../domain/forge.ts";
import { attributeMark, formatForgeText, parseForgeComment } from "../forge-text/body.ts";
import { timestampSchema } from "../http/validate-response.ts";
import { GitHubStyleAccount, githubStylePersonOf } from "./accounts.ts";

export type ForgeThreadMethods = "threads" | "comment" | "deleteComment" | "resolve";

export const GitHubStyleComment = z.object({
  id: z.number(),
  user: GitHubStyleAccount,
  body: z.string(),
  created_at: timestampSchema,
  updated_at: timestampSchema,
});

/** Converts an API comment to ours. Each kind of comment is numbered on its own, so its id carries the kind. */
export function githubStyleCommentOf(
  kind: ReviewThread["kind"],
  remark: z.infer<typeof GitHubStyleComment>,
  self: string,
): Comment {
  const author = githubStylePersonOf(remark.user, self);
  const { body, mark } = parseForgeComment(remark.body);
  return { id: `${kind}-${remark.id}`, body, at: remark.updated_at, ...attributeMark(author, mark, ["self"]) };
}

export function parseCommentId(id: string): { kind: string; number: number } {
  const [, kind, number] = /^(inline|review|conversation)-(\d+)$/.exec(id) ?? [];
  if (!kind) throw new PermanentError(`"${id}" is not the id of a comment on this forge.`);
  return { kind, number: Number(number) };
}

/** A thread, and when it began. */
export type DatedThread = readonly [began: string, thread: ReviewThread];

export function toConversationThread(remark: z.infer<typeof GitHubStyleComment>, self: string): DatedThread {
  const comment = githubStyleCommentOf("conversation", remark, self);
  return [remark.created_at, { id: comment.id, kind: "conversation", resolved: false, comments: [comment] }];
}

/**
 * Converts a review's body to a thread, or to none if it is empty. Every reply and lone inline comment creates such an
 * empty review.
 */
export function toReviewThreads(
  review: { id: number; user: z.infer<typeof GitHubStyleAccount>; body: string; at: string },
  standing: Pick<ReviewThread, "verdict" | "resolved">,
  self: string,
): DatedThread[] {
  const comment = githubStyleCommentOf("review", { ...review, created_at: review.at, updated_at: review.at }, self);
  if (!comment.body.trim()) return [];
  return [[review.at, { id: comment.id, kind: "review", ...standing, comments: [comment] }]];
}

export function sortThreadsOldestFirst(threads: readonly DatedThread[]): ReviewThread[] {
  return threads.toSorted(([one], [other]) => one.localeCompare(other)).map(([, thread]) => thread);
}

/** Formats a comment for sending. A reply that is posted outside its thread begins with a link to that thread. */
export function formatGitHubStyleComment(
  { body, mark }: CommentDraft,
  limit: number,
  answers?: { thread: ReviewThread; url: string },
): string {
  if (!answers) return formatForgeText(body, { limit, mark });
  const { kind, comments } = answers.thread;
  const what = `${comments[0]?.author.name}'s ${kind === "review" ? "review" : "comment"}`;
  const reference = `In reply to ${markdownLink(what, answers.url)}:\n\n`;
  return reference + formatForgeText(body, { limit: limit - reference.length, mark });
}
