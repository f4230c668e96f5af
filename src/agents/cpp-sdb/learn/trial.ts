import type { Field, Quantity, Shape } from "../spec/shape.ts";
import type { Specification } from "../spec/specification.ts";

const ITEM = "Trial1";

/** Values that no repository has, in the shape that a recipe asks for. */
export function trialSpecification({ fields, items, bands }: Shape): Specification {
  const band = bands && { upTo: middleOf(bands.over), inclusive: true, values: mapped(bands.values, middleOf) };
  return {
    fields: mapped(fields, trialText),
    items: items
      ? [{ name: ITEM, values: { ...band?.values, ...mapped(items.values, middleOf) }, bands: band ? [band] : [] }]
      : [],
  };
}

function trialText({ type, example, pattern, default: usual }: Field): string {
  if (type === "item") return ITEM;
  if (type === "number") return "1";
  return usual ?? (pattern === undefined ? undefined : example) ?? "Trial";
}

function middleOf({ range: [least, greatest] }: Quantity): number {
  return (least + greatest) / 2;
}

function mapped<From, To>(record: Readonly<Record<string, From>>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}
