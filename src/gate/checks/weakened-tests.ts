import { multisetDifference } from "../../base/collections.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { addedLines, diffTrees, type FileDifference } from "../difference.ts";
import { findRenamedNames } from "../renamed-names.ts";
import type { GateCheck } from "../result.ts";
import { checkFromAlerts, countWithNoun } from "../result.ts";
import {
  isInTests,
  isTestableCode,
  parseTestStatements,
  type TestStatement,
  withoutLayout,
} from "./test-statements.ts";

const EXPECTED_OUTPUT = /\.(?:snap|golden|ambr)$|\.approved\.|(?:^|\/)(?:testdata|__snapshots__)\//;
const TEST_SETTINGS =
  /(?:^|\/)(?:package\.json|(?:jest|vitest)\.config\.\w+|\.mocharc[^/]*|pyproject\.toml|(?:pytest|tox)\.ini|setup\.cfg|conftest\.py|pom\.xml|build\.gradle(?:\.kts)?|CMakeLists\.txt|Makefile|Cargo\.toml)$/;
const RUNS_TESTS = /^\s*(?:"test" *:|add_test\b|enable_testing\b|gtest_discover_tests\b|testpaths\b)/i;
const LEAVES_TESTS_OUT =
  /skipTests|maven\.test\.skip|testFailureIgnore|ignoreFailures|<exclude>.*Test|excludeTestsMatching|testPathIgnorePatterns|passWithNoTests|--deselect|--ignore[= ]|collect_ignore|WILL_FAIL|DISABLED +(?:TRUE|ON)|^\s*(?:auto)?tests? *= *false/;
const LONGEST_QUOTE = 100;

interface Compared {
  readonly file: FileDifference;
  readonly lost: readonly TestStatement[];
  readonly gained: readonly TestStatement[];
}

/**
 * Describes the tests that a change deletes, skips or alters, in plain sentences. Any of them may be right: a person
 * must say.
 */
export async function findWeakenedTests(repository: Repository, base: string, tree: string): Promise<string[]> {
  return findingsIn(await diffTrees(repository, base, tree));
}

/** Points out weakened tests as a check that never fails. It is undefined if there are none. */
export function noteWeakenedTests(files: readonly FileDifference[]): GateCheck | undefined {
  return checkFromAlerts("Existing tests", findingsIn(files));
}

function findingsIn(files: readonly FileDifference[]): string[] {
  // Most changes touch no test, and are spared the search for renamed names.
  let renames: ((text: string) => string) | undefined;
  const renamed = (text: string): string => {
    renames ??= findRenamedNames(files);
    return renames(text);
  };
  const before = files.map(({ path, movedFrom = path, oldLines }) => parseTestStatements(movedFrom, oldLines, renamed));
  const after = files.map(({ path, newLines }) => parseTestStatements(path, newLines, renamed));
  const lost = unmatched(before, after);
  const gained = unmatched(after, before);
  const moved = new Set(files.map((file) => file.after?.blob));
  return files.flatMap((file, index) => [
    ...codeFindings({
      file,
      lost: withoutRewrappedData(lost[index] ?? [], file, renamed),
      gained: gained[index] ?? [],
    }),
    ...guardFindings(file.path, before[index] ?? [], after[index] ?? []),
    ...(moved.has(file.before?.blob) ? [] : expectedOutputFindings(file, renamed)),
    ...settingsFindings(file),
  ]);
}

/** Each file's statements that the other side has neither in that file nor, having been moved, in another. */
function unmatched(side: readonly TestStatement[][], other: readonly TestStatement[][]): TestStatement[][] {
  const keyOf = ({ key }: TestStatement): string => key;
  const notIn = (one: readonly TestStatement[][], two: readonly TestStatement[][]): TestStatement[][] =>
    one.map((statements, index) => multisetDifference(statements, two[index] ?? [], keyOf));
  const left = notIn(side, other);
  const nowhere = new Set(multisetDifference(left.flat(), notIn(other, side).flat(), keyOf));
  return left.map((statements) => statements.filter((statement) => nowhere.has(statement)));
}

/** Data is compared line by line, so a line that a formatter has split or joined would count as lost. */
function withoutRewrappedData(
  lost: readonly TestStatement[],
  { hunks, oldLines, newLines }: FileDifference,
  renamed: (text: string) => string,
): readonly TestStatement[] {
  if (!lost.some(({ kind }) => kind === "data")) return lost;
  const code = (lines: readonly string[], start: number, count: number): string =>
    withoutLayout(renamed(lines.slice(start, start + count).join(" ")));
  const rewrapped = new Set(
    hunks
      .filter(
        (hunk) =>
          code(oldLines, hunk.beforeStart, hunk.beforeCount) === code(newLines, hunk.afterStart, hunk.afterCount),
      )
      .flatMap(({ beforeStart, beforeCount }) => Array.from({ length: beforeCount }, (_, at) => beforeStart + at + 1)),
  );
  return lost.filter(({ kind, line }) => kind !== "data" || !rewrapped.has(line));
}

