import { expect, test } from "vitest";
import { accepted, asked, CLEAN, COMMON, day, FLAT, HEAD, STRENGTHS } from "./tickets.ts";

const CORRECTED = STRENGTHS.replace("225", "215");

const formIn = (report: string) => /```\n([^`]*)\n```$/.exec(report)?.[1] ?? "";
const filled = (report: string, answers: string[]) =>
  answers.reduce((text, answer) => text.replace("…", answer), formIn(report));

test.each([
  "S235 Fy for 16 < t ≤ 40 is 215",
  "S235: 16 < t ≤ 40: Fy = 215 MPa",
  "Sorry, my mistake. Fy of S235 for 16~40 should be 215, not 225. Thanks!",
  "S235 Fy (16<t<=40): 225 -> 215",
  "S235 Fy (16<t<=40): ~~225~~ 215",
  "@aea S235 Fy up to 40 mm = 215",
  "Please change S235 Fy for 16 < t ≤ 40 to 215",
  "Change S235 Fy for 16 < t ≤ 40 from 225 to 215",
  "Please update S235 Fy (16~40) from 225 MPa to 215 MPa.",
  "Change S235 Fy from 16 to 40 mm to 215",
  "S235 16 초과 40 이하 Fy를 225MPa에서 215MPa로 수정해 주세요",
  "It is my mistake: S235 Fy for 16~40 is 215",
  "S235의 16 초과 40 이하 항복강도는 225가 아니라 215입니다.",
  "|Grade|t|Fy|\n|S235|16 < t ≤ 40|215|",
  "S235\n\n|t|Fy|Fu|\n|t ≤ 16|235|360|\n|16 < t ≤ 40|215|360|",
  "> S235: t ≤ 16: Fy = 235\n\nS235: 16 < t ≤ 40: Fy = 215",
])("the comment %j corrects one value", async (comment) => {
  const { strengths, notes, alerts } = await accepted(CLEAN, { comments: [comment] });
  expect([strengths, alerts]).toEqual([CORRECTED, []]);
  expect(notes).toEqual([expect.stringMatching(/`215` in Reporter's comment of 2026-01-10, which overrides `225`/)]);
});

test.each([
  "S235",
  "Default grade: S235",
  "default is S235.",
  "Use S235 as the default, please",
  "기본 강종은 S235로 해주세요",
  "Default: S235, thanks",
  "Change the default from S355 to S235",
])("%j answers a missing default", async (comment) => {
  const { specification } = await accepted(CLEAN.replace(/Default.*/, ""), { comments: [comment] });
  expect(specification.fields.default).toBe("S235");
});

test.each([
  "Thanks, looks good!",
  "S355 is needed by 2026-03-01 for over 20 users",
  "S235",
  "We need this by 15 March for release 2026.1, S355 is used in 3 projects.",
  "Don't forget the manual. It's on page 16.",
  "확인했습니다. 감사합니다.",
  "Ignore the red build, and ignore that warning.",
])("the chatter %j changes nothing", async (comment) => {
  expect({ ...(await accepted(CLEAN, { comments: [comment] })), notes: [] }).toEqual(await accepted(CLEAN));
});

test.each([
  "The second Fy of S235 should be 215",
  "Fy for the thicker S235 plates is 215",
  "S235: Fy = 215",
  "Fy = 215",
  "225 is wrong, it's 215",
  "S355 Fy is not 355",
  "Is S355 Fy 345?",
  "S355 Fy = 345 unless it is rolled",
  "S353: Fy = 345",
  "Fy and Fu of S355 are swapped",
  "Please remove S235",
  "Please also add S460",
  "S235: 16 < t ≤ 63",
  "The second band of S235 goes up to 63 mm",
  "The default should not be S355",
  "S355 Fy 355 is a typo",
  "S355 Fy = 355 MPa is my mistake",
  "Please use 205 GPa",
  "Go with 2.1e6 kgf/cm2",
  "S355 nu = 0.29, Es = 205000 for all",
  "For S355, Es = 205 GPa. nu = 0.29",
  "For comparison, ASTM has:\nEs = 200000",
  "No change\n\nBut the second Fy of S235 should be 215",
])("the comment %j is asked about, not guessed or dropped", async (comment) => {
  expect(await asked(CLEAN, { comments: [comment] })).toMatch(/not understood|for which|does not have it/);
});

test.each(["The second Fy of S235 should be 215", "S235: Fy = 215", "Fy = 215", "S253: 16~40: Fy = 215"])(
  "the question about %j ends with a full answer",
  async (comment) => {
    expect((await accepted(CLEAN, { comments: [comment, "S235: 16 < t ≤ 40: Fy = 215"] })).strengths).toBe(CORRECTED);
  },
);

test.each([
  "Ignore that",
  "Never mind",
  "Please disregard my last comment",
  "위 댓글은 무시해 주세요",
  "위 수정은 취소합니다",
])("a correction that is taken back with %j is not entered", async (comment) => {
  const comments = ["S355 Fy = 345", comment];
  expect(await asked(CLEAN, { comments })).toContain(comment);
  expect((await accepted(CLEAN, { comments: [...comments, "S355 Fy = 355"] })).strengths).toBe(STRENGTHS);
});

test("the question whether a value is for one grade ends with an answer for all", async () => {
  const comments = ["S355: Es = 205000. nu = 0.29", "For all grades: nu = 0.29"];
  expect((await accepted(CLEAN, { comments })).specification.items.map(({ values }) => values.nu)).toEqual([
    0.29, 0.29,
  ]);
});

test.each(["Standard: EN 2.", "Standard: EN 2, thanks!"])(
  "%j gives a name without the sentence's end",
  async (comment) => {
    expect((await accepted(CLEAN, { comments: [comment] })).specification.fields.standard).toBe("EN 2");
  },
);

test("No change turns a question into an alert", async () => {
  const { strengths, alerts } = await accepted(CLEAN, { comments: ["Is S355 Fy 345?", "No change"] });
  expect([strengths, alerts]).toEqual([STRENGTHS, [expect.stringContaining("345")]]);
});

test.each([
  ["a missing grade", /\|S355\|t.*/, "", ["0", "16", "355", "470"]],
  ["an overlap", "16 < t", "10 < t", ["16", "40", "225", "360"]],
  ["an unreadable range", "16 < t ≤ 40", "thick", ["16", "40", "225", "360"]],
  ["swapped values", "355|470", "470|355", ["355", "470"]],
  ["a blank", "|225|", "||", ["225"]],
  ["an implausible value", "S355|210000", "S355|21", ["210000"]],
  ["missing units", /Data unit.*/, "", ["mm", "N"]],
  ["a missing standard", /Standard.*/, "", ["EN 1"]],
])("the form offered for %s is read back", async (_, from, to, answers) => {
  const description = CLEAN.replace(from, to);
  const comments = [filled(await asked(description), answers)];
  expect((await accepted(description, { comments })).specification).toEqual((await accepted(CLEAN)).specification);
});

test("a value that no grade has is asked for once", async () => {
  const report = await asked(HEAD + FLAT);
  expect(formIn(report)).toBe("For all: Es = … N/mm²\nFor all: nu = …\nFor all: alpha = … 1/°C\nFor all: W = … N/mm³");
  const comments = [filled(report, ["210000", "0.3", "1.2e-5", "7.7e-5"])];
  expect((await accepted(HEAD + FLAT, { comments })).specification).toEqual((await accepted(CLEAN)).specification);
});

test.each([
  [
    "a heading's unit",
    "|Grade|t (cm)|Fy (ksi)|Fu|\n|S235|~1.6|235 MPa|360|\n||1.6~4||360|\n|S355|~1.6|355 MPa|470|",
    ["225"],
  ],
  ["no Fu", FLAT.replace(/Fu\||360\||470\|/g, ""), ["360", "470"]],
  ["an interval", FLAT.replace("16 < t ≤ 40|225", "(16, 40]|"), ["225"]],
  ["strengths of no grade", `${FLAT.replace("|355|", "||")}\n# Other\n|t (mm)|Fy (MPa)|\n|~16|355|`, ["S355", "355"]],
  [
    "bands in a heading that is not understood",
    "|Grade|Fy dünn bis 16|Fy dick bis 40|Fu|\n|S235|235|225|360|\n|S355|355||470|",
    ["0", "16", "235", "360\nS235: 16 < t ≤ 40 mm: Fy = 225, Fu = 360", "0", "16", "355", "470"],
  ],
])("the form keeps the bands of a table with %s", async (_, table, answers) => {
  const description = HEAD + COMMON + table;
  const comments = [filled(await asked(description), answers)];
  expect((await accepted(description, { comments })).strengths).toBe(STRENGTHS);
});

