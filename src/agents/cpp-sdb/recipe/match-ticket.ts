import { escapeRegExp } from "../../../base/escape-regexp.ts";
import { normalizeUnicode } from "../../../base/unicode.ts";
import type { Ticket } from "../../../domain/ticket.ts";
import type { FamilyMember } from "../names/family.ts";
import { pathsEndingIn } from "../source/masked-source.ts";
import { findChangeEvidence, ticketNamesMember } from "../ticket/request/change-evidence.ts";
import { shareOfLabelsFound } from "../ticket/values/read-specification.ts";
import { quantitiesOf } from "../ticket/values/shape.ts";
import type { Recipe } from "./load.ts";

const DATA_FILE = /\.(xlsx|xlsm|csv|tsv|pdf|docx)$/i;
const CHOSEN = /^\W*(?:recipe|레시피)\W*:\W*([\w.-]+)\W*$/gim;
const DENIED_BEFORE = /(?:\bnot|\bno|\bnon|rather than|instead of)[ -](?:(?:an?|for|the|structural) )*$/i;
const DENIED_AFTER = /^용?[이은는가]? ?아[니닌닙님]/;

const shares = new WeakMap<Ticket, Map<Recipe, number>>();

/** How well a ticket suits a recipe. */
export interface RecipeMatch {
  readonly recipe: Recipe;
  readonly score: number;
  /** Set where the match is so clear that no model need confirm it. */
  readonly reason: string | undefined;
}

/** The evidence in a ticket for one recipe. */
interface Candidate {
  readonly recipe: Recipe;
  readonly ticket: Ticket;
  /** Where the ticket names the recipe's subject, such as "steel". */
  readonly named: "summary" | "description" | undefined;
  /** The share of the recipe's values that it names. */
  readonly share: number;
  /** It names a member of the recipe's family, and asks to change it. */
  readonly isOfMember: boolean;
  readonly fits: boolean;
  readonly hasFiles: boolean;
  readonly hasMembers: boolean;
  /** Why it is the recipe's, if no other subject could be meant. */
  readonly reason: string | undefined;
}

/**
 * Finds the recipes that suit a ticket best. What its summary names counts for most. `findFamilyMembers` gives the repository's
 * members of a recipe's family, so that a ticket which changes one of them need not name the subject.
 */
export function bestRecipeMatches(
  recipes: readonly Recipe[],
  ticket: Ticket,
  paths: readonly string[],
  membersOf: (recipe: Recipe) => readonly FamilyMember[] = () => [],
): RecipeMatch[] {
  const chosen = recipeNamedIn(ticket, recipes);
  if (chosen) return [{ recipe: chosen, score: 1, reason: `The ticket names the recipe ${chosen.name}.` }];

  const [inSummary, inDescription] = [ticket.summary, ticket.description].map((text) => subjectsIn(text, recipes));
  const candidates = recipes.map((recipe) => {
    const named = inSummary?.has(recipe) ? "summary" : inDescription?.has(recipe) ? "description" : undefined;
    return candidateOf(recipe, ticket, named, hasItsFiles(recipe, paths), membersOf(recipe));
  });
  const standing = candidates.filter((one) => !candidates.some((other) => displaces(other, one)));
  const matches = standing
    .filter(({ fits }) => fits)
    .map((one): RecipeMatch => {
      const rivals = standing.filter((other) => rivalsWith(other, one));
      const reason = rivals.length === 0 ? one.reason : undefined;
      const marks = [
        one.named === "summary",
        one.hasFiles,
        reason,
        one.named ?? one.isOfMember,
        one.isOfMember,
        !one.named && one.hasMembers,
      ];
      return {
        recipe: one.recipe,
        reason,
        score:
          marks.reduce((sum: number, holds) => 2 * (sum + Number(Boolean(holds))), 0) +
          (one.isOfMember ? 0 : one.share),
      };
    });
  const best = Math.max(...matches.map((match) => match.score));
  const winners = matches.filter((match) => match.score === best);
  // "Steel" in the summary does not rule out the rebar that the description speaks of.
  const won = standing.filter((one) => winners.some(({ recipe }) => recipe === one.recipe));
  const doubts = standing.filter((other) => !won.includes(other) && won.some((one) => overlaps(other, one)));
  return [...winners, ...doubts.map(({ recipe }) => ({ recipe, score: best, reason: undefined }))];
}

/**
 * Gathers the evidence for one recipe. The first list in `match.words` names the subject. A ticket that lacks the
 * subject must name every one of the recipe's values, or a member.
 */
function candidateOf(
  recipe: Recipe,
  ticket: Ticket,
  named: Candidate["named"],
  hasFiles: boolean,
  members: readonly FamilyMember[],
): Candidate {
  const { words, unless, labels } = recipe.match;
  const { summary } = ticket;
  const share = shareOfValues(recipe, ticket);
  const hasValues = share >= labels;
  const text = hasValues ? `${summary}\n${ticket.description}` : summary;
  const said = words.map((group) => group.find((word) => mentionsWord(text, word)));
  const isAbout = named === "summary" || (named !== undefined && hasValues);
  const adds = isAbout && !said.includes(undefined) && !unless.some((word) => mentionsWord(summary, word));
  const isAttached = ticket.attachments.some((attachment) => DATA_FILE.test(attachment.name));
  const mayChange = (named !== undefined && !(adds && hasValues)) || ticketNamesMember(ticket, members);
  const change = mayChange ? findChangeEvidence(recipe, ticket, members) : undefined;
  const isOfMember = change?.standard !== undefined;

  const evidence = hasValues ? "names the recipe's values" : "has a data file attached";
  const why =
    adds && (hasValues || isAttached)
      ? `it says "${said.join('" and "')}", and ${evidence}`
      : change?.isClear &&
        (isOfMember || named === "summary") &&
        `it asks to change ${change.standard ?? "a standard"}`;
  return {
    recipe,
    ticket,
    named,
    share,
    isOfMember,
    fits: adds || (isAbout && hasValues) || share === 1 || isOfMember || (change !== undefined && named !== undefined),
    hasFiles,
    hasMembers: members.length > 0,
    reason: why && hasFiles ? `The ticket matches the recipe ${recipe.name}: ${why}.` : undefined,
  };
}

