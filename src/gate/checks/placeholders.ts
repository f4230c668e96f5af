import { truncateAtWord } from "../../base/truncate.ts";
import { isProse, splitComment } from "../comments.ts";
import type { FileDifference } from "../difference.ts";

const CODE = anyOf(
  "code|functions?|methods?|class(?:es)?|file|module|implementations?|logic|body|imports|tests|cases|fields|properties",
  "members|entries|rows|lines|styles|rules|content|config(?:uration)?|component|script|handlers|routes|definitions",
  "values|sections?",
);
const OTHER = "(?:rest|remainder|remaining|existing|other|previous|original|everything else)";
const KEPT = anyOf(
  "unchanged|untouched|unmodified|omitted|truncated|elided|not shown",
  "(?:the )?same(?: as (?:before|above))?|as (?:before|is|it was)|(?:goes? )?here",
);
const FILLER = "(?:the|all|your|of|and|is|are|remains?|stays?|kept|left|keep)";
const WORDS = String.raw`(?:\w+ ){0,3}`;

/** Each matches the whole of a comment, once that is reduced to lower-case words. */
const STANDS_FOR_CODE = new RegExp(
  `^(?:${[
    `(?:${FILLER} )*${OTHER} (?:${FILLER} )*(?:${WORDS}${CODE}(?: ${FILLER})*(?: ${KEPT})?|(?:${FILLER} )*${KEPT})`,
    `(?:${FILLER} )*(?:rest|remainder) of ${WORDS}(?:${FILLER} )*${KEPT}`,
    `(?:${WORDS}${CODE} )?(?:${FILLER} )*(?:unchanged|omitted|same as before)`,
    `${WORDS}for brevity`,
    "no changes?(?: (?:here|below|above|needed))*",
    String.raw`(?:기존|나머지|이하|이전)(?: ?\S+){0,2} ?(?:코드|동일|유지|생략|그대로|같음)\S*`,
    "(?:중략|생략)",
  ].join("|")})(?: (?:below|above|for brevity))?$`,
);
const ELLIPSIS = /\.\.\.|…/;
const LONGEST_COMMENT = 100;
/** A hunk that shrinks by this many lines has lost code. */
const LOST_LINES = 2;

/**
 * Finds a comment such as "… rest of the function unchanged …", which a model writes in place of code that it should
 * have repeated. The words alone could be an honest remark, so it must have an ellipsis, or stand where code was lost.
 */
export function findPlaceholder({ path, oldLines, newLines, hunks }: FileDifference): string | undefined {
  for (const { beforeStart, beforeCount, afterStart, afterCount } of hunks) {
    const added = newLines.slice(afterStart, afterStart + afterCount);
    const removed = oldLines.slice(beforeStart, beforeStart + beforeCount);
    const lostCode = (): boolean => countCode(removed) - countCode(added) >= LOST_LINES;
    const index = added.findIndex((line) => {
      const { code, comment } = splitComment(line);
      const text = comment || code;
      if (text.length > LONGEST_COMMENT) return false;
      if (/^(?:\.\.\.|…)$/.test(comment) && !code) return countCode(added) === 0 && lostCode();
      if (!STANDS_FOR_CODE.test(wordsOf(text))) return false;
      // Documentation shortens its examples in just this way.
      const isExample = isProse(path) || /^\s*(?:\*|\/\/[/!])/.test(line);
      if (!comment) return (ELLIPSIS.test(text) || /^[[(]/.test(text)) && /\w \w/.test(text) && lostCode();
      return (ELLIPSIS.test(comment) && !isExample) || (!/\w/.test(code) && lostCode());
    });
    const line = added[index]?.trim();
    if (line !== undefined && !oldLines.some((old) => old.trim() === line))
      return `${path}, line ${afterStart + index + 1}, has a placeholder where code belongs: "${truncateAtWord(line, LONGEST_COMMENT)}". Write the code out.`;
  }
  return undefined;
}

function anyOf(...patterns: string[]): string {
  return `(?:${patterns.join("|")})`;
}

function wordsOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, " ")
    .trim();
}

function countCode(lines: readonly string[]): number {
  return lines.filter((line) => splitComment(line).code !== "").length;
}
