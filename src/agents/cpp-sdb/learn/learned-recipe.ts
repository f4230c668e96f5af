import { z } from "zod";

/** A list whose rows do not name their items, by its file and the line that opens it. */
const unnamedListSchema = z.strictObject({ file: z.string().min(1), under: z.string().min(1) });
export type UnnamedList = z.infer<typeof unnamedListSchema>;

/** What recipe.yaml holds in a recipe that `aea learn` wrote. It holds no template and no pattern, so it cannot go stale. */
export const learnedRecipeSchema = z.strictObject({
  /** What tickets call such an item. */
  kind: z.array(z.string().trim().min(1).max(200)).min(1).max(200),
  /** The member that is copied, unless a ticket names another. */
  example: z.string().min(1).max(200),
  /** The files in which an item is registered. */
  sites: z.array(z.string().min(1)).min(1).max(200),
  unnamed: z.array(unnamedListSchema).max(200).default([]),
});

export type LearnedRecipe = z.infer<typeof learnedRecipeSchema> & {
  /** Its folder's name. */
  readonly name: string;
};

/** Tells a learned recipe from one with templates, by the text of its recipe.yaml. */
export function isLearnedRecipe(text: string): boolean {
  return /^(?:kind|example):/m.test(text);
}