test("an answer's units are not taken for those of the table", async () => {
  const description = CLEAN.replace(/Data unit.*/, "Data unit: MPa, N/mm3").replace(/\|S355\|t.*/, "");
  expect(await asked(description, { comments: ["S355: t ≤ 16 mm: Fy = 355, Fu = 470"] })).toContain("no unit");
});

test("a value with no range answers for a grade's only band", async () => {
  const { strengths } = await accepted(CLEAN.replace("355|470", "470|355"), { comments: ["S355: Fy = 355, Fu = 470"] });
  expect(strengths).toBe(STRENGTHS);
});

test("a comment adds a band, and a table replaces too many", async () => {
  const added = await accepted(CLEAN, { comments: ["S355: t > 16: Fy = 345, Fu = 470"] });
  expect(added.strengths).toBe(`${STRENGTHS} any:345/470`);
  const eleven = Array.from({ length: 10 }, (_, at) => `||~${20 + at}|345|470|\n`).join("");
  expect(
    (await accepted(CLEAN + eleven, { comments: ["S355\n|t|Fy|Fu|\n|~16|355|470|\n|16~29|345|470|"] })).strengths,
  ).toBe(`${STRENGTHS} ≤29:345/470`);
});

test("a value that names no grade fills the grade that lacks it, or corrects all alike", async () => {
  const moduli = async (description: string) =>
    (await accepted(description, { comments: ["Es = 205000"] })).specification.items.map((item) => item.values.Es);
  expect(await moduli(CLEAN.replace("S355|210000", "S355|"))).toEqual([210000, 205000]);
  expect(await moduli(CLEAN)).toEqual([205000, 205000]);
});

