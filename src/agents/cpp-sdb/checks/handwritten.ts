import type { Deviation } from "../../../domain/expert.ts";
import type { Translate } from "../../../domain/language.ts";
import { isNumberToken } from "../interpreter/tokens.ts";
import type { Lexicon } from "../names/lexicon.ts";
import type { RecipeVariables } from "../recipe/variables.ts";
import { isZero, tokensNotInVariables, unexplainedTokens } from "./constants.ts";
import type { ReadBack } from "./read-back.ts";
import { entryLocationOf, entrySnippetOf, type SiteEntry } from "./site-entries.ts";
import { callsLackingIn, siblingFunctionsOf } from "./unrun-calls.ts";

const MOST_LISTED = 20;

/**
 * Lists what reading back does not prove of a site that the coder or a person wrote. Such code follows no sibling, so
 * each of its other numbers is shown, and each call that could change a value.
 */
export async function findUncheckedParts(
  entry: SiteEntry,
  { unplaced, reading }: ReadBack,
  variables: RecipeVariables,
  lexicon: Lexicon,
  t: Translate,
): Promise<Deviation[]> {
  const { site, source, start, isGuessed } = entry;
  const isNumbered = site.holds.some(({ value = "" }) => Object.hasOwn(lexicon.recipe.numbers, value));
  const unexplained = reading
    ? unexplainedTokens(reading, "from")
    : tokensNotInVariables(entrySnippetOf(entry), variables, { lexicon }, source.path);
  const numbers = unexplained.filter((token) => !isNumbered && isNumberToken(token) && !isZero(token));
  const siblings = await siblingFunctionsOf(site, source, start);
  const lacking = reading ? callsLackingIn(reading.snippet.text, siblings) : [];
  const isNew = (call: string): boolean => siblings.length > 0 && !siblings.some((code) => code.includes(call));
  const calls = [...(reading?.calls ?? [])].filter((call) => reading?.handlers.has(call) || isNew(call));
  const say = (names: Iterable<string>, text: (listed: string) => Parameters<Translate>[0]): string[] => {
    const all = [...new Set(names)];
    const listed = [...all.slice(0, MOST_LISTED), ...(all.length > MOST_LISTED ? ["…"] : [])].join(", ");
    return all.length > 0 ? [t(text(listed))] : [];
  };
  const unfound = t({
    en: "the recipe does not find this site, so the place and order of the new code were not checked",
    ko: "레시피가 이 위치를 찾지 못해, 새 코드의 자리와 순서는 검사하지 않았습니다",
  });
  const findings = [
    ...(isGuessed ? [unfound] : []),
    ...say(unplaced, (listed) => ({
      en: `the places of ${listed} cannot be read back from code of this form`,
      ko: `이런 형태의 코드에서는 다음 값이 제자리에 있는지 알 수 없습니다: ${listed}`,
    })),
    ...say(
      numbers.map(({ text }) => text),
      (listed) => ({
        en: `it has ${listed}, which the ticket does not give`,
        ko: `티켓에 없는 숫자가 있습니다: ${listed}`,
      }),
    ),
    ...say(calls, describeUnrunCalls),
    ...say(lacking, (listed) => ({
      en: `it does not call ${listed}, as every sibling does`,
      ko: `기존 항목 모두가 호출하는 함수를 호출하지 않습니다: ${listed}`,
    })),
  ];
  if (findings.length === 0) return [];
  return [{ subject: site.name, inCode: findings.join("; "), isUnchecked: true, ...entryLocationOf(entry) }];
}

export function describeUnrunCalls(listed: string): Parameters<Translate>[0] {
  return {
    en: `it calls ${listed}, which AEA cannot run and which could change a value`,
    ko: `AEA가 실행할 수 없고 값을 바꿀 수도 있는 함수를 호출합니다: ${listed}`,
  };
}
