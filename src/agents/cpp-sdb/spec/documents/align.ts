/** A piece of text and where it stands on its line, in characters or points. */
export interface Placed {
  readonly text: string;
  readonly left: number;
  readonly right: number;
}

/** Rebuilds a table that only positions hold together. The fullest row sets the columns, and a row ends with its text. */
export function aligned(lines: readonly (readonly Placed[])[]): string[][] {
  const columns = lines.reduce((fullest, line) => (line.length > fullest.length ? line : fullest), []);
  return lines.map((line) => {
    if (line.length === columns.length) return line.map((piece) => piece.text);
    const row: string[] = [];
    let at = 0;
    for (const piece of line) {
      while (distance(piece, columns[at + 1]) < distance(piece, columns[at])) at++;
      // Two pieces in one column stay visibly two, so that they are never read as one number.
      row[at] = row[at] ? `${row[at]} | ${piece.text}` : piece.text;
    }
    return Array.from(row, (text = "") => text);
  });
}

/** Columns are set flush left, flush right or centred. */
function distance(piece: Placed, column: Placed | undefined): number {
  if (!column) return Number.POSITIVE_INFINITY;
  const [left, right] = [piece.left - column.left, piece.right - column.right];
  return Math.min(Math.abs(left), Math.abs(right), Math.abs(left + right) / 2);
}
