import { normalised } from "../../domain/normalised.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Recipe } from "./recipe/load.ts";
import { exactly } from "./sites/patterns.ts";
import { pathsEndingIn } from "./sites/source.ts";
import { labelsFound } from "./spec/read.ts";

const DATA_FILE = /\.(xlsx|xlsm|csv|tsv|pdf)$/i;

const shares = new WeakMap<Ticket, Map<Recipe, number>>();

/** How well a ticket suits a recipe. */
export interface Match {
  readonly recipe: Recipe;
  readonly score: number;
  /** Set where the match is so clear that no model need confirm it. */
  readonly reason: string | undefined;
}

/** The recipes that suit a ticket best. What its summary names counts for most. */
export function bestMatches(recipes: readonly Recipe[], ticket: Ticket, paths: readonly string[]): Match[] {
  const matches = recipes.flatMap((recipe) => matchOf(recipe, ticket, hasItsFiles(recipe, paths)) ?? []);
  const best = Math.max(...matches.map((match) => match.score));
  return matches.filter((match) => match.score === best);
}

/** The first list of words names the subject. A ticket without it must name every one of the recipe's values. */
function matchOf(recipe: Recipe, ticket: Ticket, hasFiles: boolean): Match | undefined {
  const { words, unless, labels } = recipe.match;
  const { summary } = ticket;
  const share = shareOfValues(recipe, ticket);
  const hasValues = share >= labels;
  const text = hasValues ? `${summary}\n${ticket.description}` : summary;
  const said = words.map((group) => group.find((word) => says(text, word)));
  const isAsked = !said.includes(undefined) && !unless.some((word) => says(summary, word));
  const isAbout = said[0] !== undefined;
  if (!isAsked && !(isAbout && hasValues) && share < 1) return undefined;

  const isAttached = ticket.attachments.some((attachment) => DATA_FILE.test(attachment.name));
  const isClear = isAsked && hasFiles && (hasValues || isAttached);
  const evidence = hasValues ? "names the recipe's values" : "has a data file attached";
  const reason = `The ticket matches the recipe ${recipe.name}: it says "${said.join('" and "')}", and ${evidence}.`;
  const isInSummary = words[0]?.some((word) => says(summary, word));
  const score = [isInSummary, hasFiles, isClear, isAbout].reduce((sum, holds) => 2 * (sum + Number(holds)), 0) + share;
  return { recipe, score, reason: isClear ? reason : undefined };
}

/** Reading a ticket takes a while, and the claim and the work both ask. */
function shareOfValues(recipe: Recipe, ticket: Ticket): number {
  const known = shares.get(ticket) ?? new Map<Recipe, number>();
  const share = known.get(recipe) ?? labelsFound(recipe.shape, ticket);
  shares.set(ticket, known.set(recipe, share));
  return share;
}

function hasItsFiles(recipe: Recipe, paths: readonly string[]): boolean {
  return recipe.sites.every((site) => site.create || pathsEndingIn(site.file, paths).length > 0);
}

/** Korean joins particles to a word, so only Latin letters need a boundary. */
function says(text: string, word: string): boolean {
  return new RegExp(`(?<![a-z])${exactly(word.normalize())}s?(?![a-z])`, "i").test(normalised(text));
}
