import { bulletList, escapeMarkdown, inlineCode, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import type { Expert, ExpertMemo, Outcome, Task } from "../../domain/expert.ts";
import { type Translate, translatorFor } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { preloadGrammar } from "../../syntax/parser.ts";
import { applyRequests } from "./apply-requests.ts";
import { reasonOrRethrow } from "./catch-reason.ts";
import { listExistingMembers } from "./change/read-member.ts";
import type { LearnedRecipe } from "./learn/learned-recipe.ts";
import { findKindRequests } from "./learn/read-ticket.ts";
import { parseSdbMemo } from "./memo.ts";
import { type FamilyMember, loadFamilyMembers } from "./names/family.ts";
import { applyAdjustments } from "./recipe/adjustments.ts";
import { createRecipeCatalog, type RecipeCatalog } from "./recipe/catalog.ts";
import type { Recipe } from "./recipe/load.ts";
import { bestRecipeMatches, type RecipeMatch } from "./recipe/match-ticket.ts";
import { createSourceLoader } from "./source/masked-source.ts";
import { readRequests } from "./ticket/request/read-requests.ts";
import { verifyRequests } from "./verify.ts";

/**
 * Creates the expert that adds or changes an item, such as a steel standard, at every site that a recipe names.
 * `guides` is the folder of the shipped recipes.
 */
export function createCppSdbExpert({ guides }: { guides: string }): Expert {
  const catalog = createRecipeCatalog(guides);
  return {
    name: "cpp-sdb",
    description:
      "Adds one more of a kind to C++ code from a recipe: a material standard with its grades and values, or whatever " +
      "the repository has a recipe for in .aea/guides. It also adds, corrects or withdraws a grade of an existing " +
      "standard. It does not fix bugs in logic.",

    async claim(ticket, files) {
      const { recipes, learned } = await catalog.all(files);
      const [match, ...rivals] = await findMatchingRecipes(recipes, ticket, files);
      const [kind] = findKindRequests(learned, ticket).filter(({ isChosen }) => isChosen || !match);
      if (kind) return `The ticket asks for one more of the kind that the recipe ${kind.recipe.name} adds.`;
      return rivals.length === 0 ? match?.reason : undefined;
    },

    work: (task) => failOnPermanentError(workOnTicket(catalog, task)),

    async verify(stored, { base, revised }) {
      if (isOfLearnedRecipe(stored)) return (await import("./learn/work.ts")).verifyKind(stored, base, revised);
      const memo = parseSdbMemo(stored);
      const recipe = applyAdjustments(await catalog.named(base, memo.recipe), memo.adjustments);
      const trees = { base: createSourceLoader(base), revised: createSourceLoader(revised) };
      const { problems, deviations, open } = await verifyRequests(recipe, memo, trees, revised);
      return { problems, deviations, open };
    },

    redo(memo, task) {
      const redo = async (): Promise<Outcome> => {
        if (isOfLearnedRecipe(memo)) return (await import("./learn/work.ts")).redoKind(memo, task.workspace);
        const { recipe, ...reading } = parseSdbMemo(memo);
        return applyRequests(await catalog.named(task.workspace.original, recipe), reading, task);
      };
      return failOnPermanentError(redo());
    },
  };
}

/** Picks the recipe that suits the ticket, reads what the ticket asks for, and writes it into the code. */
async function workOnTicket(catalog: RecipeCatalog, task: Task): Promise<Outcome> {
  preloadGrammar("cpp");
  const { recipes, learned, broken } = await catalog.all(task.workspace.original);
  const matches = await findMatchingRecipes(recipes, task.ticket, task.workspace.original);
  const [match] = matches;
  const t = translatorFor(task.ticket);
  // A recipe with templates enters the ticket's values too, so it comes first.
  const kinds = findKindRequests(learned, task.ticket).filter(({ isChosen }) => isChosen || !match);
  if (kinds.length > 1)
    return askWhichRecipe(
      kinds.map(({ recipe }) => recipe),
      t,
    );
  if (kinds[0]) return (await import("./learn/work.ts")).workOnKind(kinds[0], task);
  // The broken recipe may be the one that the ticket is for.
  if (broken.length > 0 && !match?.reason) return { status: "failed", report: joinBlocks(...broken) };
  if (!match) {
    return {
      status: "declined",
      report: joinBlocks(
        t({
          en: "No recipe fits this ticket. These exist:",
          ko: "이 티켓에 맞는 레시피가 없습니다. 현재 있는 레시피는 다음과 같습니다.",
        }),
        recipeList([...recipes, ...learned]),
      ),
    };
  }
  if (matches.length > 1)
    return askWhichRecipe(
      matches.map(({ recipe }) => recipe),
      t,
    );

  const { recipe } = match;
  const reading = await readRequests(
    recipe,
    task,
    await listExistingMembers(recipe, createSourceLoader(task.workspace.original)),
  );
  return reading.status === "read" ? applyRequests(recipe, reading, task) : reading;
}

async function findMatchingRecipes(
  recipes: readonly Recipe[],
  ticket: Ticket,
  files: Snapshot,
): Promise<RecipeMatch[]> {
  const sources = createSourceLoader(files);
  const members = new Map<Recipe, readonly FamilyMember[]>();
  for (const recipe of recipes) members.set(recipe, await loadFamilyMembers(recipe, sources));
  return bestRecipeMatches(recipes, ticket, await files.list(), (recipe) => members.get(recipe) ?? []);
}

function askWhichRecipe(recipes: readonly (Recipe | LearnedRecipe)[], t: Translate): Outcome {
  const example = inlineCode(`Recipe: ${recipes[0]?.name}`);
  const question = t({
    en: `More than one recipe fits this ticket. Choose one of these with a comment such as ${example}:`,
    ko: `이 티켓에 맞는 레시피가 둘 이상입니다. 다음 중 하나를 ${example} 형식의 댓글로 알려 주세요.`,
  });
  return { status: "needs-answer", report: joinBlocks(question, recipeList(recipes)) };
}

function recipeList(recipes: readonly (Recipe | LearnedRecipe)[]): Markdown {
  const describe = (recipe: Recipe | LearnedRecipe): string =>
    "example" in recipe ? `Adds one more ${recipe.kind[0]}, like ${recipe.example}.` : recipe.description;
  return bulletList(recipes.map((recipe) => `${inlineCode(recipe.name)}: ${escapeMarkdown(describe(recipe))}`));
}

function isOfLearnedRecipe(memo: ExpertMemo): boolean {
  return typeof memo === "object" && memo !== null && "learned" in memo;
}

function failOnPermanentError(attempt: Promise<Outcome>): Promise<Outcome> {
  return attempt.catch((error: unknown) => ({ status: "failed", report: reasonOrRethrow(error) }));
}
