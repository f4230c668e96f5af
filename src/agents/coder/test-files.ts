import { z } from "zod";
import { digest } from "../../base/digest.ts";
import type { FileDiff } from "../../domain/change-tester.ts";
import { fileRoleOf } from "../../search/file-roles.ts";

/** Matches the build files in which a new test may have to be listed. */
const BUILD_FILE =
  /(?:^|\/)(?:CMakeLists\.txt|(?:GNU)?[Mm]akefile(?:\.am)?|meson\.build|BUILD(?:\.bazel)?|Cargo\.toml|package\.json|pom\.xml|build\.gradle(?:\.kts)?)$|\.(?:cmake|mk)$/;

/** What a bug's test put into one file, to tell later whether the fix has altered it. */
export const testFingerprintSchema = z.object({ path: z.string(), digest: z.string(), passages: z.array(z.string()) });
export type TestFingerprint = z.infer<typeof testFingerprintSchema>;

export function isTestFile(path: string): boolean {
  return fileRoleOf(path) === "test";
}

/** Tells whether a test may be written in a file. Rust, doctests and many C programs keep tests among their code. */
export function mayHoldTest(path: string, text: string): boolean {
  return isTestFile(path) || BUILD_FILE.test(path) || /\.rs$|test|spec/i.test(path) || /test|>>>/i.test(text);
}

/**
 * Lists the source files from which writing a test removed lines. The test would then fail on other code than the
 * base's.
 */
export function sourcesCutByTest(before: readonly FileDiff[], after: readonly FileDiff[]): string[] {
  const earlier = new Map(before.map(({ path, removed }) => [path, removed]));
  const cut = after.filter(
    ({ path, removed }) => !isTestFile(path) && !BUILD_FILE.test(path) && removed > (earlier.get(path) ?? 0),
  );
  return cut.map(({ path }) => path);
}

/** Takes a fingerprint of each file of `after` that is not as in `before`. */
export function fingerprintTest(before: readonly FileDiff[], after: readonly FileDiff[]): TestFingerprint[] {
  const earlier = new Map(before.map(({ path, diff }) => [path, diff]));
  return after.flatMap(({ path, diff }) => {
    const old = earlier.get(path) ?? "";
    const known = new Set(addedPassages(old));
    const passages = isTestFile(path) ? [] : addedPassages(diff).filter((passage) => !known.has(passage));
    return old === diff ? [] : [{ path, digest: digest(diff), passages }];
  });
}

/**
 * Lists the files in which the bug's test was altered. A file that the test shares with the code need only keep the
 * test's passages.
 */
export function findAlteredTests(now: readonly FileDiff[], seals: readonly TestFingerprint[]): string[] {
  const diffs = new Map(now.map(({ path, diff }) => [path, diff]));
  const isKept = (seal: TestFingerprint): boolean => {
    const diff = diffs.get(seal.path) ?? "";
    if (isTestFile(seal.path)) return digest(diff) === seal.digest;
    const added = addedPassages(diff).join("");
    return seal.passages.every((passage) => added.includes(passage));
  };
  return seals.filter((seal) => !isKept(seal)).map(({ path }) => path);
}

/** Returns each run of added lines in one file's diff. */
export function addedPassages(diff: string): string[] {
  const passages = [""];
  for (const line of diff.split("\n").slice(2)) {
    passages.push(line.startsWith("+") ? `${passages.pop()}${line.slice(1)}\n` : "");
  }
  return passages.filter(Boolean);
}
