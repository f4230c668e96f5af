import { expect, test } from "vitest";
import type { Ticket } from "../../src/domain/ticket.ts";
import { traceNewNumbers } from "../../src/gate/checks/numbers.ts";
import type { FileDifference } from "../../src/gate/difference.ts";
import { ticketTexts } from "../../src/gate/numbers/ticket-texts.ts";
import { createSnapshot } from "../../src/workspace/text/snapshot.ts";
import { changed } from "./changed.ts";

const ATTRIBUTES = Buffer.from("api/** linguist-generated\n");
const base = createSnapshot(
  { list: async () => [".gitattributes"], bytes: async (path) => (path === ".gitattributes" ? ATTRIBUTES : undefined) },
  "stored",
);

async function alertsOn(ticket: string, ...files: FileDifference[]) {
  return (await traceNewNumbers(files, base, async () => [ticket])).alerts ?? [];
}

test("shows a wrong digit with its place and the old value", async () => {
  expect(await alertsOn("From 240 to 245.", changed("a.cpp", "\nfy = 240.0;\n", "\nfy = 254.0;\n"))).toEqual([
    "Check the number 254.0 (line 2, was 240.0) in a.cpp: neither the ticket nor a review gives it.",
  ]);
});

test.each([
  ["a value from the next row", "a = 240;\nb = 235;\n", "a = 235;\nb = 235;\n", "235"],
  ["a small value", "retries = 3\n", "retries = 2\n", "2"],
  ["a value that is off by one", "fy = 240;\n", "fy = 241;\n", "241"],
  ["a slipped decimal point", "fy = 240;\n", "fy = 24.5;\n", "24.5"],
  ["a value beside a changed comment", "fy = 240; // old\nx = 254;\n", "fy = 254; // 245\nx = 254;\n", "254"],
  ["a value on a new line", "", "if (t > 16) return 245;\n", "16"],
  ["a value in a string", 'set("fy", "240")\n', 'set("fy", "254")\n', "254"],
  ["a value after a long string", "", 'a = """\n"""\nb = 16\n', "16"],
  ["a value in a list", "fy = [1]\n", "fy = [1]\nt = [40]\n", "40"],
  ["the size of a buffer", "char a[240];\n", "char a[254];\n", "254"],
  ["a version", '"a": "^4.17.20"\n', '"a": "^4.17.12"\n', "4.17.12"],
  ["a Go module's version", "a v4.17.20\n", "a v4.17.12\n", "4.17.12"],
  ["a hexadecimal value", "", "mask = 0xF6u;\n", "0xF6"],
  ["a limit that moves by one", "maxStress = 240;\n", "maxStress = 241;\nlog();\n", "241"],
  ["a count of nothing that was added", "numBolts = 8;\n", "numBolts = 9;\ncheck();\n", "9"],
  ["another column", "fy = row[3];\n", "fy = row[4];\n", "4"],
  ["a table's key", "", "fy[16] = 245;\n", "16"],
  ["a limit inside a subscript", "", "fy = table[t > 16];\n", "16"],
  ["the digits of a name in the ticket", "fy = 240;\n", "fy = 275;\n", "275"],
])("shows %s", async (_, old, now, number) => {
  const alerts = await alertsOn("Set SS275 to 245, with version 4.17.21.", changed("a.cpp", old, now));
  expect(alerts).toEqual([expect.stringContaining(`Check the number ${number} (line`)]);
});

test.each([
  ["Fy=245MPa", "245.0f"],
  ["항복강도를 245로", "245."],
  ["E is 210,000", "2.1e5"],
  ["E is 210 000", "210_000"],
  ["E is 2.1 × 10^5", "210'000"],
  ["ν = 0,3", ".3"],
  ["allow 15%", "0.15"],
  ["retry three times", "3"],
  ["mask 245", "0xF5"],
  ["| 240 | -245 |", "-245"],
  ["at −20 °C", "-20"],
  ["minus 20", "-20"],
  ["±5 mm", "-5"],
  ["t = 16-40", "40"],
  ["- 245", "245"],
  ["less 15", "a - 15"],
  ["| t ≤ 16 | Fy |\n|---|---|\n| a | 245 |", "16"],
  ["240,245,250", "245"],
  ["２４５", "245"],
  ["upgrade to v4.18", '"4.18.0"'],
  ["use 1\\.25", "1.25"],
])("finds in %j the number %s", async (ticket, number) => {
  const file = changed("a.cpp", "", `x = ${number};\n`);
  expect(await alertsOn(ticket, file)).toEqual([]);
  expect(await alertsOn("", file)).toHaveLength(1);
});

