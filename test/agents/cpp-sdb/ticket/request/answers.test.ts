import { describe, expect, test } from "vitest";
import { renderChangesTable } from "../../../../../src/agents/cpp-sdb/ticket/request/changes/changes-table.ts";
import { translatorIn } from "../../../../../src/domain/language.ts";
import { day, outcome, read, report, steel } from "./catalogue.ts";

/** The report's form, with each … filled in and the lines that get nothing left out. */
function filled(asked: string, ...values: (string | undefined)[]): string {
  const lines = (/```\n([^`]*)\n```/.exec(asked)?.[1] ?? "").split("\n");
  const each = lines.map((line) => line.replace(/…/g, () => values.shift() ?? "…"));
  return each.filter((line) => !line.includes("…")).join("\n");
}

describe("the form that a question offers", () => {
  test.each<[string, (string | undefined)[], string]>([
    ["Fix KS22\nChange Fy of SS235 from 230 to 240.", ["240"], "SS235.Fy1=240"],
    ["KS22 수정\nSM420 (t ≤ 16) Fy를 430에서 425로 변경", ["425"], "SM420.Fy1=425"],
    ["Fix KS22\nFy of SM420 should be 405.", [undefined, "405"], "SM420.Fy2=405"],
    ["Fix KS22\nFy should be 405 for 16 < t ≤ 40.", ["SM420", "405"], "SM420.Fy2=405"],
    ["Fix KS22\nFy of SS235: 235 / 240", ["240"], "SS235.Fy1=240"],
    ["Fix KS22\nChange Fy of SS235 from 235 to 2400.", ["240"], "SS235.Fy1=240"],
    ["Fix KS22\nFu of SM420 for 16 < t ≤ 40 should be 510.", ["510"], "SM420.Fu=510"],
    ["KS22 SM420\nChange the limit from 45 to 50 mm.", [undefined, "16 < t ≤ 50"], "SM420.t2=50"],
    ["Remove SS275 from KS22", ["SM355"], "-SS275 default=SM355"],
    ["KS22에서 SS275 삭제", ["SM355"], "-SS275 default=SM355"],
    ["Make SM999 the default of KS22", ["SM355"], "default=SM355"],
    ["Wrong yield strength in KS22", ["SM420", "16", "425"], "SM420.Fy1=425"],
    [
      "Amend KS22\nSM355: the limit 40 mm should be 50 mm. Add 40 < t ≤ 63 to SM420 with Fy = 400. Remove SS235. SS275: Fu 400 → 420.",
      ["420"],
      "SS275.Fu=420 SM355.t2=50 SM420.t3=63 SM420.Fy3=400 -SS235",
    ],
  ])("accepts the filled-in form for %j", async (ticket, values, expected) => {
    const comments = [filled(await report(ticket), ...values)];
    expect(await outcome(ticket, { comments })).toBe(`KS22: ${expected}`);
  });

  test("answers the question when the standard was not named", async () => {
    const ticket = "Correct a steel grade\nChange Fy of SS235 from 235 to 240.";
    expect(await outcome(ticket, { comments: [filled(await report(ticket), "KS22")] })).toBe("KS22: SS235.Fy1=240");
  });

  test("answers the question when the standard's name was only close", async () => {
    const ticket = "Correct SS235 in KS2022\nChange Fy from 235 to 240.";
    expect(await outcome(ticket, { comments: ["Existing standard: KS22"] })).toBe("KS22: SS235.Fy1=240");
  });

  test("answers the question when another standard was named in passing", async () => {
    const ticket = "Fix KS22\nSM355: Fy 355 → 350. The same goes for KS18.";
    expect(await report(ticket)).toContain("`KS18:`");
    expect(await outcome(ticket, { comments: ["No change"] })).toBe("KS22: SM355.Fy1=350");
    const comments = ["KS18:\nChanges:\nSM355: t ≤ 16: Fy = 350"];
    expect(await outcome(ticket, { comments })).toBe("KS22: SM355.Fy1=350; KS18: SM355.Fy1=350");
  });
});

test("a comment may choose another default", async () => {
  expect(await outcome("Make SM355 the default of KS22", { comments: ["SM420 instead, please."] })).toBe(
    "KS22: default=SM420",
  );
});

test("a stale value is asked about with the grade and the code's value", async () => {
  expect(await report("Fix KS22\nSM355, 16 < t ≤ 40: Fy 350 → 340")).toContain(
    "**SM355**: the code has Fy = 345 N/mm² (`16 < t ≤ 40`), not `350`.",
  );
});

describe("after a correction from 235 to 240", () => {
  const ticket = "Fix KS22\nChange Fy of SS235 from 235 to 240.";

  test.each([
    [["Sorry, it should be 245."], "KS22: SS235.Fy1=245"],
    [["245, not 240"], "KS22: SS235.Fy1=245"],
    [["245로 해 주세요."], "KS22: SS235.Fy1=245"],
    [["SS235: Fy = 250", "SS235: Fy = 245"], "KS22: SS235.Fy1=245"],
    [["SS235: Fy = 235"], "unchanged"],
    [["Please also remove SM420."], "KS22: SS235.Fy1=240 -SM420"],
    [["Thanks, 2 clients are waiting for it."], "KS22: SS235.Fy1=240"],
    [["> Change Fy of SS235 from 235 to 250\n\nLooks good"], "needs-answer"],
    [["> Change Fy of SS235 from 235 to 240\n\nLooks good"], "KS22: SS235.Fy1=240"],
    [["> Change Fy of SS235 from 235 to 250\n\nLooks good", "No change"], "KS22: SS235.Fy1=240"],
    [["> Change Fy of SS235 from 235 to 250\n\nSS235: Fy = 245"], "KS22: SS235.Fy1=245"],
    [["The client says:\n\n> SS275 is off too, its Fu looks like 400 to us"], "needs-answer"],
    [["From the client:\n\n> Withdraw SM420"], "needs-answer"],
    [["Changes:\nWithdraw SM420"], "KS22: -SM420"],
    [["Please hold off."], "needs-answer"],
    [["Don't change it."], "needs-answer"],
    [["That is not what the standard says."], "needs-answer"],
    [["Leave SS235 as it is."], "needs-answer"],
    [["We need SS235 the way it is."], "needs-answer"],
    [["This is for KS18."], "needs-answer"],
    [["Sorry, I meant SS275."], "needs-answer"],
    [["Actually it is Fu that should be 340."], "needs-answer"],
    [["Another program has 250."], "needs-answer"],
    [["Please hold off.", "No change"], "KS22: SS235.Fy1=240"],
  ])("the comments %j give %s", async (comments, expected) => {
    expect(await outcome(ticket, { comments })).toBe(expected);
  });

  test("the pull request quotes what `No change` set aside", async () => {
    expect(await read(ticket, { comments: ["Please hold off.", "No change"] })).toMatchObject({
      notes: [expect.stringContaining("`Please hold off.`")],
    });
  });

  test("the newer of a comment and an edit wins, and other edits do not count", async () => {
    const comments = ["SS235: Fy = 245"];
    const editedFrom = (text: string) => outcome(ticket, { comments, earlier: [{ text, replacedAt: day(15) }] });
    expect(await editedFrom("Change Fy of SS235 from 235 to 250.")).toBe("KS22: SS235.Fy1=240");
    expect(await editedFrom("Urgent! Change Fy of SS235 from 235 to 240.")).toBe("KS22: SS235.Fy1=245");
  });
});

test("the pull request mentions a value that now rises, and numbers that were not taken as values", async () => {
  expect(await read("Fix KS22\nSee table 7. Change Fy of SM420 from 410 to 430.")).toMatchObject({
    alerts: [expect.stringContaining("**SM420**: Fy is now higher for `16 < t ≤ 40`")],
    notes: ["Not taken as values: `table 7`."],
  });
});

async function rowsFor(ticket: string): Promise<string[]> {
  const reading = await read(ticket);
  const [request] = reading.status === "read" ? reading.requests : [];
  if (request?.kind !== "change") throw new Error("Nothing is to be changed.");
  return renderChangesTable(steel.shape, request.before, request.after, translatorIn("en")).split("\n");
}

test("the table of changes has one row for a change of every grade", async () => {
  const rows = await rowsFor("Set Es of KS22 to 210000");
  expect(rows.slice(2)).toEqual(["| All 4 | Es (N/mm²) | 205000 | 210000 |"]);
});

test("the table of changes has each old value beside the new one", async () => {
  const rows = await rowsFor(
    "Amend KS22\nSM420: Fy 410 → 405. SM355: t ≤ 16 → t ≤ 19. Remove SS235. Default grade: SM355",
  );
  expect(rows.filter((row) => !row.includes("SS235"))).toEqual([
    "| Grade | Value | Old | New |",
    "| --- | --- | --- | --- |",
    "|  | Default grade | SS275 | SM355 |",
    "| SM355 | thickness (mm) | t ≤ 16 | t ≤ 19 |",
    "| SM355 | thickness (mm) | 16 < t ≤ 40 | 19 < t ≤ 40 |",
    "| SM420 | Fy (N/mm²), 16 < t ≤ 40 | 410 | 405 |",
  ]);
  expect(rows).toContain("| SS235 | Fy (N/mm²), t ≤ 100 | 235 | — |");
});

describe("a file attached to a correction", () => {
  const TICKET = "Correct KS22\nSM355, 16 < t ≤ 40: Fy 345 → 340";
  const CHANGED = "KS22: SM355.Fy2=340";
  const table = (...rows: string[]) => ["Grade,Thickness,Fy,Fu,Es (GPa)", ...rows].join("\n");

  test.each([
    ["has the new value", "a.csv", table("SM355,~16,355,490-610,205", ",16~40,340,490-610,205"), CHANGED],
    ["has the old value", "a.csv", table("SM355,16~40,345,490,205"), CHANGED],
    ["is on another subject", "a.csv", "Week,Hours\n1,400", CHANGED],
    ["is a picture", "a.png", "", CHANGED],
    ["has one more correction", "a.csv", table("SM355,16~40,340,490,205", "SS275,~16,270,410,205"), "needs-answer"],
    ["has another band's value", "a.csv", table("SM355,16~40,335,490,205"), "needs-answer"],
    ["has old and new values", "a.csv", "Grade,Thickness,Current Fy,New Fy\nSS275,~16,275,270", "needs-answer"],
    ["has a correction in words", "a.txt", "Fu of SM420 went up to 540 in the amendment.", "needs-answer"],
    ["is a workbook that cannot be read", "a.xls", "", "needs-answer"],
  ])("that %s", async (_, name, content, result) => {
    const files = { [name]: content };
    expect(await outcome(TICKET, { files })).toBe(result);
    expect(await read(TICKET, { files, comments: ["No change"] })).toMatchObject({
      alerts: [expect.stringContaining(name)],
    });
  });

  test("keeps the job from ending as unchanged", async () => {
    const files = { "a.csv": table("SS275,~16,270,410,205") };
    expect(await report("Correct KS22\nMake SS275 the default", { files })).toMatch(/a.csv.*SS275: ~16: Fy = 270/);
  });
});
