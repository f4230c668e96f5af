import { diffLines } from "./line-diff.ts";

export interface MergeSides<T> {
  readonly ancestor: T;
  readonly ours: T;
  readonly theirs: T;
}

export interface ConflictRegion<Line> extends MergeSides<readonly Line[]> {
  /** The 0-based indexes of `ours` and `ancestor` in their files. */
  readonly ourStart: number;
  readonly ancestorStart: number;
  /** The lines with both sides' changes, if those only touch. */
  readonly combined: readonly Line[] | undefined;
}

export type MergeRegion<Line> = { readonly lines: readonly Line[] } | ConflictRegion<Line>;

type Side = "ours" | "theirs";

/** The ancestor's lines from `start` to `end` became `count` lines of one side, from `from` on. */
interface Change {
  readonly side: Side;
  readonly start: number;
  readonly end: number;
  readonly from: number;
  readonly count: number;
}

/** The changes to the ancestor's lines from `start` to `end`. */
interface Group {
  readonly start: number;
  end: number;
  readonly changes: Change[];
}

/**
 * Merges three versions of a file into regions, each either merged or in conflict. Two lines are the same if their keys
 * are. As in git, changes that touch are in conflict, since one may rest on the line that the other changed.
 */
export function mergeThreeWay<Line>(
  lines: MergeSides<readonly Line[]>,
  keyOf: (line: Line) => string,
): MergeRegion<Line>[] {
  const keys = { ancestor: lines.ancestor.map(keyOf), ours: lines.ours.map(keyOf), theirs: lines.theirs.map(keyOf) };

  function merge({ start, end, changes }: Group, touchIsConflict: boolean): MergeRegion<Line>[] {
    const regions: MergeRegion<Line>[] = [];
    let next = start;
    for (const group of groupsOf(changes, touchIsConflict)) {
      regions.push({ lines: lines.ancestor.slice(next, group.start) });
      next = group.end;
      const [ours, theirs] = [rangeOn("ours", group), rangeOn("theirs", group)];
      if (ours && theirs && !sameLines(keys.ours.slice(...ours), keys.theirs.slice(...theirs)))
        regions.push({
          ancestor: lines.ancestor.slice(group.start, group.end),
          ours: lines.ours.slice(...ours),
          theirs: lines.theirs.slice(...theirs),
          ourStart: ours[0],
          ancestorStart: group.start,
          combined: touchIsConflict ? combine(group) : undefined,
        });
      else if (ours) regions.push({ lines: lines.ours.slice(...ours) });
      else if (theirs) regions.push({ lines: lines.theirs.slice(...theirs) });
    }
    return [...regions, { lines: lines.ancestor.slice(next, end) }];
  }

  function combine(group: Group): Line[] | undefined {
    const regions = merge({ ...group, changes: withoutDuplicateInsertions(group.changes, keys) }, false);
    return regions.every((region) => "lines" in region) ? regions.flatMap((region) => region.lines) : undefined;
  }

  return merge({ start: 0, end: lines.ancestor.length, changes: changesOf(keys) }, true);
}

function changesOf(keys: MergeSides<readonly string[]>): Change[] {
  const changesOn = (side: Side): Change[] =>
    diffLines(keys.ancestor, keys[side]).map(({ beforeStart, beforeCount, afterStart, afterCount }) => ({
      side,
      start: beforeStart,
      end: beforeStart + beforeCount,
      from: afterStart,
      count: afterCount,
    }));
  return [...changesOn("ours"), ...changesOn("theirs")].sort(
    (one, other) => one.start - other.start || one.end - other.end,
  );
}

/**
 * Drops an insertion that the other side made too, as part of an edit of the line beside it. Otherwise its lines would
 * come out twice.
 */
function withoutDuplicateInsertions(changes: readonly Change[], keys: MergeSides<readonly string[]>): Change[] {
  const added = ({ side, from, count }: Change): string[] => keys[side].slice(from, from + count);
  return changes.filter((change, index) => {
    if (change.start < change.end) return true;
    const [above, below] = [changes[index - 1], changes[index + 1]];
    const grew = (edit: Change): boolean => edit.start < edit.end && edit.count > change.count;
    const lines = added(change);
    if (above?.end === change.start && grew(above) && sameLines(added(above).slice(-lines.length), lines)) return false;
    return !(below?.start === change.start && grew(below) && sameLines(added(below).slice(0, lines.length), lines));
  });
}

/** Groups changes that overlap or insert at one place, and with `joinsTouching` also those with no line between them. */
function groupsOf(changes: readonly Change[], joinsTouching: boolean): Group[] {
  const groups: Group[] = [];
  for (const change of changes) {
    const last = groups.at(-1);
    if (last && (change.start < last.end + Number(joinsTouching) || change.end === last.start)) {
      last.end = Math.max(last.end, change.end);
      last.changes.push(change);
    } else groups.push({ start: change.start, end: change.end, changes: [change] });
  }
  return groups;
}

/** Where a side has its version of a group's lines, or undefined if it left them alone. */
function rangeOn(side: Side, { start, end, changes }: Group): [number, number] | undefined {
  const first = changes.find((change) => change.side === side);
  const last = changes.findLast((change) => change.side === side);
  return first && last && [first.from - (first.start - start), last.from + last.count + (end - last.end)];
}

function sameLines(one: readonly string[], other: readonly string[]): boolean {
  return one.length === other.length && one.every((line, index) => line === other[index]);
}
