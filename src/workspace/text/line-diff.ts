import { diffArrays } from "diff/lib/diff/array.js";
import { type Hunk, slideToBlockEdges } from "./hunk.ts";
import { countBelow } from "./sorted.ts";

export type { Hunk };

interface Anchor {
  readonly before: number;
  readonly after: number;
}

// Both limits keep the cost near-linear. Past them a stretch is one hunk: coarse, but still a true difference.
const MAX_ANCHOR_DEPTH = 8;
const MAX_EDITS_WITHOUT_ANCHOR = 400;

/**
 * A patience diff. Lines that occur once on each side are paired before any others, even before a common start,
 * so that a block is never paired with a look-alike next to it.
 */
export function lineHunks(before: readonly string[], after: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];

  function compare(whole: Hunk, depth: number): void {
    const span = depth === 0 ? whole : withoutCommonEnds(before, after, whole);
    if (span.beforeCount === 0 || span.afterCount === 0) {
      if (span.beforeCount + span.afterCount > 0) hunks.push(span);
      return;
    }
    const left = before.slice(span.beforeStart, span.beforeStart + span.beforeCount);
    const right = after.slice(span.afterStart, span.afterStart + span.afterCount);
    const shared = sharedLines(left, right);
    const anchors = depth < MAX_ANCHOR_DEPTH ? longestAscending(shared.unique) : [];
    if (anchors.length > 0 || depth === 0) for (const gap of gapsBetween(anchors, span)) compare(gap, depth + 1);
    else hunks.push(...((shared.any && shortestEdit(left, right, span)) || [span]));
  }

  compare({ beforeStart: 0, beforeCount: before.length, afterStart: 0, afterCount: after.length }, 0);
  return slideToBlockEdges(hunks, before, after);
}

/** For each line of `after`, the index of the same line in `before`, or undefined if it is new. */
export function lineOrigins(before: readonly string[], after: readonly string[]): (number | undefined)[] {
  const origins: (number | undefined)[] = [];
  let next = 0;
  for (const hunk of lineHunks(before, after)) {
    while (origins.length < hunk.afterStart) origins.push(next++);
    while (origins.length < hunk.afterStart + hunk.afterCount) origins.push(undefined);
    next += hunk.beforeCount;
  }
  while (origins.length < after.length) origins.push(next++);
  return origins;
}

function withoutCommonEnds(before: readonly string[], after: readonly string[], span: Hunk): Hunk {
  let { beforeStart, beforeCount, afterStart, afterCount } = span;
  const bothHaveLines = (): boolean => beforeCount > 0 && afterCount > 0;
  while (bothHaveLines() && before[beforeStart + beforeCount - 1] === after[afterStart + afterCount - 1]) {
    beforeCount--;
    afterCount--;
  }
  while (bothHaveLines() && before[beforeStart] === after[afterStart]) {
    beforeStart++;
    afterStart++;
    beforeCount--;
    afterCount--;
  }
  return { beforeStart, beforeCount, afterStart, afterCount };
}

/** The unique pairs come in the order of `right`, so that of two equally long chains the later block wins. */
function sharedLines(left: readonly string[], right: readonly string[]): { any: boolean; unique: Anchor[] } {
  const tallies = new Map<string, { index: number; inLeft: number; inRight: number }>();
  left.forEach((line, index) => {
    const tally = tallies.get(line);
    if (tally) tally.inLeft++;
    else tallies.set(line, { index, inLeft: 1, inRight: 0 });
  });
  const found = right.map((line) => tallies.get(line));
  for (const tally of found) if (tally) tally.inRight++;
  const unique: Anchor[] = [];
  found.forEach((tally, index) => {
    if (tally?.inLeft === 1 && tally.inRight === 1) unique.push({ before: tally.index, after: index });
  });
  return { any: found.some(Boolean), unique };
}

function longestAscending(pairs: readonly Anchor[]): Anchor[] {
  type Link = { readonly pair: Anchor; readonly previous: Link | undefined };
  const piles: Link[] = [];
  const tops: number[] = [];
  for (const pair of pairs) {
    const pile = countBelow(tops, pair.before);
    tops[pile] = pair.before;
    piles[pile] = { pair, previous: piles[pile - 1] };
  }
  const chain: Anchor[] = [];
  for (let link = piles.at(-1); link; link = link.previous) chain.push(link.pair);
  return chain.reverse();
}

/** Most anchors follow one another, with no gap to compare. */
function gapsBetween(anchors: readonly Anchor[], span: Hunk): Hunk[] {
  const gaps: Hunk[] = [];
  let previous: Anchor = { before: -1, after: -1 };
  for (const anchor of [...anchors, { before: span.beforeCount, after: span.afterCount }]) {
    const beforeCount = anchor.before - previous.before - 1;
    const afterCount = anchor.after - previous.after - 1;
    const beforeStart = span.beforeStart + previous.before + 1;
    const afterStart = span.afterStart + previous.after + 1;
    if (beforeCount + afterCount > 0) gaps.push({ beforeStart, beforeCount, afterStart, afterCount });
    previous = anchor;
  }
  return gaps;
}

function shortestEdit(left: string[], right: string[], span: Hunk): Hunk[] | undefined {
  const changes = diffArrays(left, right, { maxEditLength: MAX_EDITS_WITHOUT_ANCHOR });
  if (!changes) return undefined;
  const hunks: Hunk[] = [];
  let open: Hunk = { ...span, beforeCount: 0, afterCount: 0 };
  for (const { added, removed, count } of changes) {
    if (added) open.afterCount += count;
    else if (removed) open.beforeCount += count;
    else {
      hunks.push(open);
      const beforeStart = open.beforeStart + open.beforeCount + count;
      open = { beforeStart, beforeCount: 0, afterStart: open.afterStart + open.afterCount + count, afterCount: 0 };
    }
  }
  return [...hunks, open].filter((hunk) => hunk.beforeCount + hunk.afterCount > 0);
}
