import { PermanentError } from "../../../base/errors.ts";
import type { Markdown } from "../../../base/markdown/markdown.ts";
import type { Translate } from "../../../domain/language.ts";
import type { Splice, Workspace } from "../../../domain/workspace.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import type { AdditionContext } from "../add/addition.ts";
import { draftSites, type SiteDraft } from "../add/draft-sites.ts";
import { planSites } from "../add/plan-sites.ts";
import { catchReasonSync } from "../catch-reason.ts";
import { siblingFunctionsOf, unusualCallsIn } from "../checks/unrun-calls.ts";
import { chooseNumbers } from "../names/choose-names.ts";
import { loadFamilyMembers } from "../names/family.ts";
import { buildLexicon, itemVariableOf, withNewNames } from "../names/lexicon.ts";
import type { Recipe } from "../recipe/load.ts";
import type { RecipeSite } from "../recipe/schema.ts";
import type { RecipeVariables } from "../recipe/variables.ts";
import { insertionSplices } from "../sites/insertion.ts";
import type { SourceLoader } from "../source/masked-source.ts";
import type { Specification } from "../ticket/values/specification.ts";
import { editFunction } from "./edit-function.ts";
import { changedStatementSites, editStatement, nameLoaderOf } from "./edit-statement.ts";
import { memberVariablesOf, nameNewItems } from "./member-variables.ts";
import { readMember } from "./read-member.ts";
import { rebaseSpecification } from "./rebase.ts";
import { removeUnusedIdentifiers } from "./remove-unused.ts";
import { minimalSplices } from "./text-edits.ts";

export interface MemberChangeRequest {
  readonly member: { readonly name: string };
  readonly before: Specification;
  readonly after: Specification;
}

/** A member that has been changed in a workspace, as far as it could be. */
export interface EditedMember extends MemberChangeRequest {
  readonly label: string;
  /** The sites that needed an edit. One with a reason is left to a person. */
  readonly sites: readonly { site: RecipeSite; path: string; line: number | undefined; reason?: Markdown }[];
  /** The functions that could change the edited values, and that not every sibling calls. */
  readonly unusualCalls: readonly string[];
}

/** Makes an existing member's code give the values that a request asks for, touching only the lines concerned. */
export async function editMember(
  recipe: Recipe,
  request: MemberChangeRequest,
  workspace: Workspace,
  base: SourceLoader,
  t: Translate,
): Promise<EditedMember> {
  const { name } = request.member;
  const family = (await loadFamilyMembers(recipe, base)).map((member) => member.name);
  const known = await buildLexicon(recipe, base);
  const existing = await readMember(name, family, known, base);
  const before = existing.specification;
  const after = rebaseSpecification(request.before, request.after, before);
  const [old, variables] = [
    memberVariablesOf(existing, before, known),
    await nameNewItems(existing, after, known, base),
  ];
  const lexicon = withNewNames(known, variables);

  const sites: EditedMember["sites"][number][] = [];
  const splices: Splice[] = [];
  const unusualCalls: string[] = [];
  for (const piece of existing.pieces) {
    const { site, source, range, snippet, sharedWith } = piece;
    const edit = catchReasonSync(() => {
      const text = piece.reading
        ? editFunction(piece.reading, old, { site, variables, source, lexicon }).snippet.text
        : editStatement(piece, old, variables, { lexicon, loader: nameLoaderOf(existing) });
      if (text !== snippet.text && sharedWith)
        throw new PermanentError(`${sharedWith} uses the same code, and would change too`);
      return minimalSplices(source.path, range.start, snippet.text, text);
    });
    const at = (offset: number): EditedMember["sites"][number] => ({
      site,
      path: source.path,
      line: lineNumber(source.text, offset),
    });
    if (typeof edit === "string") sites.push({ ...at(range.start), reason: edit });
    else if (edit[0]) {
      sites.push(at(edit[0].start));
      splices.push(...edit);
      if (piece.reading)
        unusualCalls.push(...unusualCallsIn(piece.reading, await siblingFunctionsOf(site, source, range.start)));
    }
  }

  // A new item's identifier and name are added as a new member's are.
  const added = variables.items.filter((item) => !old.items.some((each) => each.name === item.name));
  const addition: AdditionContext = { recipe, specification: after, variables, lexicon, family, base, t };
  const { unnumbered } = await chooseNumbers({ top: {}, items: added.map(() => ({})) }, recipe, base);
  const draftsFor = async (wanted: readonly RecipeSite[], items: RecipeVariables["items"]): Promise<SiteDraft[]> => {
    const own = { ...addition, variables: { ...variables, items } };
    return draftSites(own, await planSites({ ...own, unnumbered }, wanted, workspace));
  };
  const perItem = recipe.sites.filter((site) => added.length > 0 && itemVariableOf(site) && !site.run);
  // A member that has relied on a function's last `return` or `else` now needs a statement of its own.
  const lacking = changedStatementSites(recipe, old, variables).filter(
    (site) => !existing.pieces.some((piece) => piece.site === site),
  );
  for (const draft of [...(await draftsFor(perItem, added)), ...(await draftsFor(lacking, variables.items))]) {
    const { site, place } = draft;
    const where = {
      site,
      path: place?.source.path ?? site.file,
      line: place && lineNumber(place.source.text, place.at.start),
    };
    sites.push(draft.isOpen ? { ...where, reason: draft.reason } : where);
    if (!draft.isOpen && place) splices.push(...insertionSplices(place, draft.text, site.separator));
  }
  await workspace.splice(splices);

  const withdrawn = old.items.filter((item) => !variables.items.some((each) => each.name === item.name));
  sites.push(...(await removeUnusedIdentifiers(recipe, { ...old, items: withdrawn }, family, workspace)));
  return { member: { name }, label: known.textOf(name) ?? name, before, after, sites, unusualCalls };
}
