const CHUNK_LINES = 40;
const SHORTEST_CHUNK = 20;
const HEADING = /^(?:#{1,6}|={1,6}) \S/;
const UNDERLINE = /^(?:={3,}|-{3,}|~{3,})\s*$/;

/** The last line of each chunk. A chunk of code ends before a definition, if one starts late enough in it. */
export function codeChunkEnds(lineCount: number, definitionStarts: ReadonlySet<number>): number[] {
  const ends: number[] = [];
  for (let start = 0; start < lineCount; start = ends.at(-1) ?? lineCount) {
    const longest = Math.min(start + CHUNK_LINES, lineCount);
    let end = longest;
    while (end < lineCount && end >= start + SHORTEST_CHUNK && !definitionStarts.has(end + 1)) end--;
    ends.push(end < start + SHORTEST_CHUNK ? longest : end);
  }
  return ends;
}

/** A passage of prose is a section, or of a long one a few paragraphs. */
export function proseChunkEnds(lines: readonly string[]): number[] {
  const ends: number[] = [];
  let isFenced = false;
  for (const [index, line] of lines.entries()) {
    const length = index - (ends.at(-1) ?? 0);
    if (/^\s*```/.test(line)) isFenced = !isFenced;
    const isHeading = HEADING.test(line) || (line.trim() !== "" && UNDERLINE.test(lines[index + 1] ?? ""));
    const isBreak = (isHeading && length > 2) || (length >= SHORTEST_CHUNK && line.trim() === "");
    if ((isBreak && !isFenced) || length >= CHUNK_LINES) ends.push(index);
  }
  return lines.length > 0 ? [...ends, lines.length] : [];
}
