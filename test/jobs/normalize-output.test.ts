import { expect, test } from "vitest";
import { normalizeCommandOutput } from "../../src/jobs/changes/normalize-output.ts";

test.each([
  ["not ok 1 - a\n  ---\n  duration_ms: 1.52\n  code: 1\n# duration_ms 80.1", "not ok 1 - a\n  ---\n  code: 1"],
  ["\u001b[31m✖ a page (1.52ms)\u001b[0m\r\n ✓ test/a.ts (2 tests) 14ms", "✖ a page\n ✓ test/a.ts (2 tests)"],
  [
    "--- FAIL: TestA (0.00s)\nFAIL\texample.com/a\t0.002s\nok  \tb\t(cached)",
    "--- FAIL: TestA\nFAIL\texample.com/a\nok  \tb",
  ],
  ["Ran 2 tests in 0.001s\n======= 1 failed, 2 passed in 0.12s ======", "Ran 2 tests\n==== 1 failed, 2 passed ===="],
  ["Skipped: 0, Time elapsed: 0.04 s <<< FAILURE!\n[INFO] Total time:  1.2 s\nend", "Skipped: 0 <<< FAILURE!\nend"],
  ["1/2 Test #1: full ....   Passed    0.01 sec", "1/2 Test #1: full ....   Passed"],
  ["0 filtered out; finished in 0.00s\nBUILD FAILED in 1m 2s", "0 filtered out; finished\nBUILD FAILED"],
  ["<Page object at 0x7f3a2c1d9e50> /tmp/tmpab12_x/a.txt", "<Page object at 0x…> /tmp/…/a.txt"],
])("timings and other varying text are removed from %j", (output, expected) => {
  expect(normalizeCommandOutput(output)).toBe(expected);
});

test("times and numbers that a test is about are kept", () => {
  const output = "expected '5s' but got 300ms\nwant 0xdeadbeef, got 0x0123456789abcdef at 2026-01-01 10:00:00 in 2s";
  expect(normalizeCommandOutput(output)).toBe(output);
});
