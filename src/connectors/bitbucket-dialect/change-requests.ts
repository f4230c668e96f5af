import type { Comment } from "../../domain/comment.ts";
import type { ReviewThread } from "../../domain/forge.ts";
import type { Person } from "../../domain/person.ts";

/** Someone pressed "Request changes", which takes no text. */
export interface BitbucketChangeRequest {
  readonly id: string;
  readonly author: Person;
  readonly at: string;
}

/**
 * Adds change requests to the threads, and sorts all oldest first. A request becomes a thread only if its author wrote
 * no comment with it; otherwise their comments are the review.
 */
export function addChangeRequestThreads(
  threads: readonly ReviewThread[],
  requests: readonly BitbucketChangeRequest[],
): ReviewThread[] {
  const comments = threads.flatMap((thread) => thread.comments);
  const wordless = requests
    .filter((request) => hasNoComments(request, comments))
    .map(
      (request): ReviewThread => ({
        id: request.id,
        kind: "review",
        resolved: false,
        verdict: "changes-requested",
        comments: [{ ...request, body: "" }],
      }),
    );
  const start = (thread: ReviewThread): number => Date.parse(thread.comments[0]?.at ?? "");
  return [...threads, ...wordless].sort((a, b) => start(a) - start(b));
}

/**
 * Whether a change request came without comments. Its author's comments belong to it unless one of ours lies between
 * them.
 */
function hasNoComments({ author, at }: BitbucketChangeRequest, comments: readonly Comment[]): boolean {
  const ours = comments
    .filter((comment) => comment.author.kind === "self" || comment.mark !== undefined)
    .map((comment) => comment.at)
    .sort();
  const from = ours.findLast((time) => time <= at) ?? "";
  const until = ours.find((time) => time > at);
  return !comments.some(
    (comment) => comment.author.id === author.id && comment.at >= from && (!until || comment.at < until),
  );
}
