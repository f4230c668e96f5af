import type { Comment } from "../../domain/comment.ts";
import type { ReviewThread, ThreadAnchor } from "../../domain/forge.ts";
import { addChangeRequestThreads, type BitbucketChangeRequest } from "../bitbucket-dialect/change-requests.ts";
import { parseBitbucketComment } from "../bitbucket-dialect/comments.ts";
import { bitbucketDcPersonOf } from "./accounts.ts";
import { type BitbucketDcRepo, listBitbucketDcPages } from "./api.ts";
import { BitbucketDcActivity, type BitbucketDcComment } from "./schemas.ts";

/**
 * Lists a pull request's review threads. They are read from the activity log, since the comments API lists one file at
 * a time.
 */
export async function listBitbucketDcThreads(repo: BitbucketDcRepo, number: number): Promise<ReviewThread[]> {
  const newestFirst = await listBitbucketDcPages(
    repo.client,
    BitbucketDcActivity,
    `${repo.pulls}/${number}/activities`,
  );
  const activities = newestFirst.toReversed();
  const self = await repo.self();
  // A token that opened the pull request is ours, or was until it was replaced.
  const opener = activities.find(({ action }) => action === "OPENED")?.user;
  const ownNames = opener?.type === "SERVICE" ? [self, opener.name] : [self];
  return addChangeRequestThreads(commentThreads(activities, ownNames), changeRequests(activities, self));
}

/**
 * Builds threads from the activity log. The entry that added a comment holds it as it is now, with its replies. Later
 * entries may hold them again.
 */
function commentThreads(activities: readonly BitbucketDcActivity[], ownNames: readonly string[]): ReviewThread[] {
  const done = new Set(
    activities.filter((entry) => entry.commentAction === "DELETED").map((entry) => entry.comment?.id),
  );
  const found: ReviewThread[] = [];

  /** Collects a comment and its replies into a thread. A task is a thread of its own, even where it is a reply. */
  function gather(root: BitbucketDcComment, anchor: ThreadAnchor | undefined): void {
    const members: BitbucketDcComment[] = [];
    const pending = [root];
    for (const comment of pending) {
      if (done.has(comment.id) || comment.state === "PENDING") continue;
      if (comment !== root && isTask(comment)) {
        gather(comment, anchor);
        continue;
      }
      done.add(comment.id);
      members.push(comment);
      pending.push(...(comment.comments ?? []));
    }
    const comments = members.sort((a, b) => a.id - b.id).map((comment) => commentOf(comment, ownNames));
    if (comments.length > 0) found.push(threadOf(root, anchor, comments));
  }

  for (const entry of activities) {
    if (entry.comment) gather(entry.comment, bitbucketDcAnchorOf(entry));
  }
  return found;
}

function threadOf(
  root: BitbucketDcComment,
  anchor: ThreadAnchor | undefined,
  comments: readonly Comment[],
): ReviewThread {
  const common = { id: String(root.id), ...(anchor && { anchor }), comments };
  if (isTask(root)) return { ...common, kind: "task", resolved: root.state === "RESOLVED" };
  return { ...common, kind: anchor ? "inline" : "conversation", resolved: root.threadResolved ?? false };
}

function commentOf(
  { id, author, text, createdDate, updatedDate }: BitbucketDcComment,
  ownNames: readonly string[],
): Comment {
  const at = updatedDate ?? createdDate;
  return parseBitbucketComment(
    { id: String(id), author: bitbucketDcPersonOf(author, ...ownNames), body: text, at },
    ownNames,
  );
}

function isTask({ severity }: BitbucketDcComment): boolean {
  return severity === "BLOCKER";
}

/**
 * Lists the change requests that are still open, from the activity log. A reviewer's status is unreliable, since any
 * push may reset it.
 */
function changeRequests(activities: readonly BitbucketDcActivity[], self: string): BitbucketChangeRequest[] {
  const standing = new Map<string, BitbucketChangeRequest>();
  for (const { id, action, user, createdDate: at } of activities) {
    // `REVIEWED` is what the activity calls "needs work".
    if (user && action === "REVIEWED")
      standing.set(user.name, { id: `review-${id}`, author: bitbucketDcPersonOf(user, self), at });
    if (user && (action === "APPROVED" || action === "UNAPPROVED")) standing.delete(user.name);
  }
  return [...standing.values()];
}

type CommentAnchor = NonNullable<BitbucketDcActivity["commentAnchor"]>;
type DiffLine = { type: string; source: number; destination: number; line: string };

const SIGNS: Readonly<Record<string, string>> = { ADDED: "+", REMOVED: "-" };

export function bitbucketDcAnchorOf({ commentAnchor, diff }: BitbucketDcActivity): ThreadAnchor | undefined {
  if (!commentAnchor) return undefined;
  const shown = (diff?.hunks ?? [])
    .flatMap(({ segments }) => segments)
    .flatMap(({ type, lines }) => lines.map((line) => ({ type, ...line })));
  const lines = linesOf(commentAnchor, shown);
  const excerpt = shown.map(({ type, line }) => (SIGNS[type] ?? " ") + line).join("\n");
  return {
    path: commentAnchor.path,
    outdated: commentAnchor.orphaned ?? false,
    ...(lines && { lines }),
    ...(commentAnchor.toHash && { commit: commentAnchor.toHash }),
    ...(excerpt && { excerpt }),
  };
}

/**
 * Returns the lines of the new file that a comment is on, or undefined rather than a guess: a suggestion replaces
 * exactly these.
 */
function linesOf(anchor: CommentAnchor, shown: readonly DiffLine[]): ThreadAnchor["lines"] {
  const { line, lineType, fileType, multilineMarker: marker, multilineSpan: span } = anchor;
  if (span?.dstSpanStart && span.dstSpanEnd) return { start: span.dstSpanStart, end: span.dstSpanEnd };

  // An unchanged line is often numbered as in the old file.
  function inNewFile(number: number | null | undefined, type: string | null | undefined): number | undefined {
    if (!number || type === "REMOVED") return undefined;
    if (type === "ADDED" || fileType !== "FROM") return number;
    return shown.find((other) => other.type === "CONTEXT" && other.source === number)?.destination;
  }
  const end = inNewFile(line, lineType);
  const start = marker ? inNewFile(marker.startLine, marker.startLineType) : end;
  return start && end ? { start, end } : undefined;
}
