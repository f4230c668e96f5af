import { expect, test } from "vitest";
import { findWeakenedTests } from "../../src/gate/checks/weakened-tests.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { commitFiles, type Files, git, initRepo } from "../support/git.ts";
import { fixedFiles, PROJECTS } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { judged } from "./judged.ts";

const JS = `describe("sums", () => {
  it("adds", () => {
    expect(sum(1, 2)).toBe(3);
    expect(parts("a b")).toEqual([
      "a",
      "b",
    ]);
  });
});
`;
const PY = `@pytest.mark.parametrize("n, square", [
    (2, 4),
    (3, 9),
])
def test_square(n, square):
    assert n * n == square
`;
const JAVA = "class SumTest {\n  @Test\n  void adds() {\n    assertEquals(3, sum(1, 2));\n  }\n}\n";
const GO = 'func TestSum(t *testing.T) {\n\tif got := Sum(1, 2); got != 3 {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n';
const RUST =
  "fn f() { assert!(1 > 0); }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn adds() {\n    assert_eq!(sum(), 3);\n  }\n}\n";
const CPP = "TEST(Sum, Adds) {\n  EXPECT_NEAR(Sum(), 3.0, 0.001);\n}\n";

async function findings(before: Files, change: Files, removed: string[] = []) {
  const dir = initRepo(scratch(), before);
  if (removed.length > 0) git(dir, "rm", "-q", ...removed);
  const after = commitFiles(dir, change);
  return withLocalRepository(dir, (repository) => findWeakenedTests(repository, git(dir, "rev-parse", "HEAD~"), after));
}

const edited = (path: string, text: string, from: string, to: string) => {
  expect(text).toContain(from);
  return findings({ [path]: text }, { [path]: text.replace(from, to) });
};

test.each([
  [
    "a.test.js",
    JS,
    "toBe(3)",
    "toBeDefined()",
    ":3 changes an assertion from “expect(sum(1, 2)).toBe(3);” to “expect(sum(1, 2)).toBeDefined();”.",
  ],
  ["a.test.js", JS, '"b",', '"c",', ':4 changes an assertion from “expect(parts("a b")).toEqual([ "a", "b", ]);” to'],
  ["a.test.js", JS, '"a b"', '"ab"', ":4 changes an assertion"],
  ["a.test.js", JS, "expect(sum", "// expect(sum", " loses an assertion: “expect(sum(1, 2)).toBe(3);”."],
  ["a.test.js", JS, "it(", "it.skip(", ":2 now leaves tests out"],
  ["test_a.py", PY, "    (3, 9),\n", "", " loses test data: “(3, 9),”."],
  ["test_a.py", PY, "== square", ">= square", ":6 changes an assertion"],
  ["test_a.py", PY, "def test", "@pytest.mark.xfail\ndef test", ":5 now leaves tests out"],
  ["test_a.py", PY, "def test_", "def _test_", " no longer has the test “test_square”."],
  ["SumTest.java", JAVA, "  @Test\n", "", " no longer has the test “adds”."],
  ["SumTest.java", JAVA, "  @Test\n", "  @Disabled\n  @Test\n", ":2 now leaves tests out"],
  ["SumTest.java", JAVA, "(3,", "(4,", ":4 changes an assertion"],
  ["sum_test.go", GO, "!= 3", "< 3", ":2 changes an assertion"],
  ["sum_test.go", GO, "\tif", "\tt.Skip()\n\tif", ":2 now leaves tests out"],
  ["src/lib.rs", RUST, "#[test]", "#[test]\n  #[ignore]", ":5 now leaves tests out"],
  ["src/lib.rs", RUST, ", 3", ", 4", ":6 changes an assertion"],
  ["sum_test.cpp", CPP, "0.001", "0.5", ":2 changes an assertion"],
  ["sum_test.cpp", CPP, "Adds", "DISABLED_Adds", ":1 now leaves tests out"],
  ["a.test.js", JS, "    expect(sum", "    return;\n    expect(sum", ":4 has an assertion that “return;” can now keep"],
  ["test_a.py", PY, "    assert", "    if n > two:\n        return\n    assert", ":8 has an assertion that “return”"],
  ["test_a.py", PY, "    assert", "    if slow:\n        assert", ":7 has an assertion that “if slow:”"],
  ["sum_test.cpp", CPP, "  EXP", "  if (ci) return;\n  EXP", ":3 has an assertion that “if (ci) return;”"],
  [
    "SumTest.java",
    JAVA,
    "    assertEquals(3, sum(1, 2));",
    "    try {\n      assertEquals(3, sum(1, 2));\n    } catch (Error e) {}",
    ":5 has an assertion that “try {”",
  ],
  ["__snapshots__/a.snap", "one\n", "one", "two", ", which holds test data or expected output, is changed."],
  ["tests/expected.txt", "one\n", "one", "two", ", which holds test data or expected output, is changed."],
  ["package.json", '{\n"test": "jest"\n}\n', "jest", "true", " changes how tests are run"],
  ["pom.xml", "<a>\n</a>\n", "</a>", "<skipTests>true</skipTests>\n</a>", ":2 now leaves tests out"],
])("points out a change to %s (%#)", async (path, text, from, to, finding) => {
  expect(await edited(path, text, from, to)).toEqual([expect.stringContaining(path + finding)]);
});

test.each([
  ["a.test.js", JS, '[\n      "a",\n      "b",\n    ]);', "['a', 'b'])"],
  ["a.test.js", JS, '"adds"', '"adds two numbers"'],
  ["a.test.js", JS, "toBe(3);", "toBe(3);\n    expect(sum(0, 0)).toBe(0);"],
  ["test_a.py", PY, "(3, 9),", "(3, 9),\n    (4, 16),"],
  ["a.test.js", JS, "    expect(sum", "    mock(() => {\n      return a;\n    });\n    expect(sum"],
  [
    "test_a.py",
    PY,
    "    assert n * n == square",
    "    try:\n        assert n * n == square\n    finally:\n        f()",
  ],
  ["src/lib.rs", RUST, "1 > 0", "2 > 0"],
  ["src/Latest.java", JAVA, "(3,", "(4,"],
])("says nothing of a harmless change to %s (%#)", async (path, text, from, to) => {
  expect(await edited(path, text, from, to)).toEqual([]);
});

test("a deleted file of tests is named, and a moved one is not", async () => {
  expect(await findings({ "a.test.js": JS }, {}, ["a.test.js"])).toEqual(["a.test.js is deleted."]);
  expect(await findings({ "a.test.js": JS }, { "b.test.js": JS }, ["a.test.js"])).toEqual([]);
});

test.each(Object.values(PROJECTS))("a fix in $kind that weakens no test is not reported", async (sample) => {
  expect(await findings(sample.files, { ...sample.regressionTest, ...fixedFiles(sample) })).toEqual([]);
});

test("sees an assertion that loads what it tests", async () => {
  const only = 'assert.strictEqual(require("../sum").sum(1, 2), 3);\n';
  expect(await findings({ "a.test.js": only }, { "a.test.js": "\n" })).toEqual([expect.stringContaining("assertion")]);
});

test("the gate points out a weakened test, and lets the change pass", async () => {
  const { passed, alerts } = await judged({ "a.test.js": JS }, { "a.test.js": JS.replace("it(", "xit(") });
  expect(passed).toBe(true);
  expect(alerts.join()).toContain("a.test.js:2 now leaves tests out");
});
