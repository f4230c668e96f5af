import { oneLine, startOf } from "../../domain/cut.ts";
import { BREAK, defuse } from "../../domain/defuse.ts";
import { blocks, type Markdown, withoutAutolink } from "../../domain/markdown.ts";
import { blocksOf, MARKERS } from "./blocks.ts";
import { outsideCode } from "./spans.ts";
import { visible } from "./visible.ts";

// Bitbucket shows an HTML comment as text. An unused link definition is hidden everywhere.
const MARK_LINE = /(?:^|\n)\[aea-mark\]: aea:([\w:.-]{1,200})$/;
/** GitHub takes one more, and the others this many. */
const TITLE_LIMIT = 255;
const CUT_NOTE = "*The rest is cut: it is longer than this forge allows.*";
/** Gitea, unlike the others, takes a comment of any length. */
const LONGEST_READ = 250_000;
const UNREAD_NOTE = `*The rest is cut: only ${LONGEST_READ} characters of a comment are read.*`;

const WEB_ADDRESS = /((?<![a-z\d])https?:\/\/[a-z\d](?:[^\s<>()[\]\\"*]|\([\w.,%-]{0,200}\))*)/i;
const CLOSING_WORD =
  /(?<![a-z])(?:clos|fi|resolv|reop)(?=[a-z]{1,5}[\s:*_]{1,20}(?:\[[^\]\n]{0,200}\]\(|<)?https?:\/\/\S{1,200}?\/(?:issues?|pulls?)\/\d)/gi;
/** An escape, which stays; then a tag, an image, an entity that may spell a mention, and a forged mark. */
const MARKUP =
  /\\.|<(?=[a-z/!?])(?!https?:\/\/[^\s<>]*>)|!(?=\[)|&(?=#\w{1,8};|(?:commat|num|excl);)|\[(?=aea-mark\])/gi;
/** A tag that starts a line ends the paragraph, even inside what would be a code span. */
const BEFORE_HTML_LINE = new RegExp(`^${MARKERS}(?=<[a-z/!?])(?!<https?://)`, "gim");

/** Markdown as it is sent to a forge: it mentions nobody, closes nothing, loads nothing and fits `limit`. */
export function outgoing(body: Markdown, { limit, mark }: { limit: number; mark?: string }): string {
  const markLine = mark && `[aea-mark]: aea:${mark}`;
  // Disarming only adds, so what lies far past the limit is sure to be cut.
  const harmless = disarmed(body.slice(0, 2 * limit));
  let text = blocks(harmless, markLine);
  // A cut may turn code into prose, which is then disarmed and grows.
  for (let room = limit; text.length > limit && room > 0; ) {
    room = Math.max(0, room === limit ? limit - blocks("…", CUT_NOTE, markLine).length : room - (text.length - limit));
    text = blocks(disarmed(startOf(harmless, room)), CUT_NOTE, markLine);
  }
  return text;
}

export function pullTitle(title: string): string {
  return oneLine(defuse(title), TITLE_LIMIT);
}

/** A pull request's description. */
export function description(body: Markdown, pictures: Markdown | undefined, limit: number): string {
  return blocks(outgoing(body, { limit: limit - (pictures ? pictures.length + 2 : 0) }), pictures);
}

/** What a reader of a forge's comment sees, and the mark that it claims. Believe the mark only from our own account. */
export function incoming(raw: string): { body: Markdown; mark?: string } {
  const mark = MARK_LINE.exec(raw.trimEnd())?.[1];
  const body = raw.length > LONGEST_READ ? blocks(visible(startOf(raw, LONGEST_READ)), UNREAD_NOTE) : visible(raw);
  return { body, ...(mark && { mark }) };
}

function disarmed(body: Markdown): Markdown {
  const parts = blocksOf(body, { html: false }).map((block) =>
    block.kind === "paragraph" ? { ...block, text: block.text.replace(BEFORE_HTML_LINE, "$&\\") } : block,
  );
  const text = outsideCode(parts, disarmedProse);
  // An open fence would swallow the note and the mark.
  const closer = parts.at(-1)?.closer;
  return closer ? `${text}${text.endsWith("\n") ? "" : "\n"}${closer}` : text;
}

/** Addresses must go on working, so before an issue's address it is the closing word that is broken. */
function disarmedProse(prose: string, isBeforeSpan = false): string {
  // A bare address would swallow the backslash of a tag that touches it, or the tick of a code span.
  const swallows = (word: string, index: number, whole: string): boolean =>
    word.includes("\\<") || (isBeforeSpan && index + word.length === whole.length);
  return prose
    .replace(CLOSING_WORD, `$&${BREAK}`)
    .replace(MARKUP, (found) => (found.length === 1 ? `\\${found}` : found))
    .replace(/\S+/g, (word, index, whole) => (swallows(word, index, whole) ? withoutAutolink(word) : word))
    .split(WEB_ADDRESS)
    .map((part, index) => (index % 2 === 1 ? part : defuse(part)))
    .join("");
}
