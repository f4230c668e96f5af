import type { Thread } from "../../domain/forge.ts";
import type { Markdown } from "../../domain/markdown.ts";
import { outgoing } from "../forge-text/body.ts";

/**
 * Neither Bitbucket has a way to ask for another review, so this is the one comment whose mentions fire. Undefined if
 * nobody is waiting, or if it was made for this head already.
 */
export async function dueReminder(
  mentions: readonly string[],
  head: string,
  threads: () => Promise<readonly Thread[]>,
): Promise<Markdown | undefined> {
  if (mentions.length === 0) return undefined;
  const mark = `review-again:${head}`;
  if ((await threads()).some(({ comments }) => comments.some((comment) => comment.mark === mark))) return undefined;
  const request = outgoing("this is ready for another review.", { limit: Number.POSITIVE_INFINITY, mark });
  return `${mentions.join(" ")} ${request}`;
}
