import { expect, it } from "vitest";
import { guessedNumbers } from "../../../src/agents/cpp-sdb/checks/guesses.ts";

const variables = {
  top: { label: "EN 10025", width: "1250", id: 901 },
  items: [{ name: "S235", values: { W: 7.69822025e-5 }, bands: [{ Fy: 235 }] }],
};
const siblings = ["Add(OLD,64,12);", "Add(OLDER,64,13);"];

it.each([
  ["Add(NEW,64,235.0f);", undefined],
  ["Add(NEW,0x40,901);", undefined],
  ['Add(NEW,1250,7.698220e-5,"EN 10025");', undefined],
  ["Add(NEW,64,12);", "`12`"],
  ["Add(NEW,235,64);", "`64`"],
  ["Add(NEW,64,10025);", "`10025`"],
  ["Add(NEW,64,7.7e-5);", "`7.7e-5`"],
  ["Add(NEW,64,-235);", "`-235`"],
  ["Add(NEW,64,235*2);", "`2`"],
])("judges the numbers of %s", (added, guessed) => {
  const complaint = guessedNumbers({ path: "a.cpp", added, replaced: "", siblings }, variables);
  expect(complaint && /has (.*)\. A number/.exec(complaint)?.[1]).toBe(guessed);
});

it("does not take a number that was there for a new one", () => {
  const addition = { path: "a.cpp", added: "Add(OLD,64,12);Add(NEW,64,235);", replaced: "Add(OLD,64,12);", siblings };
  expect(guessedNumbers(addition, variables)).toBeUndefined();
});
