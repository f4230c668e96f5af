import { indentOf, isBlank, lineBodies, lineNumbers, splitLines } from "../text/lines.ts";

export interface Match {
  readonly start: number;
  readonly end: number;
  readonly firstLine: number;
  readonly lastLine: number;
}

type Range = readonly [start: number, end: number];

/** Text that overlaps itself, like a row of zeros, could otherwise be compared once for each character of the file. */
const MAX_COMPARED_CHARACTERS = 50_000_000;

/** Finds text as written or, failing that, with line ends, indentation and trailing spaces ignored. */
export function matcherIn(text: string): (wanted: string) => Match[] {
  let loose: ((wanted: string) => Range[]) | undefined;
  return (wanted) => {
    let ranges = occurrences(text, wanted).map((start): Range => [start, start + wanted.length]);
    if (ranges.length === 0 && !isBlank(wanted)) {
      loose ??= looseMatcherIn(text);
      ranges = loose(wanted);
    }
    const linesAt = (offsetOf: (range: Range) => number): number[] => lineNumbers(text, ranges.map(offsetOf));
    const [firstLines, lastLines] = [linesAt(([start]) => start), linesAt(([, end]) => end - 1)];
    return ranges.map(([start, end], index) => ({
      start,
      end,
      firstLine: firstLines[index] ?? 1,
      lastLine: lastLines[index] ?? 1,
    }));
  };
}

/** The only match, or the one that is at `line` or at most half as far from it as any other. */
export function chosenMatch(matches: readonly Match[], line: number | null | undefined): Match | undefined {
  if (matches.length === 1) return matches[0];
  if (line === null || line === undefined) return undefined;
  const distance = ({ firstLine }: Match): number => Math.abs(firstLine - line);
  const [nearest, next] = matches.toSorted((one, other) => distance(one) - distance(other));
  return nearest && next && distance(next) > 0 && 2 * distance(nearest) <= distance(next) ? nearest : undefined;
}

function occurrences(text: string, wanted: string): number[] {
  const most = Math.max(2, MAX_COMPARED_CHARACTERS / (wanted.length + 100));
  const found: number[] = [];
  for (let at = text.indexOf(wanted); at !== -1 && found.length < most; at = text.indexOf(wanted, at + 1))
    found.push(at);
  return found;
}

/** Searches a copy of the text in which every line is trimmed, and maps what it finds back. */
function looseMatcherIn(text: string): (wanted: string) => Range[] {
  let offset = 0;
  const lines = splitLines(text).map((line) => {
    const start = offset;
    offset += line.length;
    return { start, bare: bare(line), indent: indentOf(line).length };
  });
  // With an LF before the first line too, "\n" in the search stands for any line's start.
  const trimmed = `\n${lines.map((line) => line.bare).join("\n")}\n`;

  return (wanted) => {
    const given = lineBodies(wanted);
    const [first = "", last = ""] = [given[0], given.at(-1)];
    const core = given.map(bare).join("\n");
    const lead = indentOf(first) !== "" && !isBlank(first) ? "\n" : "";
    const tail = last !== last.trimEnd() && !isBlank(last) ? "\n" : "";
    const starts = occurrences(trimmed, lead + core + tail)
      .map((at) => at + lead.length)
      .filter((at) => at > 0);

    const original = (offsets: readonly number[], keepsIndent: boolean): number[] => {
      let [index, lineStart] = [0, 1];
      return offsets.map((at) => {
        for (let line = lines[index]; line && at > lineStart + line.bare.length; line = lines[++index])
          lineStart += line.bare.length + 1;
        const line = lines[index];
        if (!line) return text.length;
        return at === lineStart && !keepsIndent ? line.start : line.start + line.indent + at - lineStart;
      });
    };
    const ends = original(
      starts.map((start) => start + core.length),
      last !== "",
    );
    return original(starts, false).map((start, index) => [start, ends[index] ?? start]);
  };
}

function bare(line: string): string {
  return line.slice(indentOf(line).length).trimEnd();
}
