import { stripVTControlCharacters } from "node:util";
import { truncateAtWord } from "../../base/truncate.ts";
import type { Step } from "../../sandbox/project/steps.ts";

const FAILURE =
  /(?<![\w./-])(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|panic|not ok|undefined reference|segmentation fault)(?![\w/-]|\.\w)|\w(?:Error|Exception):|^\s*[✗✘×✖●]/i;
const SUCCESS = /^\W*(?:ok|pass(?:ed)?|run)\b|^\s*[✓✔√]|\b(?:ok|passed)\W*$/i;
/**
 * Matches the start of a failed test's line. What follows is the test's name, which may end in "ok" or hold what reads
 * as a count.
 */
const FAILED_TEST = /^(?:not ok \d|FAILED \S+::|--- FAIL: |[✗✘×✖●] (?!\d))/;
/** Matches make's own lines, which are ignored: which of its jobs fails first is a matter of timing. */
const MAKE_SUMMARY = /^\S*make(?:\[\d+\])?: /;
const DIAGNOSTIC = /(?::\d+|\(\d+(?:,\d+)?\)) ?: (?:fatal )?error\b(.*)/;
/** Matches a compiler's message in any language, by its form. Only what is called a warning or a note is let off. */
const ANY_DIAGNOSTIC =
  /^\S+(?::\d+|\(\d+(?:,\d+)?\)) ?: (?!warning|note|remark|info)(?:\p{L}+ ?){1,2}(?: [A-Z]+\d+)?[:：]/u;
const COUNT =
  /(?<![\w.])(\d+) (?:tests? )?(?:failed|failing|failures?|errors?)\b|\b(?:fail|failed|failures|errors)[:=]? ?(\d+)\b/gi;
/** Matches the source lines that a linter shows around a finding, and the heads of a diff's hunks. */
const QUOTED_CODE = /^(?:> *)?\d* *\||^[\^~]+$|^@@ |^index [\da-f]+\.\./;
/** Matches what one more file or passing test adds: a compiler's command, a Go package with no tests, a row of dots. */
const PROGRESS = /^\S*(?:cc|\+\+|clang)(?:-\d+)? .*-[co] |\[no test files\]$|^[.FEsx]+$/;
const LONGEST_LINE = 500;

/**
 * Finds the failures in a command's output that the base's output lacks. What differs from run to run does not count:
 * line numbers, times, addresses and the order of lines. Without `step`, only lines that are worded as failures are found.
 */
export function findNewFailures(onBase: string, onChange: string, step?: Step["step"]): string[] {
  const [before, after] = [linesOf(onBase), linesOf(onChange)];
  const [failedBefore, failedAfter] = [before.filter(isFailure), after.filter(isFailure)];
  const named = newFailureLines(failedBefore, failedAfter);
  if (named.length > 0 || !step) return named;
  if (failedBefore.length > 0 && failedAfter.length === 0) return [after.at(-1) ?? "It ends with no output."];

  // A compiler words each failure as an error, and a test runner names or counts them. Of a linter or a plain script
  // nothing is known, so there any new line may be one.
  const isCounted = (line: string): boolean => FAILED_TEST.test(line) || countIn(line) !== undefined;
  const isAccountedFor =
    step === "test" ? before.some(isCounted) && after.some(isCounted) : step !== "lint" && failedBefore.length > 0;
  const known = new Set(before.map(fingerprintOf));
  if (isAccountedFor)
    return after.filter((line) => step === "build" && ANY_DIAGNOSTIC.test(line) && !known.has(fingerprintOf(line)));
  const added = after.filter(
    (line) =>
      !known.has(fingerprintOf(line)) &&
      ![SUCCESS, QUOTED_CODE, PROGRESS].some((noise) => noise.test(line)) &&
      !isCounted(line),
  );
  const passes = (lines: readonly string[]): number => lines.filter((line) => SUCCESS.test(line)).length;
  const lost = step === "test" ? passes(before) - passes(after) : 0;
  return added.length === 0 && lost > 0
    ? [`Lines that report a pass: ${passes(after)}, not ${passes(before)}.`]
    : added;
}

function newFailureLines(before: readonly string[], after: readonly string[]): string[] {
  const known = new Map<string, number>();
  for (const line of before) {
    // One missing header makes a compiler say the same of every line, old or new.
    const times = DIAGNOSTIC.test(line) ? Number.POSITIVE_INFINITY : 1;
    known.set(fingerprintOf(line), (known.get(fingerprintOf(line)) ?? 0) + times);
  }
  const countOnBase = before.reduce((most, line) => Math.max(most, countIn(line) ?? 0), 0);
  return after.filter((line) => {
    const count = countIn(line);
    if (count !== undefined && !DIAGNOSTIC.test(line)) return count > countOnBase;
    const left = known.get(fingerprintOf(line)) ?? 0;
    known.set(fingerprintOf(line), left - 1);
    return left <= 0;
  });
}

function linesOf(output: string): string[] {
  return stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .map((line) => truncateAtWord(line, LONGEST_LINE).trim())
    .filter((line) => line !== "" && !MAKE_SUMMARY.test(line));
}

function isFailure(line: string): boolean {
  return FAILURE.test(line) && (FAILED_TEST.test(line) || countIn(line) !== undefined || !SUCCESS.test(line));
}

/** How many failures a summary such as `2 failed, 40 passed` reports. */
function countIn(line: string): number | undefined {
  if (FAILED_TEST.test(line)) return undefined;
  const counts = [...line.matchAll(COUNT)].map((found) => Number(found[1] ?? found[2]));
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

function fingerprintOf(line: string): string {
  // The cases of one test may differ only in a number.
  const test = /^(?:FAILED|--- FAIL:) \S+/.exec(line)?.[0];
  if (test && FAILED_TEST.test(line)) return test;
  return (DIAGNOSTIC.exec(line)?.[1] ?? line)
    .replace(/\S*[\\/](?:tmp|temp)[\\/]\S*/gi, "#")
    .replace(/\b0x[\da-f]+|\d{4}-\d\d-\d\dT\S+|\b\d[\d.]*(?: ?[mµn]?s\b)?/gi, "#");
}
