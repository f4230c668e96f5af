import { escapeRegExp } from "../../../base/escape-regexp.ts";
import { escapeMarkdown, inlineCode, type Markdown } from "../../../base/markdown/markdown.ts";
import type { Translate } from "../../../domain/language.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import type { Recipe } from "../recipe/load.ts";
import { foldName, isSameFoldedName } from "../recipe/spelling.ts";
import { type RecipeVariables, variableTexts } from "../recipe/variables.ts";
import { IDENTIFIERS, type MaskedSource, wholeWordPattern } from "../source/masked-source.ts";
import { findFamilyMembers } from "./family.ts";

/** Returns a message if the new member exists already, under whatever spelling. */
export function findDuplicateMember(
  recipe: Recipe,
  variables: RecipeVariables,
  source: MaskedSource,
  t: Translate,
): Markdown | undefined {
  const { family } = recipe;
  if (!family) return undefined;
  const [name = ""] = variableTexts(variables, family.name);
  const [label] = family.label ? variableTexts(variables, family.label) : [];
  const member = findFamilyMembers(family, source).find(
    (each) => isSameFoldedName(each.name, name) || (label && each.label && isSameFoldedName(each.label, label)),
  );
  const foldedName = foldName(name);
  const duplicate =
    member?.name ?? [...new Set(source.masked.match(IDENTIFIERS))].find((word) => foldName(word) === foldedName);
  if (duplicate === undefined) return undefined;
  const line = lineNumber(
    source.text,
    member?.offset ?? source.masked.search(wholeWordPattern(escapeRegExp(duplicate))),
  );
  const [what, where] = [escapeMarkdown(label ?? name), inlineCode(`${source.path}:${line}`)];
  return t({
    en: `${what} is there already, as ${inlineCode(duplicate)} in ${where}.`,
    ko: `${what} 항목은 이미 있습니다: ${where}의 ${inlineCode(duplicate)}.`,
  });
}

export function findNameClashes(names: readonly string[], files: readonly MaskedSource[], t: Translate): Markdown[] {
  return names.flatMap((name) => {
    const file = files.find((each) => each.words().has(name));
    return file
      ? [
          t({
            en: `The name ${inlineCode(name)} is in use already, in ${inlineCode(file.path)}.`,
            ko: `${inlineCode(name)} 이름은 ${inlineCode(file.path)}에서 이미 쓰고 있습니다.`,
          }),
        ]
      : [];
  });
}
