import type { CommentDraft } from "../../domain/comment.ts";
import type { ReviewThread } from "../../domain/forge.ts";
import { quoteThreadInReply } from "../bitbucket-dialect/comments.ts";
import { formatForgeText } from "../forge-text/body.ts";
import { ignoreStatuses, urlPath } from "../http/client.ts";
import { type BitbucketDcRepo, retryOnVersionConflict } from "./api.ts";
import { BitbucketDcComment } from "./schemas.ts";

const COMMENT_LIMIT = 32_767;

export function addBitbucketDcComment(
  repo: BitbucketDcRepo,
  number: number,
  draft: CommentDraft,
  inReplyTo?: ReviewThread,
): Promise<void> {
  const isVerdict = inReplyTo?.kind === "review";
  const { body, mark } = isVerdict ? quoteThreadInReply(inReplyTo, draft) : draft;
  const parent = inReplyTo && !isVerdict ? Number(inReplyTo.id) : undefined;
  return postBitbucketDcComment(repo, number, formatForgeText(body, { limit: COMMENT_LIMIT, mark }), parent);
}

export async function postBitbucketDcComment(
  { client, pulls }: BitbucketDcRepo,
  number: number,
  text: string,
  parent?: number,
): Promise<void> {
  await client.send("POST", `${pulls}/${number}/comments`, {
    body: { text, ...(parent && { parent: { id: parent } }) },
  });
}

/** Deletes a comment, unless Bitbucket refuses: it has replies, or we wrote it with an earlier token. */
export async function deleteBitbucketDcComment(
  { client, pulls }: BitbucketDcRepo,
  number: number,
  id: string,
): Promise<void> {
  const target = pulls + urlPath`/${number}/comments/${id}`;
  const remove = async (): Promise<void> => {
    const { version, comments } = await client.json(BitbucketDcComment, "GET", target);
    if (!comments?.length) await client.send("DELETE", target, { query: { version } });
  };
  await ignoreStatuses([401, 403, 404], retryOnVersionConflict(remove));
}

export async function resolveBitbucketDcThread(
  { client, pulls }: BitbucketDcRepo,
  number: number,
  thread: ReviewThread,
): Promise<void> {
  if (thread.kind === "review") return;
  const target = pulls + urlPath`/${number}/comments/${thread.id}`;
  const close = async (): Promise<void> => {
    const { version, state, threadResolved } = await client.json(BitbucketDcComment, "GET", target);
    const isTask = thread.kind === "task";
    if (isTask ? state === "RESOLVED" : threadResolved) return;
    await client.send("PUT", target, {
      body: { version, ...(isTask ? { state: "RESOLVED" } : { threadResolved: true }) },
    });
  };
  // 400 is from a version that cannot resolve threads. Data Center says 401 where others say 403.
  await ignoreStatuses([400, 401, 403, 404], retryOnVersionConflict(close));
}
