/** What test runners print when they have found nothing to run, or could load nothing. */
const NONE = [
  /^=* ?no tests ran\b|^=+ (?:\d+ (?:skipped|deselected|warnings?|errors?),? )+in [\d.]+s/m, // pytest
  /^Ran 0 tests /m, // unittest
  /\[no test(?: files|s to run)\]$/m, // Go
  /^test result: \w+\. 0 passed; 0 failed/m, // Cargo
  /^No tests? (?:were |files )?found\b|^ *Tests +no tests$|^Tests: +0 total$/m, // CTest, Jest, Vitest
  /^ *0 passing\b|^[#ℹ] tests 0$/m, // Mocha, Node
  /^\[\w+\] (?:No tests to run|Tests are skipped|Tests run: 0,)/m, // Maven
  /^> Task \S*:test (?:NO-SOURCE|SKIPPED)$/m, // Gradle
];

/** What they print when some test has run. In a project of many modules, others may still have none. */
const SOME = [
  /(?<!\d)[1-9]\d* (?:passed|failed|passing|failing)\b(?<!Test (?:Files|Suites):? +\d+ failed)/,
  /^Ran [1-9]|^[#ℹ] tests [1-9]|Tests run: [1-9]|tests failed out of [1-9]/m,
  /^ok {2}\t\S+\t\S+(?:\tcoverage.*)?$|^--- FAIL: /m,
  /^> Task \S*:test(?: FAILED| FROM-CACHE| UP-TO-DATE)?$/m,
];

/** Whether a test command's output says that it ran no test. A runner that is not known here is believed to have. */
export function ranNoTest(output: string): boolean {
  const text = output.replaceAll("\r", "");
  return NONE.some((pattern) => pattern.test(text)) && !SOME.some((pattern) => pattern.test(text));
}
