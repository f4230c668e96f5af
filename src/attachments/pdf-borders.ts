import { chunkWhile } from "../base/chunks.ts";
import { groupBy } from "../base/collections.ts";
import { isBrokenNumber, isNumber, joinLines, type PdfTextRun, rebuildPdfCells } from "./pdf-cells.ts";
import type { PdfLine } from "./pdf-drawing.ts";

/** A line along one axis, which stands `at` a place on the other. */
interface Border {
  readonly at: number;
  readonly from: number;
  readonly to: number;
}

/** The lines of a page that may bound cells, from left to right and from the bottom up. */
export interface PdfBorders {
  readonly vertical: readonly Border[];
  readonly horizontal: readonly Border[];
}

/** The nearest border on each side of a text. A side that has none is infinitely far. */
type Box = Readonly<Record<"left" | "right" | "bottom" | "top", number>>;

interface BoxedText {
  readonly box: Box;
  readonly lines: readonly PdfTextRun[];
}

// In points.
const THICKEST = 3.5;
const TOUCHING = 0.8;
/** The widest gap between the pieces of one border, which may be dashed. */
const DASH_GAP = 3;
/** Where a row's cells are put, whatever their vertical alignment. */
const BELOW_TOP = 8;

/** Finds a page's borders. A horizontal line must meet a vertical one, as an underline does not. */
export function findBorders(lines: readonly PdfLine[]): PdfBorders {
  const along = (axis: 0 | 1, across: 0 | 1): Border[] => {
    const pieces = lines
      .filter((line) => !line.isAnnotation && line.thickness < THICKEST)
      .filter(({ from, to }) => Math.abs(from[across] - to[across]) < TOUCHING && from[axis] !== to[axis])
      .map(({ from, to }) => ({
        at: from[across],
        from: Math.min(from[axis], to[axis]),
        to: Math.max(from[axis], to[axis]),
      }))
      .sort((one, other) => one.at - other.at);
    return chunkWhile(pieces, (piece, next) => next.at - piece.at < TOUCHING)
      .flatMap((inLine) => unite(inLine, DASH_GAP).map((span) => ({ ...span, at: inLine[0]?.at ?? 0 })))
      .filter(({ from, to }) => to - from > 2 * THICKEST);
  };
  const vertical = along(1, 0);
  const meets = (one: Border, other: Border): boolean => covers(one, other.at, TOUCHING) && covers(other, one.at, 2);
  return { vertical, horizontal: along(0, 1).filter((line) => vertical.some((other) => meets(line, other))) };
}

/** Tells whether a border runs between two places on the line of this text. */
export function hasBorderBetween(left: number, right: number, run: PdfTextRun, { vertical }: PdfBorders): boolean {
  return vertical.some(
    (line) => left - TOUCHING < line.at && line.at < right + TOUCHING && covers(line, heightOf(run)),
  );
}

/**
 * Turns a page's texts into cells. Where the borders give each cell a box of its own, they decide: its lines are joined,
 * and it is repeated in each row that it spans. Elsewhere the order of drawing decides the rows.
 */
