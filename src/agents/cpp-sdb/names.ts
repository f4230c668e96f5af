import { Refusal } from "../../domain/errors.ts";
import { code } from "../../domain/markdown.ts";
import { nextFree } from "./numbering.ts";
import type { Recipe } from "./recipe/load.ts";
import { renderText } from "./recipe/template.ts";
import { isIdentifier, type Source, type Sources } from "./sites/source.ts";
import type { Specification } from "./spec/specification.ts";
import { type Chosen, forTemplates, pathOf, type Values, variablesOf } from "./variables.ts";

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
