import { escapeRegExp } from "../../../base/escape-regexp.ts";
import { C_STRING } from "../../../syntax/cpp/patterns.ts";
import { catchReason, catchReasonSync } from "../catch-reason.ts";
import type { CppVariable } from "../interpreter/ast.ts";
import { fileDialectOf, unescapeString } from "../recipe/escaping.ts";
import type { Recipe } from "../recipe/load.ts";
import type { RecipeSite } from "../recipe/schema.ts";
import { trialSpecification } from "../recipe/trial-values.ts";
import { type RecipeVariables, recipeVariablesOf, splitVariable, variableTexts } from "../recipe/variables.ts";
import { findIncludedStructs } from "../source/included-structs.ts";
import type { SourceLoader } from "../source/masked-source.ts";
import { commonPrefix, commonSuffix } from "../source/patterns.ts";
import { chooseNames, newNameVariables } from "./choose-names.ts";
import { loadFamilyMembers } from "./family.ts";

/** Tells what the identifiers in a repository's code mean to a recipe. */
export interface Lexicon {
  readonly recipe: Recipe;
  /**
   * Tells which of the recipe's `names` an identifier is an instance of, and its stem: the part that differs from one
   * sibling to the next.
   */
  nameOf(word: string): { readonly variable: string; readonly stem: string } | undefined;
  /** The label of a member of the family, or the name of an item, by its identifier. */
  textOf(identifier: string): string | undefined;
  /** The fields of the structs that lists fill by position. */
  readonly structs: ReadonlyMap<string, readonly CppVariable[]>;
}

interface Affixes {
  readonly variable: string;
  readonly prefix: string;
  readonly suffix: string;
}

const knownAffixes = new WeakMap<Recipe, readonly Affixes[]>();

export async function buildLexicon(recipe: Recipe, sources: SourceLoader): Promise<Lexicon> {
  const affixes = knownAffixes.get(recipe) ?? affixesOf(recipe);
  knownAffixes.set(recipe, affixes);
  const nameOf: Lexicon["nameOf"] = (word) => {
    const found = affixes.find(
      ({ prefix, suffix }) =>
        word.length > prefix.length + suffix.length && word.startsWith(prefix) && word.endsWith(suffix),
    );
    return (
      found && { variable: found.variable, stem: word.slice(found.prefix.length, word.length - found.suffix.length) }
    );
  };
  const members = await loadFamilyMembers(recipe, sources);
  const texts = new Map([
    ...members.map(({ name, label }) => [name, label === undefined ? name : unescapeString(label, "c")] as const),
    ...(await itemNames(recipe, affixes, sources)),
  ]);
  const isItem = (word: string): boolean => splitVariable(nameOf(word)?.variable ?? "").owner === "item";
  const list = recipe.sites.find(({ run }) => run === "list");
  const source = list && (await catchReason(sources(list.file)));
  const structs = typeof source === "object" ? await findIncludedStructs(source, sources) : new Map();
  return { recipe, nameOf, structs, textOf: (word) => texts.get(word) ?? (isItem(word) ? word : undefined) };
}

/** Extends a lexicon with the names that a ticket adds. */
export function withNewNames(lexicon: Lexicon, variables: RecipeVariables): Lexicon {
  const { family } = lexicon.recipe;
  const texts = new Map<string, string>();
  if (family) texts.set(String(variables.top[family.name]), String(variables.top[family.label ?? family.name]));
  for (const { key } of newNameVariables(lexicon.recipe)
    .map(splitVariable)
    .filter(({ owner }) => owner === "item")) {
    for (const item of variables.items) texts.set(String(item.values[key]), item.name);
  }
  return { ...lexicon, textOf: (word) => texts.get(word) ?? lexicon.textOf(word) };
}

/** Returns the variable that holds an item's identifier, if the site gets one line or statement for each item. */
export function itemVariableOf(site: RecipeSite): string | undefined {
  return site.mentions.find((variable) => splitVariable(variable).owner === "item");
}

/**
 * Finds the prefix and suffix that each name has for every ticket, by rendering it for made-up values. The longest come
 * first.
 */
function affixesOf(recipe: Recipe): Affixes[] {
  const trials = ["Aaa", "Zzz"].flatMap((text) => {
    const specification = trialSpecification(recipe.shape, [[true]], text);
    // A name's template may need a real value. The recipe's names then cannot be told in a sibling.
    const chosen = catchReasonSync(() => chooseNames(recipe, specification, [], []));
    return typeof chosen === "string" ? [] : recipeVariablesOf(specification, chosen);
  });
  return [...new Set([...newNameVariables(recipe), ...(recipe.family ? [recipe.family.name] : [])])]
    .flatMap((variable) => {
      const names = trials.flatMap((trial) => variableTexts(trial, variable));
      if (new Set(names).size < 2) return [];
      return { variable, prefix: commonPrefix(names), suffix: commonSuffix(names) };
    })
    .filter(({ prefix, suffix }) => prefix + suffix !== "")
    .sort((one, other) => (other.prefix + other.suffix).length - (one.prefix + one.suffix).length);
}

/** Reads each item's identifier and name from the site that pairs them, such as a string table. */
async function itemNames(
  recipe: Recipe,
  affixes: readonly Affixes[],
  sources: SourceLoader,
): Promise<[string, string][]> {
  const site = recipe.sites.find((each) => !each.run && each.holds.some(({ value }) => value === "item.name"));
  const prefix = affixes.find(({ variable }) => site && variable === itemVariableOf(site))?.prefix;
  const source = site && prefix && (await catchReason(sources(site.file)));
  if (!prefix || typeof source !== "object") return [];
  const pairs = new RegExp(`\\b(${escapeRegExp(prefix)}\\w*)[\\s,]*(?:_T\\(|L)?((?:${C_STRING.source})+)`, "g");
  const dialect = fileDialectOf(source.path);
  // A table in a second language comes later, and must not win.
  return Array.from(source.code.matchAll(pairs), ([, id = "", text = ""]): [string, string] => [
    id,
    unescapeString(text.slice(1, -1), dialect),
  ]).reverse();
}