export function findPdfCells(runs: readonly PdfTextRun[], borders: PdfBorders): PdfTextRun[] {
  const placed = runs.map((run) => ({ run, box: boxAround(run, borders) }));
  const all = [...groupBy(placed, ({ box }) => Object.values(box).join()).values()].flatMap((members): BoxedText[] =>
    members.slice(0, 1).map(({ box }) => ({ box, lines: members.map(({ run }) => run).sort(topFirst) })),
  );
  // A frame around a page or a paragraph has no neighbour.
  const boxed = all.filter(
    ({ box }) => Number.isFinite(box.left - box.right) && all.some((other) => areSideBySide(box, other.box)),
  );
  const widths = new Map(boxed.filter(isOneColumn).flatMap(({ box, lines }) => lines.map((run) => [run, box])));
  const widen = (run: PdfTextRun, box = widths.get(run)): PdfTextRun =>
    box ? { ...run, left: box.left + TOUCHING, right: box.right - TOUCHING, isBordered: true } : run;

  const closed = boxed.filter(({ box }) => Number.isFinite(box.top - box.bottom));
  // A merged cell that the page's end cuts has its text below the table, so only the order of drawing tells its row.
  const inBoxes = new Set(closed.flatMap(({ lines }) => lines));
  const afterCutCell = new Set(
    runs.filter((run, at) => {
      const before = runs[at - 1] ?? run;
      return !inBoxes.has(before) && before.right < run.left && before.baseline < run.baseline;
    }),
  );
  const decided = new Set<PdfTextRun>();
  const heights = closed.map(({ box }) => ({ from: box.bottom, to: box.top }));
  const cells = unite(heights, 0).flatMap((band) => {
    const inBand = closed.filter(({ box }) => covers(band, (box.bottom + box.top) / 2));
    if (!inBand.every((text) => isOneCell(text) && !text.lines.some((run) => afterCutCell.has(run)))) return [];
    const tops = [...new Set(inBand.map(({ box }) => box.top))];
    return inBand.flatMap(({ box, lines }) => {
      for (const run of lines) decided.add(run);
      const cell = widen(joinLines(lines), box);
      const rows = tops.filter((top) => box.bottom < top && top <= box.top);
      return rows.map((top) => ({ ...cell, baseline: top - BELOW_TOP, bottom: box.bottom, isEnclosed: true }));
    });
  });
  return [...cells, ...rebuildPdfCells(runs.filter((run) => !decided.has(run)).map((run) => widen(run)))];
}

function boxAround(run: PdfTextRun, { vertical, horizontal }: PdfBorders): Box {
  const [x, y] = [(run.left + run.right) / 2, heightOf(run)];
  const floor = horizontal.findLast((line) => line.at < run.baseline && covers(line, x));
  const ceiling = horizontal.find((line) => line.at > run.baseline + 0.6 * run.size && covers(line, x));
  const [left, right] = [
    vertical.findLast((line) => line.at < x && covers(line, y)),
    vertical.find((line) => line.at > x && covers(line, y)),
  ];
  // A table may be open at its sides.
  const open = (left ?? right) && ceiling && floor;
  return {
    left: left?.at ?? open?.from ?? -Infinity,
    right: right?.at ?? open?.to ?? Infinity,
    bottom: floor?.at ?? -Infinity,
    top: ceiling?.at ?? Infinity,
  };
}

function areSideBySide(one: Box, other: Box): boolean {
  return (one.right <= other.left || other.right <= one.left) && one.bottom < other.top && other.bottom < one.top;
}

/** Borders may stand only between groups of columns. */
function isOneColumn({ lines }: BoxedText): boolean {
  return lines.every((run, at) => (lines[at - 1]?.baseline ?? Infinity) - run.baseline > 0.6 * run.size);
}

/** Borders may stand only between groups of rows, whose numbers then stand above each other. */
function isOneCell(text: BoxedText): boolean {
  const { lines } = text;
  return isOneColumn(text) && (lines.length === 1 || isBrokenNumber(lines) || !lines.some(isNumber));
}

type Span = Pick<Border, "from" | "to">;

/** Unites the spans that are less than `gap` apart. */
function unite(spans: readonly Span[], gap: number): Span[] {
  const united: { from: number; to: number }[] = [];
  for (const { from, to } of spans.toSorted((one, other) => one.from - other.from)) {
    const last = united.at(-1);
    if (last && from - last.to < gap) last.to = Math.max(last.to, to);
    else united.push({ from, to });
  }
  return united;
}

function covers({ from, to }: Span, place: number, margin = 0): boolean {
  return from - margin <= place && place <= to + margin;
}

function heightOf({ baseline, size }: PdfTextRun): number {
  return baseline + 0.3 * size;
}

function topFirst(one: PdfTextRun, other: PdfTextRun): number {
  return other.baseline - one.baseline;
}
