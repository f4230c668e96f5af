import type { Placed } from "./align.ts";

/** Text on a page, in points. `baseline` is that of its first line, and `bottom` that of its last. */
export interface Run extends Placed {
  readonly baseline: number;
  readonly bottom: number;
  readonly size: number;
}

/** In font sizes. */
const WIDEST_LEADING = 1.45;
const BARE_NUMBER = /^[\d.,]+$/;

/**
 * Joins the lines of each wrapped cell, and sets its row on one baseline. `runs` are in the order of drawing, in which
 * a cell's lines follow each other and a row's cells do too.
 */
export function unwrapped(runs: readonly Run[]): Run[] {
  const rows = chains(chains(runs, isNextLine), (cell, next) => isNextCell(joined(cell), joined(next)));
  return rows.flatMap((row) => {
    const isWrapped = row.length > 1 && row.some((lines) => lines.length > 1);
    // Numbers above each other are a column that was drawn in one go.
    const hasColumn = row.some((lines) => lines.filter(({ text }) => BARE_NUMBER.test(text)).length > 1);
    if (!isWrapped || hasColumn) return row.flat();
    const cells = row.map(joined);
    const { baseline, bottom } = joined(cells);
    return cells.map((cell) => ({ ...cell, baseline, bottom }));
  });
}

/** Cuts a series wherever a member does not follow the one before it. */
export function chains<Member>(
  members: readonly Member[],
  follows: (before: Member, next: Member) => boolean,
): Member[][] {
  const found: Member[][] = [];
  for (const member of members) {
    const before = found.at(-1)?.at(-1);
    if (before !== undefined && follows(before, member)) found.at(-1)?.push(member);
    else found.push([member]);
  }
  return found;
}

function isNextLine(line: Run, next: Run): boolean {
  const leading = (line.baseline - next.baseline) / line.size;
  return leading > 0.6 && leading < WIDEST_LEADING && next.left < line.right && line.left < next.right;
}

function isNextCell(cell: Run, next: Run): boolean {
  return next.left > cell.right && next.bottom < cell.baseline + cell.size && cell.bottom < next.baseline + next.size;
}

function joined(runs: readonly Run[]): Run {
  return runs.reduce((all, run) => ({
    text: `${all.text} ${run.text}`,
    left: Math.min(all.left, run.left),
    right: Math.max(all.right, run.right),
    baseline: Math.max(all.baseline, run.baseline),
    bottom: Math.min(all.bottom, run.bottom),
    size: all.size,
  }));
}
