import type { Ticket } from "../../domain/ticket.ts";
import type { Recipe } from "./recipe/load.ts";
import { exactly } from "./sites/patterns.ts";
import { pathsEndingIn } from "./sites/source.ts";
import { labelsFound } from "./spec/read.ts";

const DATA_FILE = /\.(xlsx|xlsm|csv|tsv|pdf)$/i;

/** Why the ticket is clearly one for this recipe, or undefined. */
export function clearMatch(recipe: Recipe, ticket: Ticket): string | undefined {
  const { words, unless, labels } = recipe.match;
  if (unless.some((word) => says(ticket.summary, word))) return undefined;
  const said = words.map((group) => group.find((word) => says(ticket.summary, word)));
  if (said.includes(undefined)) return undefined;
  const found = labelsFound(recipe.shape, ticket);
  const attached = ticket.attachments.find((attachment) => DATA_FILE.test(attachment.name));
  if (found < labels && !attached) return undefined;
  const evidence = found >= labels ? `${found} of its values are labelled` : "a data file is attached";
  return `The ticket matches the recipe ${recipe.name}: it says ${said.map((word) => `"${word}"`).join(" and ")}, and ${evidence}.`;
}

/**
 * The recipes that suit a ticket best, once a person or a model has chosen this expert for it. The first list of words
 * names the subject: in the summary it counts for most, and without it the ticket must show the recipe's labels.
 */
export function bestFitting(recipes: readonly Recipe[], ticket: Ticket): Recipe[] {
  const scores = recipes.map((recipe) => {
    const [subject = []] = recipe.match.words;
    const labels = labelsFound(recipe.shape, ticket);
    const hasLabels = labels >= Math.max(recipe.match.labels, 1);
    const isNamed = (text: string): boolean => subject.some((word) => says(text, word));
    const isAsked = recipe.match.words.every((group) =>
      group.some((word) => says(`${ticket.summary}\n${ticket.description}`, word)),
    );
    if (clearMatch(recipe, ticket)) return 3000 + labels;
    if (!hasLabels && (!isAsked || recipe.match.unless.some((word) => says(ticket.summary, word)))) return 0;
    return (isNamed(ticket.summary) ? 2000 : 0) + (isNamed(ticket.description) ? 1000 : 0) + labels;
  });
  const best = Math.max(1, ...scores);
  return recipes.filter((_, index) => scores[index] === best);
}

export function hasItsFiles(recipe: Recipe, paths: readonly string[]): boolean {
  return recipe.sites.every((site) => site.create || pathsEndingIn(site.file, paths).length > 0);
}

/** Korean joins particles to a word, so only Latin letters need a boundary. */
function says(text: string, word: string): boolean {
  return new RegExp(`(?<![a-z])${exactly(word.normalize())}s?(?![a-z])`, "i").test(text.normalize());
}
