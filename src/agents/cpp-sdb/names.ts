import { Refusal } from "../../domain/errors.ts";
import type { Words } from "../../domain/language.ts";
import { code, literal, type Markdown } from "../../domain/markdown.ts";
import { lineNumber } from "../../workspace/text/lines.ts";
import { membersOf } from "./family.ts";
import { nextFree } from "./numbering.ts";
import type { Recipe } from "./recipe/load.ts";
import { folded, sameName } from "./recipe/spelling.ts";
import { renderText } from "./recipe/template.ts";
import { exactly } from "./sites/patterns.ts";
import { IDENTIFIERS, isIdentifier, type Source, type Sources, wholeWord } from "./sites/source.ts";
import type { Specification } from "./spec/specification.ts";
import { type Chosen, forTemplates, pathOf, textsOf, type Values, type Variables, variablesOf } from "./variables.ts";

/** The variables that hold new identifiers. */
export function newNames(recipe: Recipe): string[] {
  return [...new Set(recipe.sites.flatMap((site) => site.mentions))];
}

/** Chooses each name once for all files. An item whose identifier is taken gets a numbered one. */
export function chooseNames(recipe: Recipe, specification: Specification, files: readonly Source[]): Chosen {
  const top: Values = {};
  const items = specification.items.map((): Values => ({}));
  const identifiers = newNames(recipe);
  const given = new Set<string>();
  const isTaken = (name: string): boolean => given.has(name) || files.some((file) => file.words().has(name));

  for (const [variable, template] of Object.entries(recipe.names)) {
    const { owner, key } = pathOf(variable);
    const context = forTemplates(variablesOf(specification, { top, items }));
    for (const [index, values] of (owner === "item" ? items : [top]).entries()) {
      const item = owner === "item" ? { item: context.items[index] } : {};
      const wanted = renderText(`of the name ${variable}`, template, { ...context, ...item });
      let name = wanted;
      if (identifiers.includes(variable)) {
        if (!isIdentifier(name))
          throw new Refusal(`The name ${variable} would be ${code(name)}, which is not an identifier.`);
        for (let suffix = 2; owner === "item" && isTaken(name); suffix++) name = `${wanted}_${suffix}`;
        given.add(name);
      }
      values[key] = name;
    }
  }
  return { top, items };
}

export async function withNumbers(chosen: Chosen, recipe: Recipe, sources: Sources): Promise<Chosen> {
  const top = { ...chosen.top };
  const items = chosen.items.map((values) => ({ ...values }));
  for (const [variable, numbering] of Object.entries(recipe.numbers)) {
    const { owner, key } = pathOf(variable);
    const owners = owner === "item" ? items : [top];
    const free = nextFree(numbering, await sources(numbering.file), owners.length);
    for (const [index, values] of owners.entries()) values[key] = free[index] ?? null;
  }
  return { top, items };
}

/** Says so if the new member is there already, under whatever spelling. */
export function existingMember(recipe: Recipe, variables: Variables, source: Source, t: Words): Markdown | undefined {
  const { family } = recipe;
  if (!family) return undefined;
  const [name = ""] = textsOf(variables, family.name);
  const [label] = family.label ? textsOf(variables, family.label) : [];
  const member = membersOf(family, source).find(
    (each) => sameName(each.name, name) || (label && each.label && sameName(each.label, label)),
  );
  const foldedName = folded(name);
  const twin =
    member?.name ?? [...new Set(source.masked.match(IDENTIFIERS))].find((word) => folded(word) === foldedName);
  if (twin === undefined) return undefined;
  const line = lineNumber(source.text, member?.offset ?? source.masked.search(wholeWord(exactly(twin))));
  const [what, where] = [literal(label ?? name), code(`${source.path}:${line}`)];
  return t({
    en: `${what} is there already, as ${code(twin)} in ${where}.`,
    ko: `${what} 항목은 이미 있습니다: ${where}의 ${code(twin)}.`,
  });
}

export function takenNames(names: readonly string[], files: readonly Source[], t: Words): Markdown[] {
  return names.flatMap((name) => {
    const file = files.find((each) => each.words().has(name));
    return file
      ? [
          t({
            en: `The name ${code(name)} is in use already, in ${code(file.path)}.`,
            ko: `${code(name)} 이름은 ${code(file.path)}에서 이미 쓰고 있습니다.`,
          }),
        ]
      : [];
  });
}
