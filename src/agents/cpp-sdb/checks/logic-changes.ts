import type { Deviation } from "../../../domain/expert.ts";
import type { Translate } from "../../../domain/language.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import { type CppSnippet, type CppToken, isNumberToken, isStringToken, tokenizeCpp } from "../interpreter/tokens.ts";
import { newNameVariables } from "../names/choose-names.ts";
import type { Lexicon } from "../names/lexicon.ts";
import { type RecipeVariables, variableTexts } from "../recipe/variables.ts";
import { parseNumberLiteral } from "./literals.ts";
import { entryLocationOf, entrySnippetOf, type SiteEntry } from "./site-entries.ts";

const LONGEST_QUOTE = 160;

/** A site's code at one time, with the names that it had then. */
export interface SiteVersion {
  readonly text: string;
  readonly variables: RecipeVariables;
}

/**
 * Reports a statement of a form that the site did not have when it was written, or one that is gone. Reading values
 * back does not see all that code does with them.
 */
export function findLogicChanges(
  entry: SiteEntry,
  variables: RecipeVariables,
  written: SiteVersion,
  lexicon: Lexicon,
  t: Translate,
): Deviation[] {
  const snippet = entrySnippetOf(entry);
  const [then, now] = [
    statementsIn(tokenizeCpp(written.text), written.variables, lexicon),
    statementsIn(snippet, variables, lexicon),
  ];
  const [added] = [...now].filter(([form]) => !then.has(form)).map(([, statement]) => statement);
  // An item that was taken out takes its statements with it.
  const isWhole = variables.items.length === written.variables.items.length;
  const [gone] = isWhole ? [...then].filter(([form]) => !now.has(form)).map(([, statement]) => statement) : [];
  const subject = t({ en: `The logic of ${entry.site.name}`, ko: `${entry.site.name}의 로직` });
  if (added) {
    const line = lineNumber(entry.source.text, (entry.ranges[0]?.start ?? 0) + added.start);
    return [
      {
        ...entryLocationOf(entry),
        line,
        subject,
        inCode: t({ en: `changed at "${added.quote}"`, ko: `"${added.quote}"에서 변경됨` }),
      },
    ];
  }
  return gone
    ? [
        {
          ...entryLocationOf(entry),
          subject,
          inCode: t({ en: `"${gone.quote}" is gone`, ko: `"${gone.quote}" 삭제됨` }),
        },
      ]
    : [];
}

/**
 * Reports numbers that are no longer in the order in which they were written. Where code cannot be read back, two that
 * have changed places would otherwise pass.
 */
export function findMovedNumbers(entry: SiteEntry, written: string, t: Translate): Deviation[] {
  const [then = [], now = []] = [tokenizeCpp(written), entrySnippetOf(entry)].map(({ tokens }) =>
    tokens.filter(isNumberToken),
  );
  const at = now.findIndex(
    ({ text }, index) => parseNumberLiteral(text) !== parseNumberLiteral(then[index]?.text ?? ""),
  );
  const [moved, old = "-"] = [now[at], then[at]?.text];
  if (!moved) return [];
  const line = lineNumber(entry.source.text, (entry.ranges[0]?.start ?? 0) + moved.start);
  const inCode = t({
    en: `${moved.text} stands where AEA wrote ${old}, and code of this form cannot be read back`,
    ko: `AEA가 ${old}을(를) 적은 자리에 ${moved.text}이(가) 있습니다. 이런 형태의 코드는 다시 읽을 수 없습니다`,
  });
  return [{ ...entryLocationOf(entry), line, subject: entry.site.name, inCode, isUnchecked: true }];
}

/**
 * Indexes statements by their form: the text without its values, its own names and the numbers that end other names.
 */
function statementsIn(
  { text, tokens }: CppSnippet,
  variables: RecipeVariables,
  lexicon: Lexicon,
): Map<string, { start: number; quote: string }> {
  const names = new Set(newNameVariables(lexicon.recipe).flatMap((variable) => variableTexts(variables, variable)));
  const stem = lexicon.nameOf([...names][0] ?? "")?.stem;
  const formOf = (token: CppToken): string => {
    if (isNumberToken(token) || isStringToken(token) || names.has(token.text) || (stem && token.text.includes(stem)))
      return "#";
    return lexicon.nameOf(token.text) ? token.text : token.text.replace(/\d+$/, "");
  };
  const statements = new Map<string, { start: number; quote: string }>();
  let first = 0;
  for (const { text: mark, index, end } of tokens) {
    if (!/^[;{}]$/.test(mark) && index < tokens.length - 1) continue;
    const own = tokens.slice(first, index + 1);
    const form = own
      .map(formOf)
      .join(" ")
      .replace(/(?:- )?#(?:(?: ,)?(?: -)? #)*/g, "#")
      .replace(/ ?[,{}]$/, "");
    const start = own[0]?.start ?? 0;
    const quote = text.slice(start, end).replace(/\s+/g, " ").slice(0, LONGEST_QUOTE);
    if (form !== "" && !statements.has(form)) statements.set(form, { start, quote });
    first = index + 1;
  }
  return statements;
}
