import type { SourceText } from "../../domain/workspace.ts";

/** Each line with its line end. Only LF ends a line, so the numbers are those of git and the forges. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = endOfLine(text, start);
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The offset just past the line end. */
export function endOfLine(text: string, offset: number): number {
  return text.indexOf("\n", offset) + 1 || text.length;
}

/** The 1-based line of each offset. The offsets must ascend. */
export function lineNumbers(text: string, offsets: readonly number[]): number[] {
  let line = 1;
  let lineFeed = text.indexOf("\n");
  return offsets.map((offset) => {
    for (; lineFeed !== -1 && lineFeed < offset; lineFeed = text.indexOf("\n", lineFeed + 1)) line++;
    return line;
  });
}

export function lineNumber(text: string, offset: number): number {
  return lineNumbers(text, [offset])[0] ?? 1;
}

/** A file that was converted twice ends its lines with CR CR LF, so every CR before the LF belongs to the line end. */
export function withoutLineEnd(line: string): string {
  if (!line.endsWith("\n")) return line;
  let end = line.length - 1;
  while (line[end - 1] === "\r") end--;
  return line.slice(0, end);
}

export function lineEndOf(line: string): string {
  return line.slice(withoutLineEnd(line).length);
}

/** The text between line ends: one part more than there are line ends. */
export function lineBodies(text: string): string[] {
  const bodies = splitLines(text).map(withoutLineEnd);
  return text === "" || text.endsWith("\n") ? [...bodies, ""] : bodies;
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

export function isBlank(line: string): boolean {
  return line.trim() === "";
}

export function lineEndsOf(text: string): SourceText["lineEnds"] {
  const [first, second] = [
    text.includes("\r\n") && ("crlf" as const),
    /(?<!\r)\n/.test(text) && ("lf" as const),
    /\r(?!\n)/.test(text) && ("cr" as const),
  ].filter((kind) => kind !== false);
  return second ? "mixed" : (first ?? "none");
}
