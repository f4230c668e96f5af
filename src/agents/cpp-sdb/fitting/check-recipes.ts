import { PermanentError } from "../../../base/errors.ts";
import { bulletList, inlineCode, joinBlocks, type Markdown } from "../../../base/markdown/markdown.ts";
import { translatorIn } from "../../../domain/language.ts";
import type { Snapshot } from "../../../domain/workspace.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import { prepareAddition } from "../add/add-member.ts";
import { draftSites, type SiteDraft } from "../add/draft-sites.ts";
import { loadSiteFiles, planRecipe, type RecipePlan, type SitePlan } from "../add/plan-sites.ts";
import { findUncoveredLists, type UncoveredList } from "../add/uncovered-lists.ts";
import { catchReason, reasonOrRethrow } from "../catch-reason.ts";
import { draftByRecipe, TRIAL_NAME } from "../learn/draft-by-recipe.ts";
import type { LearnedRecipe } from "../learn/learned-recipe.ts";
import { findRecipeFolders, loadAnyRecipe, type Recipe, type RecipeLocation } from "../recipe/load.ts";
import { renderText } from "../recipe/render-template.ts";
import { trialSpecification } from "../recipe/trial-values.ts";
import { toTemplateContext } from "../recipe/variables.ts";
import { parseElementList } from "../sites/lists.ts";
import { rangeContains } from "../source/if-branches.ts";
import { createSourceLoader, pathsEndingIn, type SourceLoader } from "../source/masked-source.ts";
import { searchSources } from "../source/search-sources.ts";
import { findListDrift } from "./list-drift.ts";

export interface RecipeCheck {
  readonly name: string;
  readonly origin: RecipeLocation["origin"];
  readonly fits: boolean;
  /** Why it does not fit. */
  readonly problems: readonly Markdown[];
  /** What is worth knowing, and stops no ticket. */
  readonly notes: readonly Markdown[];
}

type Verdict = Pick<RecipeCheck, "problems" | "notes">;

/**
 * Checks whether each recipe could take a ticket now, for `aea recipe check`. `guides` is the folder of the shipped
 * recipes. One of those is checked only if the repository has most of its files and over a third of its sites, or if
 * `names` asks for it.
 */
export async function checkRecipes(
  files: Snapshot,
  guides: string,
  names: readonly string[] = [],
): Promise<RecipeCheck[]> {
  const folders = await findRecipeFolders(guides, files);
  const unknown = names.find((name) => !folders.has(name));
  if (unknown !== undefined)
    throw new PermanentError(`There is no recipe ${unknown}. These exist: ${[...folders.keys()].join(", ")}.`);

  const sources = createSourceLoader(files);
  const checks: RecipeCheck[] = [];
  for (const [name, { origin, folder }] of folders) {
    if (names.length > 0 && !names.includes(name)) continue;
    const recipe = await catchReason(loadAnyRecipe(name, folder));
    const isUnasked = origin === "shipped" && names.length === 0;
    if (
      isUnasked &&
      typeof recipe === "object" &&
      "shape" in recipe &&
      !(await isMeantForRepository(recipe, files, sources))
    )
      continue;
    const verdict =
      typeof recipe === "string" ? recipe : await checkRecipe(recipe, files, sources).catch(reasonOrRethrow);
    const { problems, notes } = typeof verdict === "string" ? { problems: [verdict], notes: [] } : verdict;
    checks.push({ name, origin, fits: problems.length === 0, problems, notes });
  }
  return checks;
}

export function recipeCheckReport(checks: readonly RecipeCheck[]): Markdown {
  if (checks.length === 0) return "No recipe is for this repository. `aea learn` drafts one from a commit.";
  return joinBlocks(
    ...checks.map(({ name, origin, fits, problems, notes }) =>
      joinBlocks(
        `${inlineCode(name)}${origin === "shipped" ? " (shipped)" : ""} ${fits ? "fits." : "does not fit."}`,
        problems.length + notes.length > 0 && bulletList([...problems, ...notes.map((note) => `Note: ${note}`)]),
      ),
    ),
  );
}

/**
 * Tells whether a shipped recipe is meant for this repository. The test is loose, because one moved file or a few
 * renamed functions must show as a problem and not hide the recipe.
 */
