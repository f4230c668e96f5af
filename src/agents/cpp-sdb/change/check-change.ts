import type { Deviation } from "../../../domain/expert.ts";
import type { Translate } from "../../../domain/language.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import type { TreeLoaders } from "../checks/audit.ts";
import {
  findValueMismatches,
  itemsWithChangedEffects,
  type ValueMismatch,
  valuesAgree,
} from "../checks/compare-values.ts";
import { expectationsOf } from "../checks/expectations.ts";
import { describeUnrunCalls } from "../checks/handwritten.ts";
import { candidateLiterals, literalValueOf } from "../checks/literals.ts";
import { deviationOf, notFoundText } from "../checks/read-back.ts";
import { type CppToken, isInSnippet } from "../interpreter/tokens.ts";
import { loadFamilyMembers } from "../names/family.ts";
import { buildLexicon, type Lexicon } from "../names/lexicon.ts";
import { fileDialectOf } from "../recipe/escaping.ts";
import type { Recipe } from "../recipe/load.ts";
import type { RecipeVariables } from "../recipe/variables.ts";
import type { SourceLoader } from "../source/masked-source.ts";
import type { Specification } from "../ticket/values/specification.ts";
import type { MemberChangeRequest } from "./edit-member.ts";
import { changedStatementSites } from "./edit-statement.ts";
import { memberVariablesOf } from "./member-variables.ts";
import { findMemberCode, type MemberCode, readMember } from "./read-member.ts";
import { rebaseSpecification } from "./rebase.ts";

/**
 * Reads a changed member back, and lists by site the values that differ from the request. What was wrong in the base
 * already, and the request says nothing of, is left out. Code that can no longer be read throws a `PermanentError`.
 */
export async function checkMemberChange(
  recipe: Recipe,
  request: MemberChangeRequest,
  trees: TreeLoaders,
  t: Translate,
): Promise<Map<string, Deviation[]>> {
  const { name } = request.member;
  const contextOf = async (sources: SourceLoader): Promise<[string[], Lexicon, SourceLoader]> => [
    (await loadFamilyMembers(recipe, sources)).map((member) => member.name),
    await buildLexicon(recipe, sources),
    sources,
  ];
  const [then, now] = [await contextOf(trees.base), await contextOf(trees.revised)];
  const existing = await readMember(name, ...then);
  const variablesFor = (specification: Specification): RecipeVariables =>
    memberVariablesOf(existing, specification, then[1]);
  const [old, wanted] = [
    existing.specification,
    rebaseSpecification(request.before, request.after, existing.specification),
  ].map(variablesFor) as [RecipeVariables, RecipeVariables];
  const keyOf = ({ subject, value, found }: ValueMismatch): string => JSON.stringify([subject, value, found?.text]);
  const oldMismatches = new Set(existing.pieces.flatMap((piece) => mismatchesAt(piece, old, then[1], t)).map(keyOf));

  const bySite = new Map<string, Deviation[]>();
  for (const piece of await findMemberCode(name, ...now)) {
    const { site, source, range, snippet, reading } = piece;
    const { reading: earlier, source: oldSource } = existing.pieces.find((each) => each.site === site) ?? {};
    const placeOf = (at: CppToken | undefined): Pick<Deviation, "path" | "line"> => ({
      path: source.path,
      line: lineNumber(source.text, range.start + (isInSnippet(snippet, at) ? at.start : 0)),
    });
    const wrong = mismatchesAt(piece, wanted, now[1], t).filter((each) => !oldMismatches.has(keyOf(each)));
    // A new item may have been given values of its own by a person.
    const moved = (earlier && reading ? itemsWithChangedEffects(earlier, reading) : []).filter((item) =>
      old.items.some((each) => each.name === item.name),
    );
    // A new item's name may be loaded by a call that only other members used to make.
    const calls = [...(reading?.calls ?? [])].filter(
      (call) => !earlier?.calls.has(call) && (reading?.handlers.has(call) || !oldSource?.words().has(call)),
    );
    const unrun = { subject: site.name, inCode: t(describeUnrunCalls(calls.join(", "))), isUnchecked: true };
    bySite.set(site.name, [
      ...(bySite.get(site.name) ?? []),
      ...(calls.length > 0 ? [{ ...unrun, ...placeOf(undefined) }] : []),
      ...wrong.map((each) => ({ ...deviationOf(each, wanted, t), ...placeOf(each.found?.at) })),
      ...moved.map((item) => ({
        subject: t({
          en: `What else ${site.name} does for ${item.name}`,
          ko: `${site.name}의 ${item.name}에 대한 그 밖의 처리`,
        }),
        inCode: t({ en: "changed", ko: "변경됨" }),
        ...placeOf(item.mentions[0]),
      })),
    ]);
  }
  for (const site of changedStatementSites(recipe, old, wanted).filter((each) => !bySite.has(each.name)))
    bySite.set(site.name, [{ subject: site.name, inCode: notFoundText(t), path: site.file, line: 1 }]);
  return bySite;
}

function mismatchesAt(
  { site, source, snippet, reading }: MemberCode,
  variables: RecipeVariables,
  lexicon: Lexicon,
  t: Translate,
): ValueMismatch[] {
  const { shape } = lexicon.recipe;
  if (reading) return findValueMismatches(reading, site, variables, shape, t);
  return site.holds
    .filter(({ value = "" }) => variables.top[value] !== undefined)
    .flatMap((hold) =>
      expectationsOf(hold, variables, shape, t)
        .flatMap(({ values }) => values)
        .map((expected) => {
          const [at] = candidateLiterals(hold, typeof expected.value === "number", snippet, lexicon);
          return { ...expected, found: at && { text: literalValueOf(at, fileDialectOf(source.path), lexicon), at } };
        }),
    )
    .filter((pair) => !valuesAgree(pair));
}
