import { Refusal } from "../../../domain/errors.ts";
import type { Words } from "../../../domain/language.ts";
import type { Hold } from "../recipe/schema.ts";
import type { Shape } from "../spec/shape.ts";
import { showNumber } from "../spec/values-table.ts";
import { pathOf, type Value, type Values, type Variables } from "../variables.ts";

/** The values that one hold asks for in one part of the code, in their order. */
export interface Expectation {
  /** The index of the item, unless the value belongs to the whole ticket. */
  readonly item: number | undefined;
  readonly subject: string;
  /** Bands are read one after another. For any other value, the last assignment counts. */
  readonly isSeries: boolean;
  readonly values: readonly Expected[];
}

export interface Expected {
  readonly subject: string;
  readonly value: string | number;
}

export function expectationsOf(hold: Omit<Hold, "at">, variables: Variables, shape: Shape, t: Words): Expectation[] {
  const { owner, key } = pathOf(hold.value ?? "");
  const title = hold.subject ?? key;
  const expected = (subject: string, values: Values): Expected[] => {
    const value: Value | undefined = hold.is ?? values[key];
    const field = owner === "top" ? shape.fields[key] : undefined;
    if (value === undefined && field?.optional) return [];
    if (value === undefined) throw new Refusal(`the recipe says that it holds ${hold.value}, which is not a variable`);
    if (value === null) return [];
    if (field?.type === "number" && !hold.as) return [{ subject, value: Number(value) }];
    return [{ subject, value: hold.as?.[String(value)] ?? (typeof value === "boolean" ? String(value) : value) }];
  };

  if (owner === "top")
    return [{ item: undefined, subject: title, isSeries: false, values: expected(title, variables.top) }];
  return variables.items.map(({ name, values, bands }, item) => {
    const subject = t({ en: `${title} of ${name}`, ko: `${name}의 ${title}` });
    if (owner === "item") return { item, subject, isSeries: false, values: expected(subject, values) };
    const series = bands.flatMap((band, index) => expected(subject + reachOf(band, bands[index - 1], shape, t), band));
    return { item, subject, isSeries: true, values: series };
  });
}

function reachOf(band: Values, before: Values | undefined, shape: Shape, t: Words): string {
  const bound = (value: Value): string => `${showNumber(Number(value))} ${shape.bands?.over.unit ?? ""}`.trim();
  if (band.upTo)
    return t({
      en: ` ${band.inclusive ? "up to" : "below"} ${bound(band.upTo)}`,
      ko: ` (${bound(band.upTo)} ${band.inclusive ? "이하" : "미만"})`,
    });
  return before?.upTo
    ? t({
        en: ` ${before.inclusive ? "above" : "from"} ${bound(before.upTo)}`,
        ko: ` (${bound(before.upTo)} ${before.inclusive ? "초과" : "이상"})`,
      })
    : "";
}
