import type { LineRange } from "../../domain/code-index.ts";
import { tokenizeForSearch, unqualifiedName } from "../../search/tokenize.ts";
import { focusedContext, numberLines } from "../../syntax/focused-context.ts";
import { outline } from "../../syntax/outline.ts";
import { splitLines } from "../../workspace/text/lines.ts";

/** A file is shown whole if it has no more characters than the excerpt's lines would usually have. */
const USUAL_LINE_LENGTH = 40;
const MAX_DEFINITIONS = 3;
const MAX_LINES = 120;
/** A call, a name in backticks, or a word with an underscore or a capital inside. */
const CODE = /\b\w+\(|`[\w.:]+`|\b(?=\w*(?:_|[a-z][A-Z]))\w+/g;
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
  const prose = words.replaceAll(path, "");
  const definitions = (await outline(path, text)).map(({ name, startLine }) => ({
    own: unqualifiedName(name),
    startLine,
  }));
  // Where some are written as code, the others are likely to be ordinary words.
  const [named = []] = [prose.match(CODE)?.join(" ") ?? "", prose.replace(ORDINARY_WORD, "")]
    .map((part) => new Set(part.match(/\w+/g)))
    .map((mentioned) => definitions.filter(({ own }) => mentioned.has(own)))
    .filter((found) => found.length > 0)
    .map((found) => found.toSorted((one, other) => other.own.length - one.own.length).slice(0, MAX_DEFINITIONS));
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
