import type { Outcome, Task } from "../../domain/expert.ts";
import { type Language, wordsIn } from "../../domain/language.ts";
import type { Markdown } from "../../domain/markdown.ts";
import { audit } from "./checks/audit.ts";
import { shapedSites } from "./checks/logic.ts";
import { extendLists, survey } from "./other-lists.ts";
import { existingFiles, planRecipe } from "./plan.ts";
import type { Recipe } from "./recipe/load.ts";
import { renderText } from "./recipe/template.ts";
import { changeReport } from "./reports/change.ts";
import { clashReport, faultReport, missingReport, needsModelReport } from "./reports/stops.ts";
import { sourcesOf } from "./sites/source.ts";
import type { Specification } from "./spec/specification.ts";
import { forTemplates, variablesOf } from "./variables.ts";
import { usableDraft, writeSites } from "./write.ts";

export interface TicketReading {
  readonly specification: Specification;
  readonly alerts: readonly Markdown[];
  readonly notes: readonly Markdown[];
  readonly language: Language;
}

/** Plans every site before writing any, then reads the result back. */
export async function carryOut(
  recipe: Recipe,
  { specification, alerts, notes, language }: TicketReading,
  { workspace, model }: Pick<Task, "workspace" | "model">,
): Promise<Outcome> {
  const t = wordsIn(language);
  const base = sourcesOf(workspace.original);
  const {
    chosen,
    family,
    clashes,
    sites: planned,
  } = await planRecipe(recipe, workspace.original, specification, base, t);
  if (clashes.length > 0) return { status: "needs-answer", report: clashReport(clashes, t) };

  const sites = planned.filter((site) => site.found);
  const missing = planned.filter((site) => !site.found);
  if (missing.length > 0) return { status: "failed", report: missingReport(recipe, missing, t) };
  const guided = sites.filter((site) => !usableDraft(site));
  if (guided.length > 0 && !model) return { status: "failed", report: needsModelReport(recipe, guided, t) };

  const variables = variablesOf(specification, chosen);
  const job = { recipe, variables, family, base, workspace, t };
  await writeSites(job, sites, model);
  let revised = sourcesOf(workspace, workspace.original);
  const rest = await survey(job, await existingFiles(recipe, revised));
  if (rest.clashes.length > 0) return { status: "needs-answer", report: clashReport(rest.clashes, t) };
  const lists = await extendLists(job, rest, model);
  if (lists.some((list) => list.fate === "edited")) revised = sourcesOf(workspace, workspace.original);

  const checked = await audit(recipe, specification, chosen, { base, revised }, t);
  if (checked.problems.length + checked.deviations.length > 0)
    return { status: "failed", report: faultReport(recipe, checked, t) };

  const written = changeReport(
    {
      recipe,
      specification,
      notes,
      sites,
      checked,
      rest,
      lists,
      familySize: family.length,
    },
    t,
  );
  const templated = sites.filter(usableDraft).map(({ site }) => site);
  const shaped = shapedSites(checked.entries.filter(({ site }) => templated.includes(site)));
  return {
    status: "changed",
    change: await workspace.change(),
    title: renderText("of the title", recipe.title, forTemplates(variables)).replace(/\s+/g, " ").trim(),
    alerts: [...alerts, ...written.alerts],
    report: written.report,
    memo: { version: 1, recipe: recipe.name, specification, chosen, alerts, notes, language, shaped },
  };
}
