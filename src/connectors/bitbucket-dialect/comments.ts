// This folder holds what the two Bitbuckets, which share no field names, have in common.

import { splitMarkdownBlocks } from "../../base/markdown/blocks.ts";
import { escapeMarkdown, joinBlocks } from "../../base/markdown/markdown.ts";
import { truncateToLine } from "../../base/truncate.ts";
import type { Comment, CommentDraft } from "../../domain/comment.ts";
import type { ReviewThread } from "../../domain/forge.ts";
import { attributeMark, parseForgeComment } from "../forge-text/body.ts";
import { rewriteOutsideCode } from "../forge-text/outside-code.ts";

const QUOTE_LIMIT = 200;
/** Cloud's `@{id}`; Data Center's `@"any name"` and `@name`. */
const MENTION = /(?<![\w@])@(?:\{\{?([\w:-]+)\}?\}|"([^"\n]{1,255})"|([\w.-]*\w))/g;

/**
 * Parses a Bitbucket comment. A mention of any of `ownNames` becomes `@aea`. Any bot's mark counts, because each
 * access token is an account of its own, and what we wrote with an earlier one must not be written again.
 */
export function parseBitbucketComment(written: Omit<Comment, "mark">, ownNames: readonly string[]): Comment {
  const { body, mark } = parseForgeComment(written.body);
  const isOurs = (name = ""): boolean => ownNames.some((own) => own.toLowerCase() === name.toLowerCase());
  const addressed = rewriteOutsideCode(splitMarkdownBlocks(body, { html: false }), (prose) =>
    prose.replace(MENTION, (mention, id?: string, quoted?: string, bare?: string) =>
      isOurs(id ?? quoted ?? bare) ? "@aea" : mention,
    ),
  );
  return { ...written, body: addressed, ...attributeMark(written.author, mark, ["self", "bot"]) };
}

/** Starts a reply with a quotation of what it answers, for threads that Bitbucket cannot reply under. */
export function quoteThreadInReply(thread: ReviewThread, { mark, body }: CommentDraft): CommentDraft {
  const [first] = thread.comments;
  const name = escapeMarkdown(first?.author.name ?? "");
  const subject =
    thread.kind === "task"
      ? `> Task from ${name}: ${escapeMarkdown(truncateToLine(first?.body ?? "", QUOTE_LIMIT))}`
      : `> ${name} requested changes.`;
  return { mark, body: joinBlocks(subject, body) };
}
