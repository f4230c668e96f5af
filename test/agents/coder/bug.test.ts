import { expect, test } from "vitest";
import { initRepo } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";
import {
  as,
  COMMAND,
  call,
  create,
  edit,
  expectAppendOnly,
  FILES,
  FIX,
  finish,
  NO_SANDBOX,
  plan,
  REPRODUCE,
  reproduce,
  SOURCE,
  stop,
  TEST,
  testOf,
  ticket,
  together,
  work,
} from "./bench.ts";

const BUG = plan({ kind: "bug" });

test("a bug gets a test that fails first and is kept, in one conversation, and the report shows the proof", async () => {
  const { outcome, changes, material, requests } = await work([...REPRODUCE, ...FIX]);
  const { report, title, alerts } = as("changed", outcome);
  expect(changes).toEqual([`M\t${SOURCE}`, `A\t${TEST}`]);
  expect({ title, alerts }).toEqual({ title: "Count the last page", alerts: [] });
  expect(report.match(/^## .*/gm)).toEqual(["## Cause", "## What changed", "## Proof"]);
  expect(report).toContain(`The test in \`${TEST}\` was written first`);
  expect(report).toMatch(/Before the fix it failed:\n\n```\n.*2 !== 3/s);
  expect(material).toContain(`${SOURCE} (4 lines)`);
  expect(material).toContain("test: for test in");
  expectAppendOnly(requests);
});

test("all the steps may come in one turn, but none is taken after a call that failed", async () => {
  const { outcome, heard, requests } = await work([
    together(...REPRODUCE, FIX[0], edit("README.md", "No such text", "Up."), finish()),
    finish(),
  ]);
  expect(heard).toEqual(["Not run, since an earlier call failed."]);
  expect(requests).toHaveLength(2);
  expect(outcome.report).toContain("## Proof");
});

test("nothing changes before the plan, the test cannot touch the code, and the fix cannot touch the test", async () => {
  const { heard, text } = await work([
    FIX[0],
    BUG,
    FIX[0],
    finish(),
    ...REPRODUCE.slice(1),
    edit(TEST, "10), 3", "10), 2"),
    call("delete", { path: `./${TEST}` }),
    call("run", { command: `echo > ${TEST}` }),
    plan(),
    stop("already-done"),
    ...FIX,
  ]);
  expect(heard.slice(0, 4).join("\n")).toMatch(/before your plan.*Accepted.*not a test file.*Call reproduce first/s);
  expect(heard.slice(6, 9)).toEqual(Array(3).fill(expect.stringContaining("the fix may not alter it")));
  expect(heard.slice(9, 11).join("\n")).toMatch(/accepted already.*a fix is needed/s);
  expect(text(TEST)).toBe(testOf(21, 3).trim());
});

test("the fix that follows a failed step in the same turn is not made", async () => {
  const files = { ...FILES, [SOURCE]: `// Has a self-test.\n${FILES[SOURCE]}` };
  const wrong = together(BUG, create(TEST, testOf(30, 3)), reproduce(), FIX[0]);
  const { heard, outcome } = await work([wrong, stop("stuck")], { files });
  expect(heard).toEqual(["Not run, since an earlier call failed."]);
  expect(as("failed", outcome).attempt).not.toContain("Math.ceil");
});

test("a test inside a source file may only be added to it, and may not be altered either", async () => {
  const rust = (from: string, to: string) => edit("src/lib.rs", from, to);
  const files = { ...FILES, "src/lib.rs": "const PAGES: u32 = 2;\n\nmod tests {\n}\n" };
  const command = 'grep -q "PAGES: u32 = 3" src/lib.rs || { echo wrong count; exit 1; }';
  const shown = reproduce({ command, expect: "wrong count" });
  const { outcome, heard } = await work(
    [
      together(BUG, rust("= 2", "= 0"), shown),
      together(rust("= 0", "= 2"), rust("tests {", "tests {\n  fn three() {}"), shown),
      together(rust("= 2", "= 3"), rust("three", "none"), finish()),
      together(rust("none", "three"), finish()),
    ],
    { files },
  );
  expect(heard[0]).toContain("In src/lib.rs you may only add lines.");
  expect(heard[2]).toContain("The fix alters it, in src/lib.rs.");
  expect(outcome.status).toBe("changed");
});

test("a test that passes, or fails in another way, shows nothing, and the bug is then fixed with a warning", async () => {
  const { outcome, heard } = await work([
    together(BUG, create(TEST, testOf(30, 3)), reproduce()),
    together(edit(TEST, "pageCount(", "missing("), reproduce()),
    together(call("delete", { path: TEST }), call("reproduce", { cannot: "It shows only on Windows." }), ...FIX),
  ]);
  expect(heard[0]).toContain("The test passes without any fix");
  expect(heard[1]).toContain("No line of the test's output has what you expect");
  expect(as("changed", outcome).alerts).toEqual([expect.stringContaining("The bug was not reproduced")]);
  expect(outcome.report).toContain("## Not checked\n\n- Not reproduced: It shows only on Windows.");
  expect(outcome.report).not.toContain("## Proof");
});

test("a fix that leaves the test failing goes back to the model", async () => {
  const { outcome, heard, text } = await work([
    together(...REPRODUCE, edit(SOURCE, "floor", "round"), finish()),
    together(edit(SOURCE, "round", "ceil"), finish()),
  ]);
  expect(heard[0]).toMatch(/Try 1 of 4.*still fails.*2 !== 3/s);
  expect(outcome.status).toBe("changed");
  expect(text(SOURCE)).toContain("Math.ceil");
});

test("a wrong test is corrected and must fail again without the fix, which then comes back", async () => {
  const { outcome, text } = await work([
    together(BUG, create(TEST, testOf(21, 4)), reproduce({ expect: "2 !== 4" }), ...FIX),
    together(call("unlock_test"), edit(TEST, "10), 4", "10), 3"), reproduce(), finish()),
  ]);
  expect(outcome.report).toContain("2 !== 3");
  expect(text(TEST)).toBe(testOf(21, 3).trim());
});

test("a build output that the model made by hand shows neither a bug nor its fix", async () => {
  const files = { ...FILES, ".gitignore": "out.js\n" };
  const command = `test -e out.js || cp ${SOURCE} out.js; node -e 'assert.strictEqual(require("./out.js").pageCount(21, 10), 3)'`;
  const output = (pages: number) => call("run", { command: `echo 'exports.pageCount = () => ${pages}' > out.js` });
  const { heard } = await work(
    [
      together(BUG, output(7), reproduce({ command, expect: "7 !== 3" })),
      together(reproduce({ command }), output(3), edit(SOURCE, "floor", "round"), finish()),
      stop("stuck"),
    ],
    { files },
  );
  expect(heard[0]).toContain("No line of the test's output has what you expect");
  expect(heard[1]).toMatch(/still fails.*2 !== 3/s);
});

test("a new file enters the change only if the model names it", async () => {
  const { heard, changes } = await work([
    together(plan(), call("run", { command: "echo a > out.txt; echo b > table.csv; mv README.md ABOUT.md" }), ...FIX),
    together(call("delete", { path: "out.txt" }), finish({ changes: ["Adds `table.csv`."] })),
  ]);
  expect(heard[0]).toContain("not named these new files: out.txt, table.csv.");
  expect(changes.map((line) => line.split("\t").at(-1))).toEqual(["ABOUT.md", SOURCE, "table.csv"]);
});

test("an existing test that fails counts as the reproduction", async () => {
  const files = { ...FILES, [TEST]: testOf(21, 3) };
  const { outcome, changes } = await work([BUG, reproduce(), ...FIX], { files });
  expect(changes).toEqual([`M\t${SOURCE}`]);
  expect(outcome.report).toContain("this command showed the bug");
});

test.each([
  ["no sandbox", { workshop: { commands: NO_SANDBOX } }],
  ["checks turned off", { files: { ...FILES, ".aea.yaml": "checks: {}\n" } }],
])("with %s nothing is run, and the report says so", async (_, setting) => {
  const { outcome, tools } = await work([BUG, ...FIX], setting);
  expect(tools).not.toContain("run");
  expect(as("changed", outcome).alerts).toEqual([expect.stringContaining("not reproduced")]);
});

test("a Korean ticket gets a Korean report", async () => {
  const korean = ticket({ summary: "마지막 페이지가 빠집니다" });
  const { outcome } = await work([...REPRODUCE, ...FIX], { ticket: korean });
  expect(outcome.report.match(/^## .*/gm)).toEqual(["## 원인", "## 변경 내용", "## 검증"]);
});

test("a second run sends the very same requests, so that a restart pays for none", async () => {
  const dir = initRepo(scratch(), FILES);
  const look = [call("run", { command: `pwd; node --test ${TEST}` }), call("callers", { symbol: "pageCount" })];
  const script = [...REPRODUCE, ...look, call("run", { command: COMMAND }), ...FIX];
  const [first, second] = [await work(script, { dir }), await work(script, { dir })];
  expect(first.heard[3]).toContain("2 !== 3");
  expect(second.requests).toEqual(first.requests);
  expect(second.outcome).toEqual(first.outcome);
});
