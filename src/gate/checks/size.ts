import type { ChangedFile } from "../../workspace/git/repository.ts";
import { MAX_SOURCE_BYTES } from "../../workspace/text/size-limits.ts";
import { type FileDifference, lineCounts } from "../difference.ts";
import { isLockFile } from "../lock-files.ts";
import type { GatePolicy } from "../policy.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults, countWithNoun } from "../result.ts";

export const SIZE_CHECK = "Size";

/** Checks the number of changed files and their sizes, which needs no file to be read. */
export function checkFileCountAndSize(files: readonly ChangedFile[], { maxFiles }: GatePolicy): GateCheck {
  const tooMany = `${countWithNoun(files.length, "file")} changed, and the limit is ${maxFiles}. Split the work.`;
  const tooBig = files
    .filter(({ before, after }) => after && Math.max(before?.size ?? 0, after.size) > MAX_SOURCE_BYTES)
    .map(({ path }) => `${path} is over the limit of ${MAX_SOURCE_BYTES / 2 ** 20} MB.`);
  return checkFromFaults(
    SIZE_CHECK,
    files.length > maxFiles ? [tooMany, ...tooBig] : tooBig,
    `${countWithNoun(files.length, "file")}.`,
  );
}

/** Checks the number of changed lines. Those of lock files do not count, since one upgrade can change thousands. */
export function checkLineCount(files: readonly FileDifference[], { maxChangedLines }: GatePolicy): GateCheck {
  const { added, removed } = lineCounts(files.flatMap(({ hunks }) => hunks));
  const reviewed = lineCounts(files.flatMap(({ path, hunks }) => (isLockFile(path) ? [] : hunks)));
  const count = reviewed.added + reviewed.removed;
  const tooMany = `${countWithNoun(count, "line")} changed, and the limit is ${maxChangedLines}. Split the work.`;
  const summary = `${countWithNoun(files.length, "file")}, ${countWithNoun(added, "line")} added and ${removed} removed.`;
  return checkFromFaults(SIZE_CHECK, count > maxChangedLines ? [tooMany] : [], summary);
}
