import { expect, test } from "vitest";
import { parseAmount } from "../../../../../src/agents/cpp-sdb/ticket/notation/numbers.ts";
import { createRangeParser, type RangeBound } from "../../../../../src/agents/cpp-sdb/ticket/notation/ranges.ts";
import { parseUnit } from "../../../../../src/agents/cpp-sdb/ticket/notation/units.ts";
import { normalizeCharacters } from "../../../../../src/attachments/characters.ts";

test.each([
  ["235", [235]],
  ["235;", [235]],
  ["２３５", [235]],
  ["0,3", [0.3]],
  [".3", [0.3]],
  ["0,300", [0.3]],
  ["1,234", [1234, 1.234]],
  ["206.000", [206, 206000]],
  ["2,100,000", [2100000]],
  ["206.000,5", [206000.5]],
  ["206,000.5", [206000.5]],
  ["206 000", [206000]],
  ["206'000", [206000]],
  ["2,06E+05", [206000]],
  ["7,698e-5", [7.698e-5]],
  ["2.06×10^5", [206000]],
  ["2.06 x 10⁵", [206000]],
  ["1.2·10⁻⁵", [1.2e-5]],
  ["12×10−6 /°C", [1.2e-5]],
  ["≥ 235", [235]],
  ["235 이상", [235]],
  ["-235", [-235]],
])("the number %s is %j", (text, values) => {
  expect(parseAmount(normalizeCharacters(text))?.readings.map(({ value }) => value)).toEqual(values);
});

test.each(["2.06×105", "235¹", "23O", "360-510", "400~510", "1,23,4", "235 (225)", "2 35", "235?", "≤ 235", "0x10"])(
  "%s is not one number",
  (text) => expect(parseAmount(normalizeCharacters(text))).toBeUndefined(),
);

test.each([
  ["MPa", 1],
  ["N/㎟", 1],
  ["N·mm⁻²", 1],
  ["GPa", 1000],
  ["×10³ N/mm2", 1000],
  ["ksi", 6.894757293],
  ["kgf/cm²", 0.0980665],
  ["kN/m^3", 1e-6],
  ["kg/m3", 9.80665e-9],
  ["/°F", 1.8],
  ["in/in/°F", 1.8],
  ["10^-6/℃", 1e-6],
])("the unit %s is %d", (text, factor) => {
  expect((parseUnit(normalizeCharacters(text))?.factor ?? 0) / factor).toBeCloseTo(1, 8);
});

const ranges = createRangeParser(["t", "thickness", "두께"]);
const shown = (bound: RangeBound | undefined, closed: string, open: string) =>
  bound &&
  `${bound.inclusive === undefined ? "" : bound.inclusive ? closed : open}${bound.amount.readings[0]?.value}${bound.amount.unit?.name ?? ""}`;

test.each([
  ["t ≤ 16", " ≤16"],
  ["t<16", " <16"],
  ["16<=t<=40", "≥16 ≤40"],
  ["40 ≥ t > 16", ">16 ≤40"],
  ["16 < t", ">16 "],
  ["> 16 ≤ 40", ">16 ≤40"],
  ["t > 16 and t ≤ 40", ">16 ≤40"],
  ["~16", " 16"],
  ["16～40", "16 40"],
  ["16–40 mm", "16 40mm"],
  ["40~", "40 "],
  ["40+", "≥40 "],
  ["(16, 40]", ">16 ≤40"],
  ["up to and including 16 mm", " 16mm"],
  ["over 16 up to 40", ">16 40"],
  ["Over 3/4 to 1-1/2, incl", ">0.75 1.5"],
  ['¾" < t ≤ 1½"', '>0.75" ≤1.5"'],
  ["from 16 to 40", "16 40"],
  ["less than 16", " <16"],
  ["16 and under", " ≤16"],
  ["40 mm and over", "≥40mm "],
  ["16 초과 40 이하", ">16 ≤40"],
  ["두께 16mm 이상 40mm 미만", "≥16mm <40mm"],
  ["16초과~40이하", ">16 ≤40"],
  ["all", " "],
])("the range %s is %s", (text, expected) => {
  const range = ranges.whole(normalizeCharacters(text));
  expect(range && `${shown(range.lower, "≥", ">") ?? ""} ${shown(range.upper, "≤", "<") ?? ""}`).toBe(expected);
});

test.each(["16", "16 < t > 40", "16 < 40", "t ≤ 16 or 20", "-16", "11/2 < t", "thin", "t = 16"])(
  "%s is not a range",
  (text) => expect(ranges.whole(text)).toBeUndefined(),
);
