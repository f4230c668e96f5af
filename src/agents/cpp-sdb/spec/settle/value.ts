import { type Fact, newest, type Origin } from "../facts.ts";
import { isBlank } from "../notation/numbers.ts";
import type { RangeReader } from "../notation/ranges.ts";
import type { Quantity, Shape } from "../shape.ts";
import { type Finding, quote, type Weight } from "./findings.ts";
import { type Measure, type Measured, NO_UNITS, writtenValue } from "./measure.ts";

/** What settling one item needs, and where its findings go. */
export interface Desk {
  readonly shape: Shape;
  readonly item: string;
  readonly ranges: RangeReader;
  readonly measure: Measure;
  report(finding: Finding): void;
}

/** Reports how a number was measured. A question gets `answer` as its form, unless it is about the whole ticket. */
export function taken({ value, finding }: Measured, answer: string, desk: Desk): number | undefined {
  if (finding?.text === NO_UNITS) desk.report({ ...finding, item: undefined });
  else if (finding) desk.report({ item: desk.item, ...finding, answer: value === undefined ? answer : undefined });
  return value;
}

/** One number from all that the ticket says of it: the newest wins, and equally new ones must agree. */
export function settleValue(
  [key, quantity]: readonly [string, Quantity],
  facts: readonly Fact<"value">[],
  range: string | undefined,
  desk: Desk,
): number | undefined {
  const { item } = desk;
  const where = range === undefined ? "" : ` for ${quote(range)}`;
  const answer = `${item}: ${range === undefined ? "" : `${range}: `}${key} = … ${quantity.unit ?? ""}`.trim();
  const given = facts.filter((fact) => !isBlank(fact.text));
  const latest = newest(given);
  const [winner] = latest;
  if (!winner) {
    desk.report({ weight: "missing", item, text: `${key}${where} is missing.`, answer });
    return undefined;
  }
  const values = latest.map((fact) => taken(desk.measure(writtenValue(fact, quantity)), answer, desk));
  const [value] = values;
  if (value === undefined || values.includes(undefined)) return undefined;
  const rival = latest.find((_, at) => values[at] !== value);
  if (rival) {
    const text = `${key}${where} is both ${cited(winner)} and ${cited(rival)}. Which is right?`;
    desk.report({ weight: "question", item, text, answer });
    return undefined;
  }
  const older = given.findLast(
    (fact) => fact.at < winner.at && desk.measure(writtenValue(fact, quantity)).value !== value,
  );
  if (older?.source === winner.source) {
    desk.report({
      weight: "question",
      item,
      text: `${key}${where} is both ${cited(older)} and ${cited(winner)}. Which is right?`,
      answer,
    });
    return undefined;
  }
  if (older) {
    const text = `${key}${where} is ${cited(winner)}, which overrides ${cited(older)}.`;
    desk.report({ weight: weightOfOverride(winner, older), item, text });
  }
  return value;
}

/** A file may have come with the description's first text, and then it contradicts it and does not correct it. */
export function weightOfOverride(winner: Origin, older: Origin): Weight {
  return winner.source.kind === "attachment" && older.at === 0 ? "alert" : "note";
}

export function cited(fact: Fact<"value" | "field">): string {
  return `${quote(fact.text)} in ${fact.source.title}`;
}