test("a newer list leaves a grade out", async () => {
  const { strengths, notes } = await accepted(CLEAN, { comments: ["DB list: S355"] });
  expect([strengths, notes]).toEqual(["S355 ≤16:355/470", [expect.stringContaining("Not added")]]);
});

test("an edit of the value wins over an answer, and an unrelated edit does not", async () => {
  const extras = { comments: ["S235: 16 < t ≤ 40: Fy = 215"], earlier: [{ text: CLEAN, replacedAt: day(15) }] };
  expect((await accepted(CLEAN.replace("225", "220"), extras)).strengths).toBe(STRENGTHS.replace("225", "220"));
  expect((await accepted(`Urgent.\n\n${CLEAN.replace("|235|", "|230|")}`, extras)).strengths).toBe(
    CORRECTED.replace(":235", ":230"),
  );
});

test("an unrelated edit does not bring back a range that a comment corrected", async () => {
  const before = CLEAN.replace("16 < t", "10 < t");
  const extras = { comments: ["S235: 16 < t ≤ 40: Fy = 225"], earlier: [{ text: before, replacedAt: day(15) }] };
  expect((await accepted(before.replace("|225|360", "|225|365"), extras)).strengths).toBe(
    STRENGTHS.replace("225/360", "225/365"),
  );
});

test("a contradiction that an edit brings into the description is asked", async () => {
  const report = await asked(`${CLEAN}|S355|t ≤ 16|345|470|`, {
    comments: ["ok"],
    earlier: [{ text: CLEAN, replacedAt: day(15) }],
  });
  expect(report).toMatch(/S355.*both/);
});

test.each([
  "From the client:\n\n> S235: t ≤ 16: Fy = 225",
  "> Fu of S355 went up to 490 MPa\n\nPlease see to it.",
  "> Default grade: S235",
])("what the comment %j only quotes is asked about", async (comment) => {
  expect(await asked(CLEAN, { comments: [comment] })).toContain("is quoted");
  const { strengths, alerts } = await accepted(CLEAN, { comments: [comment, "No change"] });
  expect([strengths, alerts]).toEqual([STRENGTHS, [expect.stringContaining("is quoted")]]);
});

test("a quoted value beside an answer in the author's own words is shown at the top", async () => {
  const comments = ["> S355: t ≤ 16: Fy = 345\n\nS235: 16 < t ≤ 40: Fy = 215"];
  expect((await accepted(CLEAN, { comments })).alerts).toEqual([expect.stringContaining("Fy = 345")]);
});
