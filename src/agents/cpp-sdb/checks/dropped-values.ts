import type { Deviation } from "../../../domain/expert.ts";
import type { Translate } from "../../../domain/language.ts";
import type { AdditionContext } from "../add/addition.ts";
import { escapeString, fileDialectOf } from "../recipe/escaping.ts";
import type { Recipe } from "../recipe/load.ts";
import { foldName } from "../recipe/spelling.ts";
import { type RecipeVariables, splitVariable } from "../recipe/variables.ts";
import type { Specification } from "../ticket/values/specification.ts";
import { formatNumber } from "../ticket/values/values-table.ts";
import { type ExpectedValue, expectationsOf } from "./expectations.ts";
import { isLiteralOf, NUMBER_LITERALS } from "./literals.ts";
import { notFoundText } from "./read-back.ts";
import { entryLocationOf, type SiteEntry } from "./site-entries.ts";

/** Finds the ticket's values that are nowhere in the new code, among those for which the recipe names no place. */
export function findDroppedValues(
  recipe: Recipe,
  specification: Specification,
  variables: RecipeVariables,
  entries: readonly SiteEntry[],
  t: Translate,
): Deviation[] {
  const [first] = entries;
  if (!first) return [];
  const numbers = entries.flatMap((entry) => entry.code.text.match(NUMBER_LITERALS) ?? []);
  const words = foldName(entries.map((entry) => entry.code.text).join(" "));
  const isThere = (value: string | number): boolean => {
    if (typeof value === "number") return numbers.some((number) => isLiteralOf(value, number));
    return words.includes(foldName(value)) || entries.some((entry) => isWrittenIn(entry, value));
  };
  return variablesWithoutHold(recipe, specification)
    .flatMap((value) => expectationsOf({ value }, variables, recipe.shape, t))
    .flatMap((expectation) => expectation.values)
    .filter(({ value }) => !isThere(value))
    .map(({ subject, value }) => {
      const inTicket = typeof value === "number" ? formatNumber(value) : value;
      return { subject, inTicket, inCode: notFoundText(t), ...entryLocationOf(first) };
    });
}

/** Names the ticket's numbers that stand in an entry although the recipe names no place for them, so that two could be swapped. */
export function unheldValuesIn(
  { code }: SiteEntry,
  { recipe, specification, variables, t }: Pick<AdditionContext, "recipe" | "specification" | "variables" | "t">,
): string[] {
  const numbers = code.text.match(NUMBER_LITERALS) ?? [];
  const isThere = ({ value }: ExpectedValue): boolean =>
    typeof value === "number" && numbers.some((number) => isLiteralOf(value, number));
  return variablesWithoutHold(recipe, specification)
    .filter((value) => expectationsOf({ value }, variables, recipe.shape, t).some(({ values }) => values.some(isThere)))
    .map((variable) => splitVariable(variable).key);
}

/** Looks for a text in an entry's lines as they are written, since it may be in a comment and may have been escaped. */
function isWrittenIn({ source, code }: SiteEntry, text: string): boolean {
  const lastLineEnd = source.text.indexOf("\n", code.origins.at(-1));
  const written = source.text.slice(code.origins[0], lastLineEnd < 0 ? undefined : lastLineEnd);
  return written.includes(escapeString(text, fileDialectOf(source.path)));
}

function variablesWithoutHold(recipe: Recipe, specification: Specification): string[] {
  const [item] = specification.items;
  const [band] = item?.bands ?? [];
  const given = [
    ...Object.keys(specification.fields).filter((key) => specification.fields[key] !== ""),
    ...Object.keys(item?.values ?? {}).map((key) => `item.${key}`),
    ...(band ? ["upTo", ...Object.keys(band.values)] : []).map((key) => `band.${key}`),
  ];
  const held = recipe.sites.flatMap((site) => site.holds.map((hold) => hold.value));
  const heldOnce = (recipe.shape.bands?.heldOnce ?? []).map((key) => `band.${key}`);
  return given.filter((variable) => ![...held, ...heldOnce, ...recipe.unstored].includes(variable));
}
