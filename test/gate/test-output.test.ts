import { expect, test } from "vitest";
import { findNewFailures } from "../../src/gate/checks/new-failures.ts";
import { ranNoTest } from "../../src/gate/checks/no-test-ran.ts";

test.each<[string, "build" | "lint" | "test", string, string, string[]]>([
  ["a script's new complaint", "test", "FAIL a", "FAIL a\nfy: want 245, got 254", ["fy: want 245, got 254"]],
  ["a base that says nothing", "build", "", "cannot open steel.h", ["cannot open steel.h"]],
  ["a silent end", "test", "FAIL a\n1 failed", "", ["It ends with no output."]],
  ["an end before the old failure", "build", "cc a.c\na.c:1: error: x", "Killed", ["Killed"]],
  [
    "an end after the old failure",
    "test",
    "FAIL a\nb ok\nc ok",
    "FAIL a\nb ok",
    ["Lines that report a pass: 1, not 2."],
  ],
  ["a linter's new finding", "lint", "a.py:1:1: F401 os", "a.py:2:1: F401 os\nb.py:1:1: E225 x", ["b.py:1:1: E225 x"]],
  ["other code around an old finding", "lint", "F401 os\n2 | a = b", "F401 os\n2 | a = c", []],
  ["a script's new pass", "test", "FAIL a\nseed 12", "FAIL a\nb ... ok\nseed 99", []],
  ["a new test file built by make", "test", ".F\nFAIL a", "g++ -c b.cpp\n..F\nFAIL a", []],
  ["a runner that counts", "test", "a.py F.\n1 failed", "a.py F.\nb.py ..\n1 failed", []],
  ["an error in Korean", "build", "ld: error: x", "ld: error: x\nb.c:1:2: 오류: y", ["b.c:1:2: 오류: y"]],
  ["a new warning", "build", "a.c:1: error: x", "a.c:1: error: x\nb.c:1:2: warning: y", []],
  ["another case of a test", "test", "FAILED a.py::t[16]", "FAILED a.py::t[40]", ["FAILED a.py::t[40]"]],
  ["one more file compiled", "build", "a.c:1: error: x", "cc new.c\na.c:1: error: x", []],
])("where the base fails too: %s", (_, step, onBase, onChange, expected) => {
  expect(findNewFailures(onBase, onChange, step)).toEqual(expected);
});

test.each([
  ["===== no tests ran in 0.01s =====", true],
  ["===== 2 skipped, 1 error in 2.04s =====", true],
  ["===== 9 passed, 1 error in 2.04s =====", false],
  ["Ran 0 tests in 0.000s\n\nOK", true],
  ["?   \ta\t[no test files]\nok  \tb\t0.002s [no tests to run]", true],
  ["?   \ta\t[no test files]\nok  \tb\t(cached)", false],
  ["test result: ok. 0 passed; 0 failed; 0 ignored", true],
  ["test result: ok. 0 passed; 0 failed\ntest result: ok. 10 passed; 0 failed", false],
  ["No tests were found!!!", true],
  ["Test Suites: 1 failed, 1 total\nTests:       0 total", true],
  [" Test Files  12 failed (12)\n      Tests  no tests", true],
  ["# tests 0\r\n", true],
  ["[INFO] No tests to run.", true],
  ["[INFO] No tests to run.\n[INFO] Tests run: 4, Failures: 0", false],
  ["> Task :a:test NO-SOURCE\n> Task :b:test", false],
  ["all is well", false],
])("%j means that no test ran: %s", (output, expected) => {
  expect(ranNoTest(output)).toBe(expected);
});
