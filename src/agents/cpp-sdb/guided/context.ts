import { numbered } from "../../../workspace/syntax/focus.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import type { Recipe } from "../recipe/load.ts";
import type { Site } from "../recipe/schema.ts";
import { rounded } from "../recipe/spelling.ts";
import type { Place } from "../sites/place.ts";
import { linesIn, type Range, type Source } from "../sites/source.ts";
import { pathOf, type Values, type Variables } from "../variables.ts";

const LINES_AROUND = 3;
const MAX_LINES = 120;
/** Shorter code is shown whole. */
const ELIDED_ABOVE = 25;
const REPEATS_SHOWN = 2;
const LAST_LINES_SHOWN = 4;

/** The nearest sibling and the lines around the place, numbered. */
export function excerptAt({ source, nearest, at }: Place): string {
  const line = lineNumber(source.text, at.start);
  const around = { startLine: Math.max(1, line - LINES_AROUND), endLine: line + LINES_AROUND - 1 };
  return numbered(source.text, [...tellingLines(source, nearest), around]);
}

export function excerptOf(source: Source, range: Range): string {
  return numbered(source.text, tellingLines(source, range));
}

/** Leaves out the lines that repeat earlier ones but for their numbers, with the braces that belong to them. */
function tellingLines(source: Source, range: Range): { startLine: number; endLine: number }[] {
  const first = lineNumber(source.text, range.start);
  const lines = linesIn(source.masked, range);
  const seen = new Map<string, number>();
  let owner = "";
  const kept = lines.flatMap(({ text }, index) => {
    const shape = text.replace(/\b\w*\d[\w.]*/g, "0").replace(/\s+/g, "");
    const isBare = !/\w/.test(shape);
    if (!isBare) owner = shape;
    const key = isBare ? `${owner}\n${text}` : shape;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const isTelling = (seen.get(key) ?? 0) <= REPEATS_SHOWN || index >= lines.length - LAST_LINES_SHOWN;
    return isTelling || lines.length <= ELIDED_ABOVE ? [{ startLine: first + index, endLine: first + index }] : [];
  });
  return kept.length <= MAX_LINES ? kept : [...kept.slice(0, MAX_LINES / 2), ...kept.slice(-MAX_LINES / 2)];
}

/** One line for the ticket and one for each item. A recipe that says what its sites hold gives each site only that. */
export function valuesFor(recipe: Recipe, site: Site | undefined, variables: Variables): string {
  const declared = [...(site?.mentions ?? []), ...(site?.holds ?? []).map((hold) => hold.value ?? "")].map(pathOf);
  const named = new Set([...declared.map(({ key }) => key), ...(site?.guide.match(/(?<=`(?:_?\w+\()?)\w+/g) ?? [])]);
  const showsAll = !site || recipe.sites.every((each) => each.holds.length === 0);
  const heldOnce = recipe.shape.bands?.heldOnce ?? [];
  const shown = (values: Values, omitted: readonly string[] = []): Values =>
    Object.fromEntries(
      Object.entries(values).filter(([key]) => (showsAll || named.has(key)) && !omitted.includes(key)),
    );
  const has = (owner: string): boolean => showsAll || declared.some((each) => each.owner === owner);

  const items = variables.items.map(({ name, values, bands }) => ({
    name,
    ...shown(values),
    ...(has("band") && bands.length > 0 ? { bands: bands.map((band) => shown(band, heldOnce)) } : {}),
  }));
  return [shown(variables.top), ...(has("item") || has("band") ? items : [])]
    .map((each) => JSON.stringify(each, (_, value) => (typeof value === "number" ? rounded(value) : value)))
    .join("\n");
}
