import { defuseTriggers } from "../../base/defuse-triggers.ts";
import { joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { truncateAtWord, truncateToLine } from "../../base/truncate.ts";
import type { Comment } from "../../domain/comment.ts";
import type { Person } from "../../domain/person.ts";
import { stripHiddenMarkdown } from "./hidden-text.ts";
import { sanitizeForgeMarkdown } from "./sanitize.ts";

// Bitbucket shows an HTML comment as text. An unused link definition is hidden everywhere.
const MARK_LINE = /(?:^|\n)\[aea-mark\]: aea:([\w:.-]{1,200})$/;
/** The longest title that every forge accepts. GitHub allows one character more. */
const TITLE_LIMIT = 255;
const TRUNCATION_NOTE = "*The rest is cut: it is longer than this forge allows.*";
/** The most characters of a comment that are read. Gitea, unlike the others, takes a comment of any length. */
const MAX_READ_LENGTH = 250_000;
const UNREAD_NOTE = `*The rest is cut: only ${MAX_READ_LENGTH} characters of a comment are read.*`;

/** Rewrites GitHub's Markdown for a forge that reads another kind. */
type Dialect = (markdown: Markdown) => string;

/**
 * Prepares Markdown for sending to a forge: sanitizes it, converts it to the forge's dialect, truncates it to `limit`,
 * and appends the hidden mark.
 */
export function formatForgeText(
  body: Markdown,
  { limit, mark, dialect = (same) => same }: { limit: number; mark?: string; dialect?: Dialect },
): string {
  const markLine = mark && `[aea-mark]: aea:${mark}`;
  // Sanitizing only adds, so what lies far past the limit is sure to be cut.
  const harmless = sanitizeForgeMarkdown(body.slice(0, 2 * limit));
  let text = joinBlocks(dialect(harmless), markLine);
  // A cut may turn code into prose, which is then sanitized and grows.
  for (let room = limit; text.length > limit && room > 0; ) {
    // In proportion, since escapes can double a text's length.
    const shorter = Math.floor((room * limit) / text.length);
    room = Math.max(0, room === limit ? limit - joinBlocks("…", TRUNCATION_NOTE, markLine).length : shorter);
    text = joinBlocks(dialect(sanitizeForgeMarkdown(truncateAtWord(harmless, room))), TRUNCATION_NOTE, markLine);
  }
  return text;
}

export function formatPullTitle(title: string): string {
  return truncateToLine(defuseTriggers(title), TITLE_LIMIT);
}

/**
 * Formats a pull request's description within `limit`. The pictures are appended whole, and the body is truncated to
 * make room.
 */
export function formatPullDescription(
  body: Markdown,
  pictures: Markdown | undefined,
  limit: number,
  dialect?: Dialect,
): string {
  return joinBlocks(formatForgeText(body, { limit: limit - (pictures ? pictures.length + 2 : 0), dialect }), pictures);
}

/**
 * Decides what a comment's mark proves, since anyone can write one. It counts from the kinds of account in `trusted`. A
 * person's comment with a mark is taken for a bot's and so is not obeyed: that account may once have been ours.
 */
export function attributeMark(
  author: Person,
  mark: string | undefined,
  trusted: readonly Person["kind"][],
): Pick<Comment, "author" | "mark"> {
  if (mark === undefined) return { author };
  return trusted.includes(author.kind) ? { author, mark } : { author: { ...author, kind: "bot" } };
}

/** Parses a forge's comment into the text that a reader sees and its hidden mark, which `attributeMark` must judge. */
export function parseForgeComment(raw: string): { body: Markdown; mark?: string } {
  const mark = MARK_LINE.exec(raw.trimEnd())?.[1];
  const body =
    raw.length > MAX_READ_LENGTH
      ? joinBlocks(stripHiddenMarkdown(truncateAtWord(raw, MAX_READ_LENGTH)), UNREAD_NOTE)
      : stripHiddenMarkdown(raw);
  return { body, ...(mark && { mark }) };
}
