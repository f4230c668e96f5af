import { blocks, bullets, code, literal, type Markdown, table } from "../../../domain/markdown.ts";
import type { Audit } from "../checks/audit.ts";
import { placeOf } from "../checks/entries.ts";
import type { OtherList, Survey } from "../other-lists.ts";
import type { FoundSite } from "../plan.ts";
import type { Recipe } from "../recipe/load.ts";
import type { Specification } from "../spec/specification.ts";
import { valuesTable } from "../spec/values-table.ts";
import { usableDraft } from "../write.ts";

export interface Made {
  readonly recipe: Recipe;
  readonly specification: Specification;
  readonly notes: readonly Markdown[];
  readonly sites: readonly FoundSite[];
  readonly checked: Audit;
  readonly rest: Survey;
  readonly lists: readonly OtherList[];
  readonly familySize: number;
}

const FATES: Record<OtherList["fate"], string> = {
  edited: "The model added it, with no guide; check that edit",
  declined: "The model left it out; check that it does not belong",
  failed: "The model could not add it; add it by hand if it belongs",
  untouched: "Add it by hand if it belongs",
};
const MAX_LISTS_NAMED = 20;

export function changeReport(made: Made): { alerts: Markdown[]; report: Markdown } {
  const { recipe, specification, rest } = made;
  const lists = made.lists.slice(0, MAX_LISTS_NAMED).map(({ source, line, named, fate }) => {
    const what = `names ${named} of the ${made.familySize} siblings of ${code(rest.member)}`;
    return `${code(`${source.path}:${line}`)} ${what}. ${FATES[fate]}.`;
  });
  const count = made.lists.length === 1 ? "a list" : `${made.lists.length} lists`;
  const notes = [
    ...made.notes,
    ...(rest.unreadFiles > 0
      ? [`${rest.unreadFiles} source files were not searched for other lists or for names in use.`]
      : []),
  ];
  return {
    alerts: [
      ...unplacedAlerts(made.checked),
      ...(lists.length > 0
        ? [`The recipe does not cover ${count} of this family: see "Lists outside the recipe".`]
        : []),
    ],
    report: blocks(
      "## Values",
      valuesTable(recipe.shape, specification),
      "## Sites",
      `By the recipe ${code(recipe.name)}.`,
      table(["Site", "Where", "Written by"], siteRows(made)),
      lists.length > 0 && blocks("## Lists outside the recipe", bullets(lists)),
      notes.length > 0 && blocks("## Notes", bullets(notes)),
    ),
  };
}

function siteRows({ sites, checked }: Made): Markdown[][] {
  const places = new Map(checked.entries.map((entry) => [entry.site.name, placeOf(entry)]));
  return sites.map((found) => {
    const author = usableDraft(found) ? "template" : found.draft ? "model (the template no longer fits)" : "model";
    return [code(found.site.name), code(`${found.path}:${places.get(found.site.name)?.line}`), author];
  });
}

function unplacedAlerts({ entries, unplaced }: Audit): Markdown[] {
  return entries.flatMap((entry) => {
    const subjects = unplaced.get(entry.site.name) ?? [];
    if (subjects.length === 0) return [];
    const { path, line } = placeOf(entry);
    const check = `Check by eye that these are in their right places in ${code(`${path}:${line}`)}`;
    return [`${check}: ${subjects.map(literal).join(", ")}. The recipe cannot read them back from code of this form.`];
  });
}
