import { readdir, readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { z } from "zod";
import { messageOf, PermanentError } from "../../../base/errors.ts";
import { parseYaml } from "../../../base/yaml.ts";
import type { RawFiles } from "../../../domain/workspace.ts";
import { MAX_SETTINGS_BYTES, readBytesOrThrow } from "../../../workspace/text/size-limits.ts";
import { isLearnedRecipe, type LearnedRecipe, learnedRecipeSchema } from "../learn/learned-recipe.ts";
import { type ValuesShape, valuesSchema } from "../ticket/values/shape.ts";
import { PRECOMPILED } from "./precompiled.ts";
import { type RecipeSite, recipeSchema } from "./schema.ts";

export type Recipe = Omit<z.infer<typeof recipeSchema>, "sites"> & {
  /** Its folder's name. */
  readonly name: string;
  readonly shape: ValuesShape;
  readonly sites: readonly RecipeSite[];
};

/** Gives the bytes of a file in one recipe's folder. */
export type RecipeFolder = (file: string) => Promise<Uint8Array | undefined>;

export const REPOSITORY_GUIDES = ".aea/guides";
const MAX_REPOSITORY_BYTES = 2 * 2 ** 20;

export interface RecipeLocation {
  readonly origin: "repository" | "shipped";
  readonly folder: RecipeFolder;
}

/** Finds the shipped recipes and the repository's own. The repository's win on the same name. */
export async function findRecipeFolders(guides: string, repository: RawFiles): Promise<Map<string, RecipeLocation>> {
  const folders = new Map<string, RecipeLocation>();
  for (const entry of await readdir(guides, { withFileTypes: true })) {
    const folder = recipeFolderOnDisk(join(guides, entry.name));
    if (entry.isDirectory() && (await folder("recipe.yaml"))) folders.set(entry.name, { origin: "shipped", folder });
  }
  const read = repositoryRecipeReader(repository);
  for (const path of await repository.list()) {
    if (!path.startsWith(`${REPOSITORY_GUIDES}/`)) continue;
    const [name, file] = path.slice(REPOSITORY_GUIDES.length + 1).split("/");
    if (name && file === "recipe.yaml")
      folders.set(name, { origin: "repository", folder: (wanted) => read(`${name}/${wanted}`) });
  }
  return folders;
}

/**
 * Creates the reader for a repository's own recipes. Every ticket reads all of them, so they share one size limit
 * beside that of each file.
 */
function repositoryRecipeReader(repository: RawFiles): RecipeFolder {
  let left = MAX_REPOSITORY_BYTES;
  return async (file) => {
    const path = `${REPOSITORY_GUIDES}/${file}`;
    const size = (await repository.size?.(path)) ?? 0;
    if (size <= MAX_SETTINGS_BYTES) left -= size;
    if (left < 0)
      throw new PermanentError(
        `The recipes in ${REPOSITORY_GUIDES} hold more than ${MAX_REPOSITORY_BYTES / 2 ** 20} MB.`,
      );
    return readBytesOrThrow(MAX_SETTINGS_BYTES, repository, path);
  };
}

export function recipeFolderOnDisk(path: string): RecipeFolder {
  return (file) =>
    readFile(join(path, file)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
      throw error;
    });
}

/** Loads a recipe with templates, for the work that a learned one cannot do. */
export async function loadRecipe(name: string, folder: RecipeFolder): Promise<Recipe> {
  const recipe = await loadAnyRecipe(name, folder);
  if ("example" in recipe)
    throw new PermanentError(`The recipe ${name} has no templates: it was learned, and follows the code by itself.`);
  return recipe;
}

export async function loadAnyRecipe(name: string, folder: RecipeFolder): Promise<Recipe | LearnedRecipe> {
  async function optional(file: string): Promise<string | undefined> {
    const bytes = await folder(file);
    return bytes && new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  }
  async function required(file: string): Promise<string> {
    const text = await optional(file);
    if (text === undefined)
      throw new PermanentError(`The recipe ${name} has no ${file}. Add it to the recipe's folder.`);
    return text;
  }

  const text = await required("recipe.yaml");
  if (isLearnedRecipe(text)) return { ...parseRecipeFile(`${name}/recipe.yaml`, text, learnedRecipeSchema), name };
  const recipe = parseRecipeFile(`${name}/recipe.yaml`, text, recipeSchema);
  const shape = parseRecipeFile(`${name}/values.yaml`, await required("values.yaml"), valuesSchema);
  const sites = recipe.sites.map(async (site) => ({
    ...site,
    guide: await required(`${site.name}.md`),
    template: await optional(`${site.name}.liquid`),
  }));
  return { ...recipe, name, shape, sites: await Promise.all(sites) };
}

function parseRecipeFile<Value>(file: string, text: string, schema: z.ZodType<Value>): Value {
  const known = PRECOMPILED.get(`${posix.basename(file)}\n${text}`);
  if (known) return known as Value;
  try {
    return schema.parse(parseYaml(text));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new PermanentError(`The recipe file ${file} is not valid: ${reason}`);
  }
}
