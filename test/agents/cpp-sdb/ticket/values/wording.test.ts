import { describe, expect, it } from "vitest";
import { pdf, workbook } from "./files.ts";
import { accepted, asked, CLEAN, COMMON, FLAT, HEAD, STRENGTHS } from "./tickets.ts";

const S355 = "|Grade|Thickness|Fy|Fu|\n|S355|t ≤ 16|355|470|\n\n";

describe("what people write", () => {
  it.each([
    ["more than 16 but not more than 40", "≤40"],
    ["over 16, but less than 40", "<40"],
    ["thicker than 16", "any"],
  ])("reads the range %s", async (range, bound) => {
    const { strengths } = await accepted(CLEAN.replace("16 < t ≤ 40", range));
    expect(strengths).toBe(STRENGTHS.replace("≤40", bound));
  });

  it("takes the unit of the ranges from a caption, before the declared one", async () => {
    const table =
      "Yield strength in MPa, by thickness in cm:\n\n|Grade|≤ 1.6|> 1.6 ≤ 4|Fu|\n|S235|235|225|360|\n|S355|355|-|470|";
    expect(await accepted(HEAD + COMMON + table)).toMatchObject({ strengths: STRENGTHS, alerts: [] });
  });

  it.each([
    `${S355}S235: t ≤ 16: Fy = 235, Fu = 360\nS235 heavy plate of 40 mm: Fy 225, Fu 360`,
    `${FLAT}\nNote: for S235 plates over 16 mm reduce Fy by 10 MPa.`,
    `${FLAT}\nFor reference, the previous edition:\n\n|Grade|Thickness|Fy|Fu|\n|S235|40 < t ≤ 100|215|360|`,
    "|Grade|Thickness|Fy|Fu|Remark|\n|S235|t ≤ 16|235|360||\n|S355|t ≤ 16|355|470|withdrawn|",
  ])("asks about words that may add a band or take one back (%#)", async (text) => {
    expect(await asked(HEAD + COMMON + text)).toContain("was not understood");
  });

  it.each(["S235는 빼 주세요", "Leave S235 out", "S235 was withdrawn", "Hold on, these are from the draft"])(
    "asks about the comment %s",
    async (comment) => {
      expect(await asked(CLEAN, { comments: [comment] })).toContain(comment);
    },
  );

  it("shows any other comment that names a grade", async () => {
    const { notes } = await accepted(CLEAN, { comments: ["We can do without S235"] });
    expect(notes).toEqual([expect.stringContaining("We can do without S235")]);
  });

  it("shows a grade that is only likened to another", async () => {
    const { alerts } = await accepted(`${CLEAN}\nS360 has the same values as S355.`);
    expect(alerts).toEqual([expect.stringContaining("S360 has the same")]);
  });

  it("says which numbers have no unit", async () => {
    const text = CLEAN.replace(/Data unit.*/, "Data unit: MPa, N/mm3");
    expect(await asked(text)).toContain("**thickness**: Some numbers have no unit");
  });

  it("joins the lines of a PDF's wrapped cells", async () => {
    const content = pdf([
      ["Steel\ngrade", "Thickness", "Yield\nstrength", "Tensile\nstrength"],
      ["S235", "up to 16", "235", "360"],
      ["S235", "over 16\nup to 40", "225", "360"],
      ["S355", "up to and\nincluding\n16", "355", "470"],
    ]);
    expect((await accepted(HEAD + COMMON, { files: [{ name: "a.pdf", content }] })).strengths).toBe(STRENGTHS);
  });

  it("names a hidden sheet", async () => {
    const content = workbook([
      { name: "Shown", rows: [["x"]] },
      { name: "Old", rows: [["x"]], hidden: true },
    ]);
    const { alerts } = await accepted(CLEAN, { files: [{ name: "a.xlsx", content }] });
    expect(alerts).toEqual(["Not read in `a.xlsx`: the hidden sheet Old."]);
  });
});

describe("a Korean ticket", () => {
  const summary = "강재 규격 추가";

  it("is asked in Korean, with a form that is read back", async () => {
    const text = CLEAN.replace("|225|", "||").replace("Default grade: S355", "");
    const report = await asked(text, { summary });
    expect(report).toContain("먼저 2가지를 확인해 주세요");
    expect(report).toContain("**S235**: Fy (`16 < t ≤ 40`) 값이 없습니다.");
    const form = /```\n(.*)\n```/s.exec(report)?.[1] ?? "";
    const comments = [form.replace("…", "S355").replace("…", "225")];
    expect(await accepted(text, { summary, comments })).toMatchObject({ strengths: STRENGTHS, language: "ko" });
  });

  it("takes the words that it tells people to answer with", async () => {
    const doubt = "S235 값이 잘못된 것 같습니다";
    const [, answer = ""] = /`([^`]+)`이라고/.exec(await asked(CLEAN, { summary, comments: [doubt] })) ?? [];
    expect((await accepted(CLEAN, { summary, comments: [doubt, answer] })).strengths).toBe(STRENGTHS);
  });
});
