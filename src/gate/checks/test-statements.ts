// What the usual test frameworks of JavaScript, Python, Java, Go, Rust, C# and C++ look like, line by line.

import { guardsByLine } from "./test-guards.ts";

export interface TestStatement {
  readonly kind: "test" | "skip" | "assertion" | "data";
  readonly line: number;
  /** On one line. For a test, its name if that can be told. */
  readonly text: string;
  /** The same for two statements that differ only in layout, or by a rename. */
  readonly key: string;
  /** The lines that can keep it from being reached or from failing: conditions around it, and exits before it. */
  readonly guards: readonly string[];
}

const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|e2e|(?:unit|integration)[-_]?tests?|[^/]+\.tests?)\//i;
const TEST_NAME =
  /(?:^|\/)(?:(?:test_[^/]*|tests?|conftest)\.\w+|[^/]*[._-](?:test|tests|spec|unittest)\.\w+|[^/]*[a-z\d](?:Tests?|IT)\.\w+)$/;
/** A workflow or a page of the docs may be named after the tests. */
const NO_TEST = /^\.git(?:hub|ea|lab)\/|\.(?:md|rst|adoc)$/;
const TEST_INPUT =
  /(?:^|\/)(?:test[-_]?(?:data|cases)|_*fixtures?_*|(?:tests?|specs?)\/(?:[^/]+\/)*(?:examples?|samples?|inputs?|cases|data|roots|resources|invalid|ui))\//i;
const CODE = /\.(?:[cm]?[jt]sx?|py|java|kt|groovy|go|rs|cs|c|cc|cpp|cxx|h|hpp)$/i;

