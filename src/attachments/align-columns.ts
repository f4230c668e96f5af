/** A piece of text with its horizontal position, in characters (plain text) or points (PDF). */
export interface PositionedText {
  readonly text: string;
  readonly left: number;
  readonly right: number;
}

/**
 * Rebuilds a table from text that is only lined up by position. The line with the most pieces defines the columns. A
 * row ends at its last piece, so rows may differ in length.
 */
export function alignIntoColumns(lines: readonly (readonly PositionedText[])[]): string[][] {
  const columns = lines.reduce((fullest, line) => (line.length > fullest.length ? line : fullest), []);
  const header = lines.slice(0, lines.indexOf(columns));
  return lines.map((line, position) => {
    if (line.length === columns.length) return line.map((piece) => piece.text);
    const row: string[] = [];
    let at = 0;
    for (const piece of line) {
      while (distance(piece, columns[at + 1]) < distance(piece, columns[at])) at++;
      // Two pieces in one column stay visibly two, so that they are never read as one number.
      row[at] = row[at] ? `${row[at]} | ${piece.text}` : piece.text;
    }
    const cells = Array.from(row, (text = "") => text);
    return position < header.length ? withHeadingsSpread(cells, line, columns) : cells;
  });
}

/** Repeats a heading in each of the empty columns that it is centred over, because it is a merged cell. */
export function withHeadingsSpread(
  cells: string[],
  line: readonly PositionedText[],
  columns: readonly PositionedText[],
): string[] {
  let [start, at] = [1, -1];
  for (const piece of line) {
    at = cells.indexOf(piece.text, Math.max(at + 1, piece === line[0] ? 0 : start));
    if (at < 0) break;
    const offCentre = (from: number, to: number): number =>
      Math.abs((columns[from]?.left ?? 0) + (columns[to]?.right ?? 0) - piece.left - piece.right) / 2;
    let end = at;
    while (end + 1 < columns.length && !cells[end + 1] && offCentre(start, end + 1) < offCentre(start, end)) end++;
    const letter = (piece.right - piece.left) / piece.text.length;
    const isMerged = start <= at && /^\D/.test(piece.text) && offCentre(start, end) < 2 * letter;
    if (isMerged) for (let column = start; column <= end; column++) cells[column] = piece.text;
    start = (isMerged ? end : at) + 1;
  }
  return cells;
}

/** Measures how far a piece is from lining up with a column, which may be aligned left, right or centre. */
function distance(piece: PositionedText, column: PositionedText | undefined): number {
  if (!column) return Number.POSITIVE_INFINITY;
  const [left, right] = [piece.left - column.left, piece.right - column.right];
  return Math.min(Math.abs(left), Math.abs(right), Math.abs(left + right) / 2);
}
