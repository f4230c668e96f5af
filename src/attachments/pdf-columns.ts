import { withHeadingsSpread } from "./align-columns.ts";
import { isNumber, overlap, type PdfTextRun } from "./pdf-cells.ts";

type Line = readonly PdfTextRun[];

/** Cells that stand above each other. `lines` has the lines that they are in, and `BORDERED` if borders gave the width. */
interface Strip {
  left: number;
  right: number;
  readonly lines: Set<number>;
}

const BORDERED = -1;

/**
 * Puts a table's cells into columns, or returns undefined if they could be put in two ways. Cells that overlap are in one
 * column, and cells of one line are not. That may leave a choice, as for a right-aligned number between two left-aligned
 * headings. So the columns are filled once from the left and once from the right, and the results must agree.
 */
export function placeInColumns(lines: readonly Line[]): string[][] | undefined {
  const strips = stripsOf(lines);
  const rows = rowsOf(lines, columnsOf(strips));
  const others = rowsOf(lines, columnsOf(strips.toReversed()).reverse());
  return JSON.stringify(rows) === JSON.stringify(others) ? rows : undefined;
}

export function countColumns(lines: readonly Line[]): number {
  return columnsOf(stripsOf(lines)).length;
}

/** Leaves out merged cells, which reach across the gap between two others. */
function stripsOf(lines: readonly Line[]): Strip[] {
  const gaps = new Map<string, readonly [from: number, to: number]>();
  const addGap = (from: number, to: number): unknown => gaps.set(`${Math.round(from)} ${Math.round(to)}`, [from, to]);
  for (const line of lines) {
    for (const [at, { left, right, isBordered }] of line.entries()) {
      addGap(right, isBordered ? right + 3 : (line[at + 1]?.left ?? Infinity));
      if (isBordered) addGap(left - 3, left);
    }
  }
  const between = [...gaps.values()];
  const cells = lines
    .flatMap((line, at) => line.map((cell) => ({ ...cell, line: at })))
    .filter(({ left, right }) => !between.some(([from, to]) => left < from && to < right))
    .sort((one, other) => one.left - other.left);
  const strips: Strip[] = [];
  for (const { left, right, line, isBordered } of cells) {
    const last = strips.at(-1);
    const strip = last && left < last.right ? last : { left, right, lines: new Set<number>() };
    if (strip !== last) strips.push(strip);
    strip.right = Math.max(strip.right, right);
    strip.lines.add(line).add(isBordered ? BORDERED : line);
  }
  return strips;
}

/** Joins each strip to the one before it, unless something keeps them apart. */
function columnsOf(strips: readonly Strip[]): Strip[] {
  const columns: Strip[] = [];
  for (const { left, right, lines } of strips) {
    const last = columns.at(-1);
    if (!last || [...lines].some((line) => last.lines.has(line))) columns.push({ left, right, lines: new Set(lines) });
    else {
      [last.left, last.right] = [Math.min(last.left, left), Math.max(last.right, right)];
      for (const line of lines) last.lines.add(line);
    }
  }
  return columns;
}

function rowsOf(lines: readonly Line[], columns: readonly Strip[]): string[][] | undefined {
  const fullest = lines.reduce((most, line) => (line.length > most.length ? line : most), []);
  const extents = fullest.length === columns.length ? fullest : columns.map((column) => ({ ...column, text: "" }));
  const headings = lines.findIndex((line) => line === fullest || line.some(isNumber));
  const rows: string[][] = [];
  for (const [position, line] of lines.entries()) {
    const row: string[] = [];
    for (const [at, cell] of line.entries()) {
      const under = columns.flatMap((column, index) => (overlap(column, cell) ? [index] : []));
      const isSpanning = under.length > 1 && !cell.isBordered;
      const places = isSpanning ? (line.length === columns.length ? [at] : under.slice(0, 1)) : under;
      // Without borders, nothing says which columns a merged number is for.
      if (isSpanning && line.length < columns.length && isNumber(cell)) return undefined;
      if (places.length === 0 || places.some((place) => row[place] !== undefined)) return undefined;
      for (const place of places) row[place] = cell.text;
    }
    const cells = Array.from(row, (text = "") => text);
    rows.push(position < headings && !line[0]?.isBordered ? withHeadingsSpread(cells, line, extents) : cells);
  }
  return rows;
}
