import { z } from "zod";
import { multisetDifference } from "../../../base/collections.ts";
import { PermanentError } from "../../../base/errors.ts";
import { inlineCode } from "../../../base/markdown/markdown.ts";
import type { Model } from "../../../domain/model.ts";
import { type Modification, modificationSchema } from "../../../domain/workspace.ts";
import { chooseMatch, createTextMatcher, type TextMatch } from "../../../workspace/edit/match.ts";
import { endOfLine, startOfLine } from "../../../workspace/text/lines.ts";
import type { WorkspaceAddition } from "../add/addition.ts";
import type { UncoveredList } from "../add/uncovered-lists.ts";
import { classifyConstants, tokensNotInVariables } from "../checks/constants.ts";
import { type CppSnippet, tokenizeCpp } from "../interpreter/tokens.ts";
import { renderCode } from "../recipe/render-template.ts";
import { toTemplateContext } from "../recipe/variables.ts";
import { type MaskedSource, matchesInRange } from "../source/masked-source.ts";
import { askUntilAccepted } from "./ask.ts";
import { describeVariables } from "./describe-variables.ts";
import { excerptOfRange } from "./excerpts.ts";

export type ListExtensionResult = "edited" | "declined" | "failed";

const answerSchema = z.object({ modifications: z.array(modificationSchema) });

/**
 * Lets the model add the new member to a list that has no guide. The model writes template variables and not values,
 * and a guessed number is rejected.
 */
export async function extendList(
  addition: WorkspaceAddition,
  list: UncoveredList,
  member: string,
  model: Model,
): Promise<ListExtensionResult> {
  const { recipe, variables: values, workspace } = addition;
  const { path } = list.source;
  const variables = {
    member: recipe.family?.name,
    path,
    description: recipe.description,
    references: describeVariables(recipe),
    excerpt: excerptOfRange(list.source, list.surroundings),
  };
  const extend = async ({ modifications }: z.infer<typeof answerSchema>): Promise<ListExtensionResult> => {
    if (modifications.length === 0) return "declined";
    const filled = modifications.map((each) =>
      confinedTo(list, {
        ...each,
        new_content: renderCode("in new_content", each.new_content ?? "", toTemplateContext(values), path),
      }),
    );
    if (!filled.some((each) => tokensOf(each.new_content).includes(member)))
      throw new PermanentError(`Name {{ ${variables.member} }}.`);
    for (const modification of filled) requireNoGuess(modification, list, addition);
    await workspace.apply(filled);
    return "edited";
  };
  return askUntilAccepted(model, { prompt: "extend-list", variables, schema: answerSchema }, extend).catch(
    (error: unknown) => {
      if (error instanceof PermanentError) return "failed";
      throw error;
    },
  );
}

function requireNoGuess(
  { path, action, old_content, new_content }: Modification,
  list: UncoveredList,
  addition: WorkspaceAddition,
): void {
  const snippet = tokenizeCpp(new_content ?? "");
  const kept = tokenizeCpp(action === "replace" ? (old_content ?? "") : "").tokens;
  const tokens = multisetDifference(
    tokensNotInVariables(snippet, addition.variables, addition, path),
    kept,
    ({ text }) => text,
  );
  const { stray } = classifyConstants({ snippet, tokens }, entriesOf(list, addition.family));
  if (stray.length === 0) return;
  throw new PermanentError(
    `The new code has ${stray.map(inlineCode).join(", ")}. A value must be a reference, or stand in the same place in every entry.`,
  );
}

/**
 * Splits a list into entries. Each runs from its member to the next one, or from line to line where a member is the
 * first on its line.
 */
function entriesOf({ source, surroundings }: UncoveredList, family: readonly string[]): CppSnippet[] {
  const members = new Set(family);
  const mentions = [...matchesInRange(source.masked, surroundings, /\w+/g)].filter(({ text }) => members.has(text));
  const starts = mentions.flatMap(({ text, start }, index) => {
    const [before, line] = [mentions[index - 1], startOfLine(source.text, start)];
    if (before?.text === text) return [];
    return before && before.start >= line ? start : line;
  });
  const entries = starts.map((start, index) =>
    tokenizeCpp(source.text.slice(start, starts[index + 1] ?? surroundings.end)),
  );
  // Members that fall through to the next one, as `case` labels do, have no code of their own.
  return entries.filter(({ tokens }) => tokens.at(-1)?.text !== ":");
}

function confinedTo({ source, surroundings }: UncoveredList, modification: Modification): Modification {
  const match = quotedBy(modification, source);
  if (match.start < surroundings.start || endOfLine(source.text, match.end - 1) > surroundings.end) {
    throw new PermanentError("That is outside the lines shown.");
  }
  const { action, old_content, new_content } = modification;
  if (action !== "insert" && !(action === "replace" && keepsAll(old_content, new_content))) {
    throw new PermanentError("Only add to the list. Keep everything that is there.");
  }
  return { ...modification, line_start: match.line, line_end: null };
}

function keepsAll(before: Modification["old_content"], after: Modification["new_content"]): boolean {
  const old = tokensOf(before);
  return tokensOf(after).reduce((kept, token) => kept + Number(token === old[kept]), 0) === old.length;
}

function tokensOf(text: Modification["new_content"]): string[] {
  return text?.match(/\w+|\S/g) ?? [];
}

/** Finds the text that a modification quotes, in the one file that it may touch. */
function quotedBy({ path, old_content, line_start }: Modification, source: MaskedSource): TextMatch {
  if (path !== source.path) throw new PermanentError(`Only ${source.path} may be changed here.`);
  const matches = old_content ? createTextMatcher(source.text)(old_content) : [];
  const match = chooseMatch(matches, line_start);
  if (match) return match;
  if (matches.length > 0)
    throw new PermanentError("old_content matches in several places. Give its line as line_start.");
  throw new PermanentError("old_content is not in the file. Copy it from the numbered lines, without the numbers.");
}