/**
 * Tells whether the ticket names the narrower subject (rebar, where the wider is steel), and its values do not suit the
 * wider recipe better.
 */
function overlaps(narrow: Candidate, wide: Candidate): boolean {
  return (
    narrow.named !== undefined && narrow.recipe.match.overlaps.includes(wide.recipe.name) && !suitsBetter(wide, narrow)
  );
}

/** Tells whether what the ticket says of `one` rules out `other`. */
function displaces(one: Candidate, other: Candidate): boolean {
  if (overlaps(one, other)) return one.named === "summary" || other.named !== "summary";
  if (other.named !== undefined || one.named === undefined) return false;
  return other.isOfMember ? one.named === "summary" : one.fits;
}

/** Tells whether the ticket could as well be about the subject of `one` as about that of `other`. */
function rivalsWith(one: Candidate, other: Candidate): boolean {
  const isMeant = one.named !== undefined || (one.isOfMember && other.named === undefined);
  return one !== other && isMeant && !suitsBetter(other, one);
}

/**
 * Tells whether the ticket names a value that only the recipe of `one` has, and none that only the recipe of `other`
 * has.
 */
function suitsBetter(one: Candidate, other: Candidate): boolean {
  const namesOwn = ({ recipe, ticket }: Candidate, rival: Candidate): boolean => {
    const known = new Set(Object.values(quantitiesOf(rival.recipe.shape)).flatMap(({ labels }) => labels));
    const own = Object.entries(quantitiesOf(recipe.shape)).filter(
      ([, { labels }]) => !labels.some((label) => known.has(label)),
    );
    const items = { labels: [], listLabels: [], values: Object.fromEntries(own) };
    return own.length > 0 && shareOfLabelsFound({ fields: {}, items }, ticket) > 0;
  };
  return namesOwn(one, other) && !namesOwn(other, one);
}

/** Returns the recipe that the ticket's newest line such as `Recipe: rebar` names. */
export function recipeNamedIn<Named extends { readonly name: string }>(
  { description, comments }: Ticket,
  recipes: readonly Named[],
): Named | undefined {
  const lines = [description, ...comments.map(({ body }) => body)].flatMap((text) => text.split("\n"));
  const names = lines.flatMap((line) =>
    line.length > 200 ? [] : [...line.matchAll(CHOSEN)].map(([, name = ""]) => name.toLowerCase()),
  );
  return names.flatMap((name) => recipes.filter((recipe) => recipe.name.toLowerCase() === name)).at(-1);
}

/**
 * Finds the recipes whose subject a text names. The longest phrase wins, so "steel bar" does not name steel. Nor does
 * "not steel".
 */
function subjectsIn(written: string, recipes: readonly Recipe[]): Set<Recipe> {
  const text = normalizeUnicode(written);
  const phrases = recipes
    .flatMap((recipe) => (recipe.match.words[0] ?? []).map((word) => ({ recipe, word: word.normalize() })))
    .sort((one, other) => other.word.length - one.word.length);
  const taken = new Uint8Array(text.length);
  const named = new Set<Recipe>();
  for (const { recipe, word } of phrases) {
    for (const { index, 0: found } of text.matchAll(patternOf(word, "gi"))) {
      const end = index + found.length;
      if ((taken[index] ?? 0) > word.length) continue;
      taken.fill(word.length, index, end);
      if (
        !DENIED_BEFORE.test(text.slice(Math.max(0, index - 40), index)) &&
        !DENIED_AFTER.test(text.slice(end, end + 6))
      )
        named.add(recipe);
    }
  }
  return named;
}

/**
 * Gives the share of the recipe's values that the ticket names. It is cached, since it is slow and both `claim` and
 * `work` need it.
 */
function shareOfValues(recipe: Recipe, ticket: Ticket): number {
  const known = shares.get(ticket) ?? new Map<Recipe, number>();
  const share = known.get(recipe) ?? shareOfLabelsFound(recipe.shape, ticket);
  shares.set(ticket, known.set(recipe, share));
  return share;
}

/**
 * Tells whether the repository has at least half of the recipe's files. That will do, since a site in a missing file is
 * left open.
 */
function hasItsFiles(recipe: Recipe, paths: readonly string[]): boolean {
  const files = [...new Set(recipe.sites.flatMap((site) => (site.create ? [] : site.file)))];
  return 2 * files.filter((file) => pathsEndingIn(file, paths).length > 0).length >= files.length;
}

function mentionsWord(text: string, word: string): boolean {
  return patternOf(word.normalize(), "i").test(normalizeUnicode(text));
}

/** Builds the pattern that finds a word. Korean joins particles to a word, so only Latin letters need a boundary. */
function patternOf(word: string, flags: string): RegExp {
  return new RegExp(`(?<![a-z])${escapeRegExp(word)}s?(?![a-z])`, flags);
}