const TEST = [
  /^(?:it|test)(?:\.\w+)*\(\s*["'`]([^"'`]*)/,
  /^(?:async )?def (test\w*)/,
  /^func ((?:Test|Example|Fuzz)\w*)\(/,
  /^(?:TEST(?:_[FP]|_CASE|_METHOD)?|TYPED_TEST|SCENARIO|BOOST_AUTO_TEST_CASE)\s*\(([^)]*)/,
  /^public void (test\w*)\(\)/,
];
/** Matches an annotation that marks a test. It stands above the function that has the name. */
const TEST_MARK = /^(?:@(?:Parameterized|Repeated)?Test\b|#\[(?:\w+::)?test\b|\[(?:Fact|Theory|Test|TestMethod)\b)/;
const SKIP = [
  /\b(?:it|test|describe|suite|context)\.(?:skip|skipIf|only|todo|fixme|fails|failing)\b|^(?:x|f)(?:it|test|describe)\(/,
  /\b(?:this|t|ctx|context)\.(?:skip|Skip|Skipf|SkipNow)\(|^(?:it|test|describe)\(.*\{ *(?:skip|todo):/,
  /\bpytest\.(?:mark\.)?(?:skip|skipif|xfail|importorskip)\b|^@(?:unittest\.)?(?:skip|expectedFailure)|\bskipTest\(|\bSkipTest\b/,
  /^@(?:Disabled|Ignore)|\bassume(?:True|False|That)\(|^@Test\(.*enabled *= *false|^\[Ignore|^\[(?:Fact|Theory)\(Skip/,
  /^#\[ignore|^\/\/go:build ignore|^#if 0|\bGTEST_SKIP\b|\bDISABLED_\w|^SKIP\(/,
];
const ASSERTION =
  /\b(?:assert\w*!?|expect\w*|verify\w*|(?:ASSERT|EXPECT|CHECK|REQUIRE|BOOST_CHECK|BOOST_REQUIRE|BOOST_TEST)\w*) ?[(.]|^assert |\b(?:require|Assert)(?:\.|::)\w+\(|\.should\b|\bpytest\.raises\(|^#\[should_panic|\bt\.(?:is|equal|deepEqual|true|false|throws)\(/;
const GO_FAILURE = /^t\.(?:Error|Fatal|Fail)/;
const NO_DATA =
  /^(?:import|from|package|using|use|#include|describe|suite|t\.(?:Error|Fatal))\b|^(?:const|let|var) [^=]{1,200}= require\(/;
const VALUE = /["'`]|\b(?:\d|true\b|false\b|True\b|False\b)/;
const LONGEST_LINE = 1000;
const LONGEST_STATEMENT = 40;

export function isInTests(path: string): boolean {
  return TEST_FOLDER.test(path) || (TEST_NAME.test(path) && !NO_TEST.test(path));
}

/** Whether a file is input for tests. It may be wrong on purpose. */
export function isTestInput(path: string): boolean {
  return TEST_INPUT.test(path);
}

export function isTestableCode(path: string): boolean {
  return CODE.test(path);
}

/**
 * Finds the tests, skips, assertions and test data in a file. Rust keeps its unit tests at the end of the sources. Keys
 * are made from `renamed` text, so that a statement which only follows a rename keeps its key.
 */
export function parseTestStatements(
  path: string,
  source: readonly string[],
  renamed: (text: string) => string,
): TestStatement[] {
  if (!isTestableCode(path) || !(isInTests(path) || path.endsWith(".rs"))) return [];
  const lines = withoutComments(source, path.endsWith(".py"));
  const start = isInTests(path) ? 0 : lines.indexOf("#[cfg(test)]");
  const statements: TestStatement[] = [];
  const guardsAt = guardsByLine(source, lines);
  for (let index = start; index >= 0 && index < lines.length; index++) {
    const line = lines[index] ?? "";
    const number = index + 1;
    const add = (kind: TestStatement["kind"], text: string): void => {
      const key = `${kind} ${withoutLayout(renamed(text))}`;
      statements.push({ kind, line: number, text, key, guards: guardsAt[number - 1] ?? [] });
    };
    const name = testName(lines, index);
    const skips = SKIP.some((pattern) => pattern.test(line));
    if (name !== undefined) add("test", name.replace("DISABLED_", ""));
    if (skips) add("skip", line);
    if (line.startsWith("if ") && GO_FAILURE.test(lines[index + 1] ?? "")) add("assertion", line);
    else if (ASSERTION.test(line) && !NO_DATA.test(line)) {
      const whole = name === undefined ? wholeStatement(lines, index) : [line];
      add("assertion", whole.join(" "));
      index += whole.length - 1;
    } else if (name === undefined && !skips && VALUE.test(line) && !NO_DATA.test(line)) add("data", line);
  }
  return statements;
}

function withoutComments(source: readonly string[], isPython: boolean): string[] {
  let inBlock = false;
  return source.map((raw) => {
    const line = raw.slice(0, LONGEST_LINE).trim();
    if (isPython) return line.startsWith("#") ? "" : line;
    const hidden = inBlock || /^\/(?:\*|\/(?!go:build))/.test(line);
    inBlock = (inBlock || line.startsWith("/*")) && !raw.includes("*/");
    return hidden ? "" : line;
  });
}

function testName(lines: readonly string[], index: number): string | undefined {
  const line = lines[index] ?? "";
  if (!TEST_MARK.test(line)) return TEST.map((pattern) => pattern.exec(line)?.[1]).find((name) => name !== undefined);
  return /\b(?:void|fn|fun|Task) (\w+)/.exec(lines.slice(index, index + 6).join(" "))?.[1] ?? line;
}

/** Collects a statement's lines, up to where its brackets close and its chain of calls ends. */
function wholeStatement(lines: readonly string[], start: number): string[] {
  const whole: string[] = [];
  let depth = 0;
  for (const line of lines.slice(start, start + LONGEST_STATEMENT)) {
    if (whole.length > 0 && depth <= 0 && !line.startsWith(".")) break;
    whole.push(line);
    const bare = line.replace(/"[^"]*"|'[^']*'/g, "");
    depth += bare.split(/[([{]/).length - bare.split(/[)\]}]/).length;
  }
  return whole;
}

/** Removes what a formatter may change, so that statements can be compared. Spaces count only inside a string. */
export function withoutLayout(text: string): string {
  return text
    .replace(/"([^"]*)"|'([^']*)'|\s+/g, (_, double, single) =>
      (double ?? single) === undefined ? "" : `"${double ?? single}"`,
    )
    .replace(/[,;](?=[)\]}]|$)/g, "")
    .replace(/^assert\((.*)\)$/, "assert$1");
}
