import { chunkWhile } from "../base/chunks.ts";
import type { PositionedText } from "./align-columns.ts";

/** Text on a page, in points. `baseline` is that of its first line, and `bottom` that of its last. */
export interface PdfTextRun extends PositionedText {
  readonly baseline: number;
  readonly bottom: number;
  readonly size: number;
  readonly isMonospace?: boolean;
  /** The gap before it may be a space. */
  readonly isWordStart?: boolean;
  /** It is as wide as the cell that borders give it. */
  readonly isBordered?: boolean;
  /** Borders give its height too. */
  readonly isEnclosed?: boolean;
  /** It is repeated in this row as a merged cell, which may as well end above it. */
  readonly isGuessed?: boolean;
}

/*
 * A PDF has no cells, but most programs draw a table row by row and cell by cell. So the order of drawing tells which
 * lines are one cell, and which row a merged cell starts in. Distances are in font sizes.
 */

const TIGHT_LEADING = 1.45;
/** The widest line spacing within a cell. Rows may be this close too, so such a cell must also line up with its row. */
const LOOSE_LEADING = 1.9;
const TOLERANCE = 0.35;
const BARE_NUMBER = /^[\d.,]+$/;
const NUMBER_START = /^[\d.,]{5,}$|^[\d.,]+[Ee][+-]?\d?$/;
const MOST_MERGED_ROWS = 40;

/** Joins the lines of each wrapped cell, and repeats a merged cell in each of its rows. `runs` are in the order of drawing. */
export function rebuildPdfCells(runs: readonly PdfTextRun[]): PdfTextRun[] {
  const stacks = chunkWhile(runs, (line, next) => isNextLine(line, next, LOOSE_LEADING));
  const cells = chunkWhile(stacks, isNextStack).flatMap((row) => {
    if (isWrappedRow(row) && isLevel(row.map(joinRuns))) return unwrapped(row);
    const tight = chunkWhile(row.flat(), (line, next) => isNextLine(line, next, TIGHT_LEADING));
    return chunkWhile(tight, isNextStack).flatMap((part) => (isWrappedRow(part) ? unwrapped(part) : part.flat()));
  });
  return withMergesRepeated(chunkWhile(cells, (cell, next) => next.left > cell.right));
}

function isNextLine(line: PdfTextRun, next: PdfTextRun, widest: number): boolean {
  const leading = (line.baseline - next.baseline) / line.size;
  return leading > 0.6 && leading < widest && overlap(line, next);
}

function isNextStack(lines: readonly PdfTextRun[], nextLines: readonly PdfTextRun[]): boolean {
  const [cell, next] = [joinRuns(lines), joinRuns(nextLines)];
  return next.left > cell.right && next.bottom < cell.baseline + cell.size && cell.bottom < next.baseline + next.size;
}

/**
 * Tells whether stacks of lines are one row with wrapped cells. Complete numbers above each other are not: they are a
 * column that was drawn in one go.
 */
function isWrappedRow(row: readonly (readonly PdfTextRun[])[]): boolean {
  const isColumn = (lines: readonly PdfTextRun[]): boolean =>
    lines.filter(({ text }) => BARE_NUMBER.test(text)).length > 1 && !isBrokenNumber(lines);
  return row.length > 1 && row.some((lines) => lines.length > 1) && !row.some(isColumn);
}

/** Tells whether two lines are one long number whose last digits wrapped. */
export function isBrokenNumber([start, end, ...more]: readonly PdfTextRun[]): boolean {
  return more.length === 0 && NUMBER_START.test(start?.text ?? "") && /^(?:[Ee]?[+-])?\d{1,2}$/.test(end?.text ?? "");
}

/** Whether the cells share their top or their middle. A title above the first cell shares neither. */
function isLevel(cells: readonly PdfTextRun[]): boolean {
  return [(cell: PdfTextRun): number => cell.baseline, middleOf].some((height) =>
    cells.every((cell) => Math.abs(height(cell) - height(cells[0] ?? cell)) < TOLERANCE * cell.size),
  );
}

/** Joins the lines of one cell. */
export function joinLines(lines: readonly PdfTextRun[]): PdfTextRun {
  const cell = joinRuns(lines);
  return isBrokenNumber(lines) ? { ...cell, text: cell.text.replace(" ", "") } : cell;
}

/** Tells a value such as `235`, `≥ 235` or `235 MPa` from a name, a heading or a range of thickness. */
export function isNumber({ text }: PdfTextRun): boolean {
  return /^(?:[≥+-] ?|min\.? ?)?\d/i.test(text) && !/[<≤~]|이하|미만|초과/.test(text);
}

function unwrapped(row: readonly (readonly PdfTextRun[])[]): PdfTextRun[] {
  const cells = row.map(joinLines);
  const { baseline, bottom } = joinRuns(cells);
  return cells.map((cell) => ({ ...cell, baseline, bottom }));
}

/**
 * Repeats a vertically merged cell in each of its rows. It is recognized by standing lower than the row that it is
 * drawn in: in the middle or at the bottom of that row and the next ones, which leave room for it.
 */
function withMergesRepeated(rows: readonly (readonly PdfTextRun[])[]): PdfTextRun[] {
  const tops = rows.map((row) => row.reduce((top, cell) => (middleOf(cell) > middleOf(top) ? cell : top)));
  return rows.flatMap((row, at) =>
    row.flatMap((cell) => {
      const first = middleOf(tops[at] ?? cell);
      if (first - middleOf(cell) < TOLERANCE * cell.size) return [cell];
      const below = tops.slice(at, at + MOST_MERGED_ROWS);
      const isAt = (height: number): boolean => Math.abs(height - middleOf(cell)) < TOLERANCE * cell.size;
      const ifCentred = below.findIndex((top) => isAt((first + middleOf(top)) / 2));
      const ifAtBottom = below.findIndex((top) => isAt(middleOf(top)));
      // The middle of three rows is also the bottom of two. A third row that is as full as the first has its own cell.
      const isCentred = ifAtBottom < 0 || (rows[at + ifCentred]?.length ?? 0) < row.length;
      const last = [isCentred ? ifCentred : -1, ifAtBottom].find(
        (end) => end > 0 && !rows.slice(at + 1, at + end + 1).some((other) => other.some((run) => overlap(run, cell))),
      );
      // A page's end may have cut off the other rows of a name, which must not be left to the name above.
      if (last === undefined && (cell !== row[0] || row.length < 3)) return [cell];
      return below.slice(0, (last ?? 0) + 1).map(({ baseline, bottom }, down) => ({
        ...cell,
        baseline,
        bottom,
        isGuessed: ifAtBottom > 0 && down > ifAtBottom,
      }));
    }),
  );
}

export function overlap(one: Omit<PositionedText, "text">, other: PositionedText): boolean {
  return other.left < one.right && one.left < other.right;
}

function middleOf({ baseline, bottom }: PdfTextRun): number {
  return (baseline + bottom) / 2;
}

function joinRuns(runs: readonly PdfTextRun[]): PdfTextRun {
  return runs.reduce((all, run) => ({
    size: all.size,
    isMonospace: all.isMonospace,
    isBordered: all.isBordered && run.isBordered,
    text: `${all.text}${/\w-$/.test(all.text) ? "" : " "}${run.text}`,
    left: Math.min(all.left, run.left),
    right: Math.max(all.right, run.right),
    baseline: Math.max(all.baseline, run.baseline),
    bottom: Math.min(all.bottom, run.bottom),
  }));
}
