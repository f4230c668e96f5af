import type { LineRange } from "../../domain/code-index.ts";
import { tokenizeForSearch, unqualifiedName } from "../../search/tokenize.ts";
import { focusedContext, numberLines } from "../../syntax/focused-context.ts";
import { outline } from "../../syntax/outline.ts";
import { splitLines } from "../../workspace/text/lines.ts";

/** A file is shown whole if it has no more characters than the excerpt's lines would usually have. */
const USUAL_LINE_LENGTH = 40;
const MAX_DEFINITIONS = 3;
const MAX_LINES = 120;
/** A short word such as `first` or `one`. It counts as a name only where it is written as code. */
const ORDINARY_WORD = /(?<![\w`.:])[a-z]{1,5}(?![\w`(])/g;

/**
 * Picks the part of a file that a ticket or a plan is about: the definitions that `words` names, and the one around the
 * search hit.
 */
export async function relevantExcerpt(
  path: string,
  text: string,
  words: string,
  hit?: LineRange,
  maxLines = MAX_LINES,
): Promise<string> {
  if (text.length <= maxLines * USUAL_LINE_LENGTH)
    return numberLines(text, [{ startLine: 1, endLine: Number.POSITIVE_INFINITY }]);
  const mentioned = namesIn(words.replaceAll(path, ""));
  const named = (await outline(path, text))
    .map(({ name, startLine }) => ({ own: unqualifiedName(name), startLine }))
    .filter(({ own }) => mentioned.has(own))
    .toSorted((one, other) => other.own.length - one.own.length)
    .slice(0, MAX_DEFINITIONS);
  const lines = [...named.map(({ startLine }) => startLine), ...(hit ? [bestLine(text, words, hit)] : [])];
  return focusedContext(path, text, { lines: lines.length > 0 ? lines : [1], maxLines });
}

/** Finds the line of a hit that shares most with `words`. Long words count for more, since they are rarer. */
function bestLine(text: string, words: string, { start, end }: LineRange): number {
  const wanted = new Set(tokenizeForSearch(words));
  const scores = splitLines(text)
    .slice(start - 1, end)
    .map((line) => [...new Set(tokenizeForSearch(line))].filter((word) => wanted.has(word)).join("").length);
  return start + Math.max(0, scores.indexOf(Math.max(...scores)));
}

function namesIn(words: string): Set<string> {
  return new Set(words.replace(ORDINARY_WORD, "").match(/\w+/g));
}
