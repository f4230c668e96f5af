import { inlineCode, type Markdown } from "../../base/markdown/markdown.ts";
import type { Deviation, ExpertVerdict } from "../../domain/expert.ts";
import { type Translate, translatorIn } from "../../domain/language.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { catchReason } from "./catch-reason.ts";
import { checkMemberChange } from "./change/check-change.ts";
import { type AdditionAudit, auditAddition, type TreeLoaders } from "./checks/audit.ts";
import type { SdbMemo } from "./memo.ts";
import { newNameVariables } from "./names/choose-names.ts";
import { itemVariableOf } from "./names/lexicon.ts";
import type { Recipe } from "./recipe/load.ts";
import { recipeVariablesOf, variableTexts } from "./recipe/variables.ts";

type Request = SdbMemo["requests"][number];

export interface TreeVerdict extends Required<ExpertVerdict> {
  /** For each request that adds a member. */
  readonly audits: ReadonlyMap<Request, AdditionAudit>;
}

/**
 * Checks that a tree has all that a ticket asked for. It runs when the change is first written, and after every push.
 */
export async function verifyRequests(
  recipe: Recipe,
  memo: Pick<SdbMemo, "requests" | "language">,
  trees: TreeLoaders,
  revised: Snapshot,
): Promise<TreeVerdict> {
  const t = translatorIn(memo.language);
  const [problems, deviations, open]: [Markdown[], Deviation[], Markdown[]] = [[], [], []];
  const audits = new Map<Request, AdditionAudit>();
  for (const request of memo.requests) {
    const listed = request.open.filter(({ site }) => recipe.sites.some(({ name }) => name === site));
    if (request.kind === "change") {
      const verdict = await verifyChange(recipe, { ...request, open: listed }, trees, t);
      problems.push(...verdict.problems);
      deviations.push(...verdict.deviations);
      open.push(...(verdict.open ?? []));
      continue;
    }
    const others = new Set(
      memo.requests.filter((other) => other !== request).flatMap((other) => namesOf(recipe, other)),
    );
    const checked = await auditAddition(recipe, request, { ...trees, files: revised }, others, t);
    audits.set(request, checked);
    problems.push(...checked.problems);
    deviations.push(...checked.deviations);
    for (const { site, line } of listed)
      if (!checked.entries.some((entry) => entry.site.name === site)) open.push(line);
  }
  return { problems: [...new Set(problems)], deviations, open, audits };
}

/** Verifies a change to an existing member. An open site stays open until its values are those of the ticket. */
async function verifyChange(
  recipe: Recipe,
  request: Extract<Request, { kind: "change" }>,
  trees: TreeLoaders,
  t: Translate,
): Promise<ExpertVerdict> {
  const bySite = await catchReason(checkMemberChange(recipe, request, trees, t));
  if (typeof bySite === "string") {
    const name = inlineCode(request.member.name);
    const problem = t({
      en: `${name} cannot be read back: ${bySite}.`,
      ko: `${name}의 값을 다시 읽을 수 없습니다: ${bySite}.`,
    });
    return { problems: [problem], deviations: [], open: request.open.map(({ line }) => line) };
  }
  // Until a new item has its name at the sites with one line for each, the functions do not give it.
  const differs = (site: string): boolean => bySite.get(site)?.some(({ isUnchecked }) => !isUnchecked) ?? true;
  const hasDeviations = [...bySite.keys()].some(differs);
  const isPerItem = (name: string): boolean => recipe.sites.some((site) => site.name === name && itemVariableOf(site));
  const open = request.open.filter(({ site }) => (isPerItem(site) ? hasDeviations : differs(site)));
  const isExcused = (name: string): boolean => open.some(({ site }) => site === name || isPerItem(site));
  return {
    problems: [],
    deviations: [...bySite].flatMap(([site, found]) => (isExcused(site) ? [] : found)),
    open: open.map(({ line }) => line),
  };
}

function namesOf(recipe: Recipe, request: Request): string[] {
  if (request.kind === "change") return [request.member.name];
  const variables = recipeVariablesOf(request.specification, request.chosen);
  return newNameVariables(recipe).flatMap((variable) => variableTexts(variables, variable));
}
