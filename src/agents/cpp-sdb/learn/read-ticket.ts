import { escapeRegExp } from "../../../base/escape-regexp.ts";
import { normalizeUnicode } from "../../../base/unicode.ts";
import type { Ticket } from "../../../domain/ticket.ts";
import { recipeNamedIn } from "../recipe/match-ticket.ts";
import type { LearnedRecipe } from "./learned-recipe.ts";

/** A ticket's request for one more of a learned kind. */
export interface KindRequest {
  readonly recipe: LearnedRecipe;
  /** The new item's name. Undefined if the ticket does not make it clear. */
  readonly name: string | undefined;
  /** The member to copy: the one that the ticket names, or else the recipe's example. */
  readonly sibling: string;
  /** Whether the ticket has a line such as `Recipe: protocol`. */
  readonly isChosen: boolean;
}

const ADDING = /^(?:add(?:s|ed|ing)?|new|support(?:s|ed|ing)?|implement|init|introduce|추가.*|지원.*|신규|새)$/i;
const FILLER = /^(?:feat|feature|for|the|an?|as|one|more|please|basic|initial|experimental|called|named|주세요|요청)$/i;
/** These show that a summary asks for more than a new item, as in "Add logging to the NEC protocol". */
export const OTHER_WORK =
  /^(?:to|in|into|on|of|when|with|without|from|and|or|not|bug|crash|fix|wrong|remove|rename|tests?|docs?|options?)$/i;
const LIKE = /,? \(?(?:like|similar to|based on) `?([\w+#-]+)`?\)?\.?$/i;
const NAME = /^(?=.*[A-Za-z])[\w-]+$/;

/** Finds the learned recipes that a ticket asks for. Of several kinds that it names, the longest counts. */
export function findKindRequests(recipes: readonly LearnedRecipe[], ticket: Ticket): KindRequest[] {
  const chosen = recipeNamedIn(ticket, recipes);
  const summary = normalizeUnicode(ticket.summary).slice(0, 300);
  const matches = (chosen ? [chosen] : recipes).flatMap((recipe) => {
    const { kind, rest, adds } = splitSummary(summary.replace(LIKE, ""), recipe.kind);
    const name = labelled(ticket, "name|이름") ?? nameIn(rest, recipe.example);
    const mayBeName = name !== undefined || rest.length === 0 || rest.some((word) => /[A-Z\d]/.test(word));
    if (!chosen && !(kind && adds && mayBeName && !rest.some((word) => OTHER_WORK.test(word)))) return [];
    const sibling = labelled(ticket, "like") ?? LIKE.exec(summary)?.[1] ?? recipe.example;
    return [{ kind, request: { recipe, name, sibling, isChosen: chosen !== undefined } }];
  });
  const longest = Math.max(...matches.map(({ kind }) => kind.length));
  return matches.filter(({ kind }) => kind.length === longest).map(({ request }) => request);
}

/** Splits a ticket's summary, or a commit's subject, into the kind that it names and the words that are left. */
export function splitSummary(
  summary: string,
  kinds: readonly string[],
): { kind: string; rest: string[]; adds: boolean } {
  // Korean joins particles to a word, so only Latin letters need a boundary.
  const patternOf = (kind: string): RegExp => new RegExp(`(?<![a-z])${escapeRegExp(kind)}s?[가-힣]*(?![a-z])`, "gi");
  const named = kinds.filter((kind) => patternOf(kind).test(summary)).sort((one, other) => other.length - one.length);
  const words = named
    .reduce((text, kind) => text.replace(patternOf(kind), " "), summary.replace(/\([^()]*\)|\[[^[\]]*\]/g, " "))
    .split(/[\s:,"“”]+|\.$/)
    .filter((word) => word !== "");
  const rest = words.filter((word) => !ADDING.test(word) && !FILLER.test(word));
  return { kind: named[0] ?? "", rest: [...new Set(rest)], adds: words.some((word) => ADDING.test(word)) };
}

/** Takes a single word for the name if it looks like one. Of two, as in "Pisi Linux", either or both may be meant. */
function nameIn(words: readonly string[], example: string): string | undefined {
  const name = words.join(" ").replaceAll("`", "");
  const isMarked = words.some((word) => /[A-Z\d`]/.test(word)) || !/[A-Z]/.test(example);
  return isMarked && NAME.test(name) ? name : undefined;
}

/** Reads the newest line such as `Name: TOML`. */
function labelled({ description, comments }: Ticket, labels: string): string | undefined {
  const pattern = new RegExp(`^[\\s*_-]*(?:${labels})[\\s*_]*:[\\s*\`]*(.*?[^\\s*\`.])[\\s*\`.]*$`, "i");
  const lines = [description, ...comments.map(({ body }) => body)].flatMap((text) => text.split("\n"));
  const values = lines.flatMap((line) => (line.length > 200 ? [] : (pattern.exec(line)?.[1] ?? [])));
  return values.at(-1)?.replace(/\\(?=[^\w\s]|_)/g, "");
}
