import { PermanentError } from "../../../base/errors.ts";
import { inlineCode, type Markdown } from "../../../base/markdown/markdown.ts";
import type { RawFiles } from "../../../domain/workspace.ts";
import { catchReason } from "../catch-reason.ts";
import type { LearnedRecipe } from "../learn/learned-recipe.ts";
import { findRecipeFolders, loadAnyRecipe, loadRecipe, type Recipe, type RecipeLocation } from "./load.ts";

/** The recipes that apply to a repository. */
export interface RecipeCatalog {
  all(repository: RawFiles): Promise<{ recipes: Recipe[]; learned: LearnedRecipe[]; broken: Markdown[] }>;
  named(repository: RawFiles, name: string): Promise<Recipe>;
}

/**
 * Creates the catalog. Shipped recipes are cached. A repository's own are loaded each time, since they change with the
 * base.
 */
export function createRecipeCatalog(guides: string): RecipeCatalog {
  const shipped = new Map<string, Recipe>();

  async function load(name: string, { origin, folder }: RecipeLocation): Promise<Recipe> {
    if (origin === "repository") return loadRecipe(name, folder);
    const recipe = shipped.get(name) ?? (await loadRecipe(name, folder));
    shipped.set(name, recipe);
    return recipe;
  }

  return {
    async all(repository) {
      const folders = [...(await findRecipeFolders(guides, repository))];
      const loaded = await Promise.all(
        folders.map(([name, place]) =>
          catchReason(place.origin === "shipped" ? load(name, place) : loadAnyRecipe(name, place.folder)),
        ),
      );
      const valid = loaded.filter((each) => typeof each === "object");
      return {
        recipes: valid.filter((each) => "shape" in each),
        learned: valid.filter((each) => "example" in each),
        broken: [...new Set(loaded.filter((each) => typeof each === "string"))],
      };
    },

    async named(repository, name) {
      const folder = (await findRecipeFolders(guides, repository)).get(name);
      if (!folder)
        throw new PermanentError(`The recipe ${inlineCode(name)}, which made this change, is no longer there.`);
      return load(name, folder);
    },
  };
}
