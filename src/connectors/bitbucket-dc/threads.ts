import type { Comment } from "../../domain/comment.ts";
import type { Anchor, Thread } from "../../domain/forge.ts";
import { type ChangeRequest, withChangeRequests } from "../bitbucket-dialect/change-requests.ts";
import { readComment } from "../bitbucket-dialect/comments.ts";
import { personOf } from "./accounts.ts";
import { anchorOf } from "./anchor.ts";
import { listing, type Repository } from "./api.ts";
import { Activity, type PullComment } from "./schemas.ts";

/** From the activity, since the listing of comments is for one file at a time. */
export async function threads(repo: Repository, number: number): Promise<Thread[]> {
  const newestFirst = await listing(repo.client, Activity, `${repo.pulls}/${number}/activities`);
  const activities = newestFirst.toReversed();
  const self = await repo.self();
  return withChangeRequests(commentThreads(activities, self), changeRequests(activities, self));
}

/** The entry that added a comment holds it as it is now, with its replies. Later entries may hold them again. */
function commentThreads(activities: readonly Activity[], self: string): Thread[] {
  const done = new Set(
    activities.filter((entry) => entry.commentAction === "DELETED").map((entry) => entry.comment?.id),
  );
  const found: Thread[] = [];

  /** A task is a thread of its own, even where it is a reply. */
  function gather(root: PullComment, anchor: Anchor | undefined): void {
    const said: PullComment[] = [];
    const pending = [root];
    for (const comment of pending) {
      if (done.has(comment.id) || comment.state === "PENDING") continue;
      if (comment !== root && isTask(comment)) {
        gather(comment, anchor);
        continue;
      }
      done.add(comment.id);
      said.push(comment);
      pending.push(...(comment.comments ?? []));
    }
    const comments = said.sort((a, b) => a.id - b.id).map((comment) => commentOf(comment, self));
    if (comments.length > 0) found.push(threadOf(root, anchor, comments));
  }

  for (const entry of activities) {
    if (entry.comment) gather(entry.comment, anchorOf(entry));
  }
  return found;
}

function threadOf(root: PullComment, anchor: Anchor | undefined, comments: readonly Comment[]): Thread {
  const common = { id: String(root.id), ...(anchor && { anchor }), comments };
  if (isTask(root)) return { ...common, kind: "task", resolved: root.state === "RESOLVED" };
  return { ...common, kind: anchor ? "inline" : "conversation", resolved: root.threadResolved ?? false };
}

function commentOf({ id, author, text, createdDate, updatedDate }: PullComment, self: string): Comment {
  const at = updatedDate ?? createdDate;
  return readComment({ id: String(id), author: personOf(author, self), body: text, at }, [self]);
}

function isTask({ severity }: PullComment): boolean {
  return severity === "BLOCKER";
}

/** Those that stand. A reviewer's status will not do: anybody's push may reset it. */
function changeRequests(activities: readonly Activity[], self: string): ChangeRequest[] {
  const standing = new Map<string, ChangeRequest>();
  for (const { id, action, user, createdDate: at } of activities) {
    // `REVIEWED` is what the activity calls "needs work".
    if (user && action === "REVIEWED")
      standing.set(user.name, { id: `review-${id}`, author: personOf(user, self), at });
    if (user && (action === "APPROVED" || action === "UNAPPROVED")) standing.delete(user.name);
  }
  return [...standing.values()];
}