function codeFindings({ file, lost, gained }: Compared): string[] {
  const { path } = file;
  const [lostTests, assertions] = [ofKind("test", lost), ofKind("assertion", lost)];
  if (!file.after) return lostTests.length + assertions.length > 0 ? [`${path} is deleted.`] : [];
  // With as many new names as lost ones, and every assertion still there, tests were only renamed.
  const renamed = assertions.length === 0 && ofKind("test", gained).length >= lostTests.length;
  const deleted = renamed ? [] : lostTests;
  const skips = ofKind("skip", gained);
  // Once a file has a graver finding, its data adds only noise.
  const data = deleted.length + assertions.length > 0 ? [] : ofKind("data", lost);
  return [
    ...summarize(deleted, ({ text }) => `${path} no longer has the test ${quoted(text)}`),
    ...summarize(skips, ({ line, text }) => `${path}:${line} now leaves tests out, with ${quoted(text)}`),
    ...summarize(assertions, (old) => altered("an assertion", old, file, gained)),
    ...summarize(data, (old) => altered("test data", old, file, gained)),
  ];
}

/** Finds the assertions that are still there, but now stand behind one more condition or exit. */
function guardFindings(path: string, before: readonly TestStatement[], after: readonly TestStatement[]): string[] {
  const [old, now] = [ofKind("assertion", before), ofKind("assertion", after)];
  const keyOf = ({ key, guards }: TestStatement): string => `${guards.length} ${key}`;
  const former = new Map(multisetDifference(old, now, keyOf).map(({ key, guards }) => [key, guards]));
  const guarded = multisetDifference(now, old, keyOf).filter(
    ({ key, guards }) => guards.length > (former.get(key)?.length ?? Number.POSITIVE_INFINITY),
  );
  return summarize(guarded, ({ key, line, guards }) => {
    const [added = ""] = multisetDifference(guards, former.get(key) ?? [], (guard) => guard);
    return `${path}:${line} has an assertion that ${quoted(added)} can now keep from failing`;
  });
}

function ofKind(wanted: TestStatement["kind"], statements: readonly TestStatement[]): TestStatement[] {
  return statements.filter(({ kind }) => kind === wanted);
}

function summarize(
  [first, ...others]: readonly TestStatement[],
  describe: (statement: TestStatement) => string,
): string[] {
  if (!first) return [];
  return [`${describe(first)}${others.length > 0 ? `, and ${countWithNoun(others.length, "other")} like it` : ""}.`];
}

function altered(
  what: string,
  old: TestStatement,
  { path, hunks }: FileDifference,
  gained: readonly TestStatement[],
): string {
  // A statement of several lines may begin above its hunk.
  const hunk = hunks.find(({ beforeStart, beforeCount }) => beforeStart + beforeCount >= old.line);
  const from = hunk ? hunk.afterStart + Math.min(old.line - hunk.beforeStart, 1) : 0;
  const to = hunk ? hunk.afterStart + hunk.afterCount : 0;
  const successor = gained.find(({ kind, line }) => kind === old.kind && line >= from && line <= to);
  if (!successor) return `${path} loses ${what}: ${quoted(old.text)}`;
  return `${path}:${successor.line} changes ${what} from ${quoted(old.text)} to ${quoted(successor.text)}`;
}

function expectedOutputFindings(
  { path, before, after, oldText, newText, hunks }: FileDifference,
  renamed: (text: string) => string,
): string[] {
  const isExpected = EXPECTED_OUTPUT.test(path) || (isInTests(path) && !isTestableCode(path) && !/\.md$/i.test(path));
  const onlyGrew = oldText !== undefined && hunks.every(({ beforeCount }) => beforeCount === 0);
  if (!before || !isExpected || onlyGrew || TEST_SETTINGS.test(path)) return [];
  const followsRename = oldText && oldText.text !== newText?.text && renamed(oldText.text) === newText?.text;
  if (followsRename && !EXPECTED_OUTPUT.test(path)) return [];
  return [`${path}, which holds test data or expected output, is ${after ? "changed" : "deleted"}.`];
}

function settingsFindings(file: FileDifference): string[] {
  if (!TEST_SETTINGS.test(file.path) || !file.before) return [];
  const bare = (line: string): string => line.trim().replace(/,$/, "");
  const [old, kept] = [new Set(file.oldLines.map(bare)), new Set(file.newLines.map(bare))];
  const removed = [...old].find((line) => RUNS_TESTS.test(line) && !kept.has(line));
  const added = addedLines(file).find(({ text }) => LEAVES_TESTS_OUT.test(text.slice(0, 1000)) && !old.has(bare(text)));
  return [
    ...(removed ? [`${file.path} changes how tests are run: it had ${quoted(removed)}.`] : []),
    ...(added ? [`${file.path}:${added.number} now leaves tests out, with ${quoted(added.text.trim())}.`] : []),
  ];
}

function quoted(text: string): string {
  const characters = [...text];
  return `“${characters.slice(0, LONGEST_QUOTE).join("")}${characters.length > LONGEST_QUOTE ? "…" : ""}”`;
}
