import type { Verdict } from "../../../domain/expert.ts";
import { blocks, bullets, code, fenced, type Markdown } from "../../../domain/markdown.ts";
import { numbered } from "../../../workspace/syntax/focus.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import { describe } from "../checks/audit.ts";
import type { FoundSite } from "../plan.ts";
import { REPOSITORY_GUIDES, type Recipe } from "../recipe/load.ts";
import type { Site } from "../recipe/schema.ts";
import { linesIn } from "../sites/source.ts";

const LINES_SHOWN = 2;

export function clashReport(clashes: readonly Markdown[]): Markdown {
  return blocks(
    ...clashes,
    "If this is another edition, answer with a name that tells the two apart. To change existing values, open a ticket that asks for that.",
  );
}

export function missingReport(recipe: Recipe, missing: readonly { site: Site; reason: Markdown }[]): Markdown {
  return blocks(
    `Nothing was changed: the recipe ${code(recipe.name)} cannot find ${missing.length} of its ${recipe.sites.length} sites.`,
    bullets(missing.map(({ site, reason }) => `${code(site.name)} in ${code(site.file)}: ${reason}.`)),
    `Put a recipe that fits the code in ${folderOf(recipe)}.`,
  );
}

export function needsModelReport(recipe: Recipe, guided: readonly FoundSite[]): Markdown {
  const why = ({ draft }: FoundSite): string =>
    draft ? "its template no longer has the shape of the code" : "it has no template";
  return blocks(
    `Nothing was changed: no model is configured, and the recipe ${code(recipe.name)} needs one for these sites.`,
    bullets(guided.map((found) => `${code(found.site.name)} in ${code(found.path)}: ${why(found)}.`)),
    ...guided.map(difference),
    `Configure a model, or put templates that fit the code in ${folderOf(recipe)}.`,
  );
}

export function faultReport(recipe: Recipe, { problems, deviations }: Verdict): Markdown {
  return blocks(
    `Nothing was changed: what the recipe ${code(recipe.name)} wrote did not pass its own checks.`,
    bullets([...problems, ...deviations.map(describe)]),
    `Correct the recipe in ${folderOf(recipe)}.`,
  );
}

/** The sibling where it departs from the template, beside the same stretch of what the template would write. */
export function difference({ site, path, place, draft }: FoundSite): Markdown | undefined {
  if (!place || draft?.departsAt === undefined) return undefined;
  const { text } = place.source;
  const line = lineNumber(text, draft.departsAt);
  const lines = draft.text.trim().split("\n");
  const passed = linesIn(text, { start: place.nearest.start, end: draft.departsAt }).map((each) => each.text);
  const shapeOf = (each: string): string => each.replace(/\b\w*\d[\w.]*|\/\/.*|\s+/g, "");
  const lastAlike = passed.slice(0, -1).reduce((at, each) => {
    const next = lines.findIndex((own, index) => index >= at && /\w/.test(own) && shapeOf(own) === shapeOf(each));
    return Math.max(at, next);
  }, 0);
  return blocks(
    `The sibling of ${code(site.name)} departs from the template at ${code(`${path}:${line}`)}:`,
    fenced(numbered(text, [{ startLine: Math.max(1, line - LINES_SHOWN), endLine: line + LINES_SHOWN }])),
    "The template would write:",
    fenced(lines.slice(lastAlike, lastAlike + 2 * LINES_SHOWN + 1).join("\n")),
  );
}

function folderOf(recipe: Recipe): Markdown {
  return code(`${REPOSITORY_GUIDES}/${recipe.name}/`);
}
