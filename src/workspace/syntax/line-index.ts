export interface LineIndex {
  /** Counts from 1. Only LF ends a line, as in git. */
  lineAt(offset: number): number;
  /** The whole line that holds this offset, with its line end. */
  textAt(offset: number): string;
}

export function lineIndex(text: string): LineIndex {
  const starts = [0];
  for (let feed = text.indexOf("\n"); feed >= 0; feed = text.indexOf("\n", feed + 1)) starts.push(feed + 1);

  const lineAt = (offset: number): number => lastAtMost(starts, offset) + 1;

  function textAt(offset: number): string {
    const line = lineAt(offset);
    return text.slice(starts[line - 1], starts[line]);
  }

  return { lineAt, textAt };
}

/** The index of the last number that is not above `value`, or -1. */
export function lastAtMost(sorted: readonly number[], value: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