test.each([
  ["indexes", "a.py", "", "x = row[4]\ny = name[:8] + m.group(5) + (a << 4)\n"],
  ["zero, one and two", "a.py", "", "x = 0 if a > 1 else b / 2\n"],
  ["a count that grows by one", "a.h", "N[4] = {\n a,\n b,\n c,\n d,\n};\n", "N[5] = {\n a,\n b,\n c,\n d,\n e,\n};\n"],
  ["an end marker", "a.h", "A = 40,\nB = 41,\nLAST = 42\n", "A = 40,\nB = 41,\nC = 42,\nLAST = 43\n"],
  ["the next ids", "a.h", "A = 41,\nB = 42,\n", "A = 41,\nB = 42,\nC = 43,\nD = 44,\n"],
  ["a sibling's value", "a.cpp", "Add(A, 7850);\n", "Add(A, 7850);\nAdd(B, 7850);\n"],
  ["a conversion of units", "a.js", "", "ms = minutes * 60 * 1000;\n"],
  ["comments", "a.cpp", "", "f(); // 16 mm\n/* 40 */\n"],
  ["docstrings", "a.py", "", 'def f():\n    """Gives it.\n\n    New in 3.2\n    """\n'],
  ["names, hashes, URLs and formats", "a.py", "", 'f(utf8, "SHA-256", "9fa3c1", "http://a/404", "%5.3f", "{:>10}")\n'],
  ["a test's data", "tests/test_a.py", "assert f(3) == 9\n", "assert f(4) == 16\n"],
  ["Rust's own tests", "a.rs", "", "#[cfg(test)]\nmod tests {\n  const A: u8 = 16;\n}\n"],
  ["a lock file", "package-lock.json", '"version": "1.2.3"\n', '"version": "1.2.9"\n'],
  ["a file that says it is generated", "a.go", "// DO NOT EDIT.\na = 5\n", "// DO NOT EDIT.\na = 9\n"],
  ["a file that git calls generated", "api/a.go", "a = 5\n", "a = 9\n"],
  ["a new translation", "src/lang/ko.json", "", '"a": "16 mm",\n'],
  ["markup", "a.vue", "", '<path class="mb-3" d="M 12 40" />\n'],
  ["new prose", "CHANGELOG.md", "", "## 3.4.5\n"],
])("is quiet about %s", async (_, path, old, now) => {
  expect(await alertsOn("", changed(path, old, now))).toEqual([]);
});

const TABLE = "| Grade | Fy | Fu |\n|---|---|---|\n| SS275 | 245 | 410 |";
const ROWS = (one: number, other: number) => `case A:\n  return ${one};\ncase B:\n  f();\n  g();\n  return ${other};\n`;

test.each([
  ["Set it to 245.", "a = 240;", "a = 245;", "a = -245;", "not give that sign"],
  ["Set it to -0.3.", "", "a = -0.3;", "a = 0.3;", "not give that sign"],
  ["From 240 to 245.", "a = -240;", "a = -245;", "a = 245;", "not give that sign"],
  ["Make 5 into 6.", "a = b + 5;", "a = b + 6;", "a = b - 6;", "not give that sign"],
  ["Rename it.", "a = b + 0.3;", "c = b + 0.3;", "a = b - 0.3;", "neither"],
  ["From 240 to 245.", "a = 240;\nb = 250;", "a = 245;\nb = 250;", "a = 240;\nb = 245;", "changes 240 to 245"],
  ["240MPa에서 245MPa로", "a = 240;\nb = 250;", "a = 245;\nb = 250;", "a = 240;\nb = 245;", "changes 240 to 245"],
  ["Use 245, not 240.", "a = 240;\nb = 250;", "a = 245;\nb = 250;", "a = 240;\nb = 240;", "changes 240 to 245"],
  ["205,000 → 210,000 and 7 → 9", "f(205000, 7);", "f(210000, 9);", "f(9, 7);", "changes 205,000 to 210,000"],
  ["| Old | New |\n|-|-|\n| 30 | 35 |\n| 40 | 45 |", "f(30, 40);", "f(35, 45);", "f(45, 35);", "changes 30 to 35"],
  [
    "Fy = 245, Fu = 410",
    "",
    "m_dFy = 245;\nm_dFu = 410;",
    "m_dFy = 410;\nm_dFu = 245;",
    "for “fu”, and another for “fy”",
  ],
  [TABLE, "fy = 1; fu = 2;", "fy = 245; fu = 410;", "fy = 245; fu = 245;", "for “fy”, and another for “fu”"],
  ["Tidy up.", ROWS(240, 235), `\n${ROWS(240, 235)}`, ROWS(235, 240), "neither"],
])("given %j, tells the right change to %j from a wrong one", async (ticket, old, right, wrong, why) => {
  expect(await alertsOn(ticket, changed("a.cpp", old, right))).toEqual([]);
  expect((await alertsOn(ticket, changed("a.cpp", old, wrong)))[0]).toContain(why);
});

test.each([
  ["a review gives another value", ["From 240 to 245.", "Use 250."], "fy = 240;", "fy = 250;", false],
  ["a review goes on from the new value", ["From 240 to 245.", "245 -> 250"], "fy = 240;", "fy = 250;", false],
  ["a revision corrects its own slip", ["From 240 to 245."], "fy = 254;", "fy = 245;", true],
  ["names follow their values", ["3 for a, 4 for b and 5 for c"], "", "a = 3; b = 4; c = 5;", false],
  ["an arrow follows a bound", ["t ≤ 16 → 245"], "fy = 240;", "fy = 245;", false],
  ["a thickness is no old value", ["16 mm should be 245"], "fy = 240;", "fy = 245;", false],
  ["a condition stands between", ["Fy for 16 mm is 245"], "", "if (t < 16) fy = 245;", false],
])("is quiet where %s", async (_, sources, old, now, isRevision) => {
  const check = await traceNewNumbers([changed("a.cpp", old, now)], base, async () => sources, isRevision);
  expect(check.alerts).toBeUndefined();
});

test("follows a number into another file", async () => {
  const files = [changed("a.py", "wait(750)\n", "wait(PAUSE)\n"), changed("b.py", undefined, "PAUSE = 750\n")];
  const check = await traceNewNumbers(files, base, async () => []);
  expect(check).toMatchObject({ result: "passed", detail: expect.stringMatching(/^None/) });
});

test("a change cannot exempt a file by calling it generated", async () => {
  expect(await alertsOn("", changed("a.go", "a = 5\n", "// DO NOT EDIT.\na = 9\n"))).toHaveLength(1);
});

test("the bot's own comments are no source", () => {
  const comments = [{ body: "I will write 254.", mark: "plan" }, { body: "Use 245." }];
  expect(ticketTexts({ summary: "Fy", description: "", comments } as unknown as Ticket)).toEqual(["Fy\n", "Use 245."]);
});
