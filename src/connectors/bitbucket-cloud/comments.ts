import { z } from "zod";
import type { CommentDraft } from "../../domain/comment.ts";
import type { ReviewThread } from "../../domain/forge.ts";
import { quoteThreadInReply } from "../bitbucket-dialect/comments.ts";
import { formatForgeText } from "../forge-text/body.ts";
import { ignoreStatuses, urlPath } from "../http/client.ts";
import type { BitbucketCloudRepo } from "./api.ts";
import { toPythonMarkdown } from "./markdown.ts";
import { BitbucketCloudAccount } from "./schemas.ts";
import { TASK_ID_PREFIX } from "./threads.ts";

/** Bitbucket states no limit; this is Data Center's. */
const COMMENT_LIMIT = 32_000;

export function addBitbucketCloudComment(
  repo: BitbucketCloudRepo,
  number: number,
  draft: CommentDraft,
  inReplyTo?: ReviewThread,
): Promise<void> {
  const takesReplies = inReplyTo?.kind === "inline" || inReplyTo?.kind === "conversation";
  const { body, mark } = inReplyTo && !takesReplies ? quoteThreadInReply(inReplyTo, draft) : draft;
  // The thread's own first comment may have been deleted.
  const parent = takesReplies ? Number(inReplyTo.comments[0]?.id) : undefined;
  return postBitbucketCloudComment(
    repo,
    number,
    formatForgeText(body, { limit: COMMENT_LIMIT, mark, dialect: toPythonMarkdown }),
    parent,
  );
}

export async function postBitbucketCloudComment(
  repo: BitbucketCloudRepo,
  number: number,
  raw: string,
  parent?: number,
): Promise<void> {
  const body = { content: { raw }, ...(parent && { parent: { id: parent } }) };
  const target = `${repo.base}/pullrequests/${number}/comments`;
  const { user } = await repo.client.json(z.object({ user: BitbucketCloudAccount }), "POST", target, { body });
  repo.accounts.wroteAs(user);
}

export async function deleteBitbucketCloudComment(
  { client, base }: BitbucketCloudRepo,
  number: number,
  id: string,
): Promise<void> {
  // 403 is for a comment that we wrote with an earlier token.
  await ignoreStatuses([403, 404], client.send("DELETE", base + urlPath`/pullrequests/${number}/comments/${id}`));
}

export async function resolveBitbucketCloudThread(
  { client, base }: BitbucketCloudRepo,
  number: number,
  thread: ReviewThread,
): Promise<void> {
  if (thread.kind === "task") {
    const target = base + urlPath`/pullrequests/${number}/tasks/${thread.id.slice(TASK_ID_PREFIX.length)}`;
    await ignoreStatuses([403, 404], client.send("PUT", target, { body: { state: "RESOLVED" } }));
  } else if (thread.kind === "inline") {
    // Only comments on the diff can be resolved. 409 says that it is already.
    const target = base + urlPath`/pullrequests/${number}/comments/${thread.id}/resolve`;
    await ignoreStatuses([403, 404, 409], client.send("POST", target, { body: {} }));
  }
}
