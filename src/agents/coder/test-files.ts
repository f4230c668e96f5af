import type { FileDiff } from "../../domain/workshop.ts";
import { roleOf } from "../../workspace/search/roles.ts";

/** A new test may have to be listed in one of these. */
const BUILD_FILE =
  /(?:^|\/)(?:CMakeLists\.txt|(?:GNU)?[Mm]akefile(?:\.am)?|meson\.build|BUILD(?:\.bazel)?|Cargo\.toml|package\.json|pom\.xml|build\.gradle(?:\.kts)?)$|\.(?:cmake|mk)$/;

export function isTestFile(path: string): boolean {
  return roleOf(path) === "test";
}

/** Rust keeps unit tests in the file that they test. */
export function mayHoldTest(path: string): boolean {
  return isTestFile(path) || BUILD_FILE.test(path) || path.endsWith(".rs");
}

/** The files of `after` that are not as in `before`. */
export function changedSince(before: readonly FileDiff[], after: readonly FileDiff[]): FileDiff[] {
  const earlier = new Map(before.map(({ path, diff }) => [path, diff]));
  return after.filter(({ path, diff }) => earlier.get(path) !== diff);
}

/** Those of a test's files that `now` has altered. One that is shared with the code need only keep the test's lines. */
export function alteredIn(now: readonly FileDiff[], test: readonly Pick<FileDiff, "path" | "diff">[]): string[] {
  const diffs = new Map(now.map(({ path, diff }) => [path, diff]));
  const isKept = ({ path, diff }: Pick<FileDiff, "path" | "diff">): boolean => {
    const current = diffs.get(path) ?? "";
    return isTestFile(path) ? current === diff : addedText(current).includes(addedText(diff));
  };
  return test.filter((file) => !isKept(file)).map(({ path }) => path);
}

export function addedText(diff: string): string {
  const body = diff.split("\n").slice(2);
  return body.flatMap((line) => (line.startsWith("+") ? [line.slice(1)] : [])).join("\n");
}
