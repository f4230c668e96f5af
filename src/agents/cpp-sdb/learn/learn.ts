import type { Repository } from "../../../workspace/git/repository.ts";
import { loadRecipe, type Recipe } from "../recipe/load.ts";
import { readExample } from "./commit.ts";
import { type Draft, draftFrom } from "./draft.ts";
import { type Findings, findingsOf } from "./findings.ts";
import { recipeFiles, SAMPLE_TICKET } from "./recipe-files.ts";
import { replay } from "./replay.ts";

export interface Learnt {
  readonly name: string;
  /** The recipe's folder: the text of each file, by name. */
  readonly files: ReadonlyMap<string, string>;
  readonly findings: Findings;
}

export interface Wishes {
  /** The recipe's name. */
  readonly name?: string | undefined;
  /** The name of the item that the commit adds. */
  readonly item?: string | undefined;
}

/** Drafts a recipe from a commit that added one more of a kind, and tries it on that commit's parent. Writes nothing. */
export async function learnRecipe(repository: Repository, revision: string, wishes: Wishes = {}): Promise<Learnt> {
  const { draft, files, recipe } = await draftRecipe(repository, revision, wishes);
  const replayed = await replay(repository, draft, recipe, files.get(SAMPLE_TICKET) ?? "");
  return { name: recipe.name, files, findings: findingsOf(draft, replayed) };
}

export async function draftRecipe(
  repository: Repository,
  revision: string,
  wishes: Wishes,
): Promise<{ draft: Draft; files: Map<string, string>; recipe: Recipe }> {
  const example = await readExample(repository, revision);
  const draft = await draftFrom(example, repository.snapshot(example.parent), wishes.item);
  const files = recipeFiles(draft);
  // It is read back from its own text, so that what is tried is what the user gets.
  const recipe = await loadRecipe(wishes.name ?? draft.kind.join("-"), async (file) => {
    const text = files.get(file);
    return text === undefined ? undefined : Buffer.from(text);
  });
  return { draft, files, recipe };
}
