import { joinBlocks } from "../../base/markdown/markdown.ts";
import type { Outcome, Task } from "../../domain/expert.ts";
import { translatorIn } from "../../domain/language.ts";
import { type AddedMember, addMember } from "./add/add-member.ts";
import { loadSiteFiles } from "./add/plan-sites.ts";
import { type EditedMember, editMember, type MemberChangeRequest } from "./change/edit-member.ts";
import { entrySnippetOf } from "./checks/site-entries.ts";
import type { SdbMemo } from "./memo.ts";
import { applyAdjustments, mergeAdjustments, NO_ADJUSTMENTS, type RecipeAdjustments } from "./recipe/adjustments.ts";
import type { Recipe } from "./recipe/load.ts";
import { renderText } from "./recipe/render-template.ts";
import { toTemplateContext } from "./recipe/variables.ts";
import { additionReport, closingReport, editReport } from "./reports/change.ts";
import { clashReport, failedChecksReport, nothingWrittenReport } from "./reports/no-change.ts";
import { openSitesOfAddition, openSitesOfEdit } from "./reports/open-sites.ts";
import { createSourceLoader } from "./source/masked-source.ts";
import type { Specification } from "./ticket/values/specification.ts";
import { verifyRequests } from "./verify.ts";

/** What a ticket asks for, with the alerts and notes that came up while it was read. */
export interface TicketReading extends Pick<SdbMemo, "alerts" | "notes" | "origins" | "language"> {
  readonly requests: readonly (
    | { kind: "add"; specification: Specification }
    | ({ kind: "change" } & MemberChangeRequest)
  )[];
  /** What a model found out when the same change was first made. */
  readonly adjustments?: RecipeAdjustments;
}

/**
 * Writes each of a ticket's additions and changes into the workspace, verifies the result by reading it back, and
 * builds the report. Sites that could not be written are listed as open.
 */
export async function applyRequests(
  given: Recipe,
  reading: TicketReading,
  task: Pick<Task, "workspace" | "model">,
): Promise<Outcome> {
  const { workspace } = task;
  const { alerts, notes, origins, language } = reading;
  const t = translatorIn(language);
  const base = createSourceLoader(workspace.original);
  let adjustments = reading.adjustments ?? NO_ADJUSTMENTS;
  const results: (AddedMember | EditedMember)[] = [];
  for (const request of reading.requests) {
    const recipe = applyAdjustments(given, adjustments);
    const sources = results.length === 0 ? base : createSourceLoader(workspace, workspace.original);
    // The sources must be read before this request edits them.
    await loadSiteFiles(recipe, sources);
    const result =
      request.kind === "add"
        ? await addMember(recipe, request.specification, task, sources, t)
        : await editMember(recipe, request, workspace, sources, t);
    if ("clashes" in result) return { status: "needs-answer", report: clashReport(result.clashes, t) };
    if ("adjustments" in result) adjustments = mergeAdjustments(adjustments, result.adjustments);
    results.push(result);
  }

  const recipe = applyAdjustments(given, adjustments);
  const requests = results.map((result): SdbMemo["requests"][number] =>
    "drafts" in result
      ? {
          kind: "add",
          specification: result.addition.specification,
          chosen: result.chosen,
          open: openSitesOfAddition(result),
          code: {},
        }
      : {
          kind: "change",
          member: result.member,
          before: result.before,
          after: result.after,
          open: openSitesOfEdit(result, recipe, t),
        },
  );
  const open = requests.flatMap((request) => request.open.map(({ line }) => line));
  const change = await workspace.change();
  if (change.patch === "" && open.length > 0)
    return { status: "failed", report: nothingWrittenReport(recipe, open, t) };
  if (change.patch === "")
    return {
      status: "unchanged",
      report: t({ en: "The code has these values already.", ko: "코드에 이미 이 값이 들어 있습니다." }),
    };

  const verified = await verifyRequests(
    recipe,
    { requests, language },
    { base, revised: createSourceLoader(workspace, workspace.original) },
    workspace,
  );
  if (verified.problems.length > 0 || verified.deviations.some(({ isUnchecked }) => !isUnchecked))
    return { status: "failed", report: failedChecksReport(recipe, verified, t) };

  const audits = requests.map((request) => verified.audits.get(request));
  const sections = results.map((result, at) =>
    "drafts" in result ? additionReport(result, audits[at], t) : editReport(result, recipe, t),
  );
  const memo: SdbMemo = {
    ...{ version: 2, recipe: recipe.name, alerts, notes, origins, language, adjustments },
    requests: requests.map((request, at) => {
      const code = (audits[at]?.entries ?? []).map((entry) => [
        entry.site.name,
        entrySnippetOf(entry).text.replace(/ {80,}/g, " "),
      ]);
      return request.kind === "add" ? { ...request, code: Object.fromEntries(code) } : request;
    }),
  };
  return {
    status: "changed",
    change,
    numbersTraced: true,
    title: results.map(titleOf).join("; "),
    alerts: [...alerts, ...new Set(sections.flatMap((section) => section.alerts))],
    report: joinBlocks(
      ...sections.map(({ report }) => report),
      closingReport(
        memo,
        sections.flatMap((section) => section.notes),
        t,
      ),
    ),
    ...(open.length > 0 && { open }),
    memo,
  };
}

function titleOf(result: AddedMember | EditedMember): string {
  if (!("drafts" in result)) return `Update ${result.label}`;
  const { recipe, variables } = result.addition;
  return renderText("of the title", recipe.title, toTemplateContext(variables)).replace(/\s+/g, " ").trim();
}