async function isMeantForRepository(recipe: Recipe, files: Snapshot, sources: SourceLoader): Promise<boolean> {
  const paths = await files.list();
  const wanted = [...new Set(recipe.sites.filter((site) => !site.create).map((site) => site.file))];
  if (wanted.filter((file) => pathsEndingIn(file, paths).length > 0).length <= wanted.length / 2) return false;
  const plan = await catchReason(planRecipe(recipe, files, trialSpecification(recipe.shape), sources));
  return typeof plan === "string" || plan.sites.filter((site) => site.found).length > plan.sites.length / 3;
}

/** Plans the recipe for made-up values, which runs every pattern and template and writes nothing. */
async function checkRecipe(recipe: Recipe | LearnedRecipe, files: Snapshot, sources: SourceLoader): Promise<Verdict> {
  if ("example" in recipe) return checkLearnedRecipe(recipe, files);
  const specification = trialSpecification(recipe.shape);
  const { plan, job: addition } = await prepareAddition(
    recipe,
    specification,
    { files, base: sources, model: undefined },
    translatorIn("en"),
  );
  const drafts = await draftSites(addition, plan.sites);
  renderText("of the title", recipe.title, toTemplateContext(addition.variables));
  const guided = drafts.filter(({ site }, at) => site.template === undefined && plan.sites[at]?.found);
  const isFamilyLost = recipe.family && plan.family.length === 0;
  return {
    problems: [
      ...(isFamilyLost ? [`No member of the family is found in ${inlineCode(recipe.family?.file ?? "")}.`] : []),
      ...plan.sites.flatMap((planned, at) => siteProblems(planned, drafts[at])),
      ...recipe.parallel.flatMap((group) => listProblems(group, plan)),
    ],
    notes: [
      ...guided.flatMap((draft) =>
        draft.isOpen
          ? `The site ${inlineCode(draft.site.name)} needs a model, or \`aea recipe fit\`: ${draft.reason}.`
          : [],
      ),
      ...(await coverageNotes(recipe, plan, files, sources)),
    ],
  };
}

/** A learned recipe fits while its example stands in lists. The draft throws if it does not. */
async function checkLearnedRecipe(recipe: LearnedRecipe, files: Snapshot): Promise<Verdict> {
  await draftByRecipe(recipe, files, { name: TRIAL_NAME, sibling: recipe.example });
  const paths = new Set(await files.list());
  const gone = recipe.sites.filter((path) => !paths.has(path));
  return { problems: [], notes: gone.map((path) => `${inlineCode(path)} is no longer there.`) };
}

function siteProblems(planned: SitePlan, drafted: SiteDraft | undefined): Markdown[] {
  const { site } = planned;
  if (!planned.found)
    return [`The site ${inlineCode(site.name)} in ${inlineCode(site.file)} is not found: ${planned.reason}.`];
  const { place, draft, path } = planned;
  if (!place || draft?.departsAt === undefined || !drafted?.isOpen) return [];
  const at = inlineCode(`${path}:${lineNumber(place.source.text, draft.departsAt)}`);
  return [
    `The template of ${inlineCode(site.name)} no longer has the shape of its recent siblings. The nearest departs from it at ${at}.`,
  ];
}

function listProblems(group: readonly string[], plan: RecipePlan): Markdown[] {
  const [leader, ...followers] = group.flatMap((name) => {
    const planned = plan.sites.find(({ site }) => site.name === name);
    const place = planned?.found ? planned.place : undefined;
    return place ? [{ site: name, list: parseElementList(place.source, place.scope) }] : [];
  });
  return followers.flatMap((follower) => (leader && findListDrift(leader, follower)) ?? []);
}

async function coverageNotes(
  recipe: Recipe,
  plan: RecipePlan,
  files: Snapshot,
  sources: SourceLoader,
): Promise<Markdown[]> {
  const { family } = plan;
  if (family.length === 0) return [];
  const members = new Set(family);
  const lists: UncoveredList[] = [];
  const search = { paths: await files.list(), edited: await loadSiteFiles(recipe, sources), groups: [family] };
  const skipped = await searchSources(files, search, (source) =>
    lists.push(...findUncoveredLists(source, members, "")),
  );
  const places = plan.sites.flatMap((site) => (site.found && site.place ? [site.place] : []));
  return [
    ...lists
      .filter(({ source, surroundings }) =>
        places.every((place) => place.source.path !== source.path || !rangeContains(surroundings, place.nearest.start)),
      )
      .map(
        ({ source, line, named }) =>
          `${inlineCode(`${source.path}:${line}`)} names ${named} of the family's ${family.length} members, and no site covers it.`,
      ),
    ...(skipped > 0 ? [`${skipped} source files were not searched for lists of the family.`] : []),
  ];
}
