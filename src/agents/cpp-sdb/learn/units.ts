import { isBlank } from "../../../workspace/text/lines.ts";
import { dialectOf } from "../recipe/dialect.ts";
import { linesIn, type Range } from "../sites/source.ts";
import { type Addition, withLineFeeds } from "./additions.ts";

const CASE = /^\s*(?:case\b|default\s*:)/;
const LABEL_ONLY = /^\s*case\s+[\w:]+\s*:\s*$/;

/** From the first line of code that was added to the last, or to the `count`th. */
export function codeRange({ after, range }: Addition, count?: number): Range {
  const lines = linesIn(after.code, range)
    .filter((line) => !isBlank(line.text))
    .slice(0, count);
  return { start: lines[0]?.start ?? range.start, end: lines.at(-1)?.end ?? range.end };
}

/** Cuts an addition into whole statements, `#if` blocks or cases. Comments stay with the code below them. */
export function unitsOf(addition: Addition): Addition[] {
  const { after, range } = addition;
  const lines = linesIn(after.masked, range).filter((line) => !isBlank(line.text));
  if (dialectOf(after.path) !== "c") return [addition];
  const ends: number[] = [];
  let depth = 0;
  let isInCase = false;
  for (const [index, { text, end }] of lines.entries()) {
    const next = lines[index + 1]?.text;
    depth += (text.match(/[({]|#\s*if/g)?.length ?? 0) - (text.match(/[)}]|#\s*endif/g)?.length ?? 0);
    isInCase ||= depth === 0 && CASE.test(text);
    const isClosed = /[;},]\s*$|^\s*#.*[^\\]$/.test(text);
    const goesOn = next === undefined || (isInCase ? !CASE.test(next) : /^\s*(?:\{\s*$|else\b)/.test(next));
    if (depth === 0 && isClosed && !goesOn) ends.push(end);
  }
  return [...ends, range.end].map((end, index) => {
    const start = ends[index - 1] ?? range.start;
    return {
      ...addition,
      range: { start, end },
      text: withLineFeeds(after.text.slice(start, end)).replace(/\n?$/, "\n"),
    };
  });
}

/**
 * A bare `case` label takes its meaning from the group that it joins, which is the example's own choice unless most
 * of its siblings are in that group too. This gives the label with the group's code, as a case of its own.
 */
export function asOwnCase(addition: Addition, siblings: readonly Range[]): Addition | undefined {
  const { before, after, at } = addition;
  const isBare = linesIn(after.masked, addition.range).every(({ text }) => isBlank(text) || LABEL_ONLY.test(text));
  if (!isBare) return undefined;
  const isLabels = (start: number, end: number): boolean => !/[;{}]/.test(before.masked.slice(start, end));
  const together = siblings.filter(({ start }) => isLabels(Math.min(start, at.start), Math.max(start, at.start)));
  if (together.length >= 0.75 * siblings.length) return undefined;

  const below = linesIn(before.masked, { start: at.end, end: before.text.length });
  const first = below.findIndex(({ text }) => !isBlank(text) && !LABEL_ONLY.test(text));
  const body = below.slice(first);
  const length = body.findIndex(({ text }, index) => index > 0 && (CASE.test(text) || /^\s*[}#]/.test(text)));
  const code = before.text.slice(body[0]?.start, body[length]?.start);
  return { ...addition, text: `${addition.text}${withLineFeeds(code).trimEnd()}\n` };
}
