export interface LineIndex {
  /** Counts from 1. Only LF ends a line, as in git. */
  lineAt(offset: number): number;
  /** The whole line that holds this offset, with its line end. */
  textAt(offset: number): string;
}

export function lineIndex(text: string): LineIndex {
  const starts = [0];
  for (let feed = text.indexOf("\n"); feed >= 0; feed = text.indexOf("\n", feed + 1)) starts.push(feed + 1);

  function lineAt(offset: number): number {
    let low = 0;
    let high = starts.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  function textAt(offset: number): string {
    const line = lineAt(offset);
    return text.slice(starts[line - 1], starts[line]);
  }

  return { lineAt, textAt };
}
