import { indentOf, isBlank } from "./lines.ts";

/** A run of lines that differ. Starts are 0-based. */
export interface Hunk {
  beforeStart: number;
  beforeCount: number;
  afterStart: number;
  afterCount: number;
}

/**
 * A block added beside a sibling that starts or ends alike can be cut in several places. This picks the cut that a
 * person would, between blocks, so that the shared lines stay with the block they belong to.
 */
export function slideToBlockEdges(hunks: readonly Hunk[], before: readonly string[], after: readonly string[]): Hunk[] {
  let floor = 0;
  return hunks.map((hunk, index) => {
    const roomAbove = hunk.beforeStart - floor;
    const ceiling = (hunks[index + 1]?.beforeStart ?? before.length + 1) - 1;
    const roomBelow = ceiling - hunk.beforeStart - hunk.beforeCount;
    let shift = 0;
    if (hunk.beforeCount === 0) shift = bestShift(after, hunk.afterStart, hunk.afterCount, roomAbove, roomBelow);
    if (hunk.afterCount === 0) shift = bestShift(before, hunk.beforeStart, hunk.beforeCount, roomAbove, roomBelow);
    floor = hunk.beforeStart + hunk.beforeCount + shift + 1;
    return { ...hunk, beforeStart: hunk.beforeStart + shift, afterStart: hunk.afterStart + shift };
  });
}

/** Of equally good cuts the highest wins, which leaves the block below it whole. */
function bestShift(lines: readonly string[], start: number, count: number, above: number, below: number): number {
  let highest = 0;
  while (-highest < above && lines[start + highest - 1] === lines[start + highest + count - 1]) highest--;
  let lowest = 0;
  while (lowest < below && lines[start + lowest] === lines[start + lowest + count]) lowest++;

  let best = { shift: highest, cost: Number.POSITIVE_INFINITY };
  for (let shift = highest; shift <= lowest; shift++) {
    const cost = costOfCut(lines, start + shift) + costOfCut(lines, start + shift + count);
    if (cost < best.cost) best = { shift, cost };
  }
  return best.shift;
}

const MID_BLOCK = 1000;

/** Low before a shallow line that starts something, and lower still after a blank one. */
function costOfCut(lines: readonly string[], index: number): number {
  const [previous, next] = [lines[index - 1], lines[index]];
  if (next === undefined) return 0;
  if (isBlank(next) || /^\s*(?:[{})\]]|#\s*(?:endif|pragma endregion))/.test(next)) return MID_BLOCK;
  return 2 * indentOf(next).length + (previous === undefined || isBlank(previous) ? 0 : 1);
}
