import { mostCommon } from "../../../base/collections.ts";
import { PermanentError } from "../../../base/errors.ts";
import { escapeMarkdown, inlineCode } from "../../../base/markdown/markdown.ts";
import { translatorIn } from "../../../domain/language.ts";
import { findValueMismatches } from "../checks/compare-values.ts";
import { unexplainedTokens } from "../checks/constants.ts";
import { isLiteralOf } from "../checks/literals.ts";
import type { FunctionContext } from "../checks/prepare-function.ts";
import { type FunctionReading, readFunction } from "../checks/read-function.ts";
import { CannotRunError } from "../interpreter/ast.ts";
import { type CppSnippet, findClosingBracket, isNumberToken, tokenizeCpp } from "../interpreter/tokens.ts";
import type { RecipeSite } from "../recipe/schema.ts";
import { type BandPattern, trialSpecification } from "../recipe/trial-values.ts";
import { type RecipeVariables, recipeVariablesOf, splitVariable } from "../recipe/variables.ts";
import { filterByPattern } from "../source/patterns.ts";
import { quantitiesOf } from "../ticket/values/shape.ts";
import {
  type CopyContext,
  candidateForms,
  type ItemForm,
  type ItemVariables,
  valueReplacements,
  writeItemCode,
} from "./copy-item.ts";
import { countVariants, type FunctionLayout, functionLayoutOf, isInFrame } from "./layout.ts";
import { frameValues, writeOverrides } from "./overrides.ts";
import type { SiblingRenames } from "./renames.ts";
import { type CommentFilter, rewriteTokens, startsLine, type TokenReplacement, wholeSpan } from "./rewrite-tokens.ts";

export interface FunctionTask extends FunctionContext {
  readonly site: RecipeSite;
  readonly variables: RecipeVariables;
}

/**
 * Copies a sibling function with the variables' items in place of its own, and checks the copy by running it. It throws
 * a `PermanentError` if this sibling cannot serve. `isCommon` tells whether most other siblings have a comment too.
 */
export function copyFunction(
  sibling: FunctionReading,
  renames: SiblingRenames,
  isCommon: (comment: string) => boolean,
  task: FunctionTask,
): FunctionReading {
  const { site, variables, lexicon } = task;
  const { recipe } = lexicon;
  requireSameUnits(sibling, task);
  requirePlausibleValues(sibling, task);
  const layout = functionLayoutOf(sibling);
  if (layout.items.some(({ mentions }) => mentions.some((token) => isInFrame(layout, token))))
    throw new PermanentError("it treats some of its items apart");
  if (new Set(layout.items.map(({ extras }) => extras)).size > 1)
    throw new PermanentError("its items have values of their own that the ticket does not give");
  const writing = { layout, site, recipe };
  const keeps = commentFilter(layout.snippet, isCommon);

  function attempt(items: readonly ItemVariables[], forms: readonly ItemForm[]): FunctionReading | undefined {
    const codes = items.map((item, at) =>
      writeItemCode(item, at, forms[at] as ItemForm, writing, renames.replacements),
    );
    if (codes.includes(undefined)) return undefined;
    const regions = layout.series.map(({ region, gap }, at) => ({
      ...region,
      text: codes.map((each) => each?.[at]).join(gap),
    }));
    const frame = [...regions, ...renames.replacements, ...sharedValues(items, writing, variables)];
    for (const counts of countVariants(layout, items.length)) {
      const text = rewriteTokens(layout.snippet, wholeSpan(layout.snippet), [...frame, ...counts], keeps);
      const reading = readingIfRight(tokenizeCpp(text), { ...task, variables: { ...variables, items } });
      if (reading) return reading;
    }
    return undefined;
  }

  /**
   * Finds a form for an item. It is tried with values that are all different, so that it is right for any item with
   * this pattern of bands.
   */
  function formFor(item: ItemVariables, pattern: BandPattern): ItemForm {
    const [trial] = recipeVariablesOf(trialSpecification(recipe.shape, [pattern]), { top: {}, items: [] }).items as [
      ItemVariables,
    ];
    const distinct = { ...item, values: { ...item.values, ...trial.values, name: item.name }, bands: trial.bands };
    for (const form of candidateForms(distinct, writing)) if (attempt([distinct], [form])) return form;
    throw new PermanentError(`none of its items has a form that suits ${escapeMarkdown(item.name)}`);
  }

  const known = new Map<string, ItemForm>();
  const forms = variables.items.map((item) => {
    const pattern = item.bands.map(({ inclusive }) => inclusive as boolean | null);
    const key = site.run === "list" ? String(pattern.length) : JSON.stringify(pattern);
    const form = known.get(key) ?? formFor(item, pattern);
    known.set(key, form);
    return form;
  });
  const written = attempt(variables.items, forms);
  if (!written) throw new PermanentError("a copy of it does not give the values of the ticket");
  if (new Set(written.items.map(({ extras }) => extras)).size > 1)
    throw new PermanentError("a value that it computes would not follow each item's own");
  requireNoStaleValue(
    written,
    sibling.items.flatMap(({ values }) => Object.values(values).map(({ value }) => value)),
  );
  return written;
}

/** Runs a function, and returns its reading if it gives the variables' values. */
function readingIfRight(snippet: CppSnippet, task: FunctionTask): FunctionReading | undefined {
  try {
    const reading = readFunction(snippet, task.site, task);
    const wrong = findValueMismatches(
      reading,
      task.site,
      task.variables,
      task.lexicon.recipe.shape,
      translatorIn("en"),
    );
    return wrong.length === 0 ? reading : undefined;
  } catch (error) {
    if (error instanceof CannotRunError) return undefined;
    throw error;
  }
}

/** Throws if the code declares other units than the recipe's, since its numbers then mean something else. */
export function requireSameUnits({ snippet }: FunctionReading, { site }: Pick<FunctionTask, "site">): void {
  for (const { is, at, subject = "" } of site.holds) {
    if (is === undefined || at === undefined) continue;
    const other = filterByPattern(snippet.tokens, at).find(({ text }) => new RegExp(at).exec(text)?.[1] !== is);
    if (other) throw new PermanentError(`its ${escapeMarkdown(subject.toLowerCase())} is ${inlineCode(other.text)}`);
  }
}

/**
 * Throws if most values of a quantity are outside the recipe's range. That shows undeclared units, or a member that
 * means something else.
 */
export function requirePlausibleValues({ items }: FunctionReading, { lexicon }: Pick<FunctionTask, "lexicon">): void {
  const quantities = quantitiesOf(lexicon.recipe.shape);
  const typical = new Map<string, boolean[]>();
  for (const [variable, { value }] of items.flatMap(({ values, bands }) =>
    [values, ...bands].flatMap(Object.entries),
  )) {
    const { key } = splitVariable(variable);
    const [least = Number.NaN, greatest = Number.NaN] = quantities[key]?.range ?? [];
    if (!Number.isNaN(least)) typical.set(key, [...(typical.get(key) ?? []), value >= least && value <= greatest]);
  }
  const [odd] = [...typical].find(([, verdicts]) => !mostCommon(verdicts)) ?? [];
  if (odd)
    throw new PermanentError(
      `its ${escapeMarkdown(odd)} is outside the range of the recipe, so it may be in other units`,
    );
}

/** Throws if one of the old values is repeated somewhere else in the function, where it would not follow the ticket. */
export function requireNoStaleValue(written: FunctionReading, theirs: readonly unknown[]): void {
  const stale = unexplainedTokens(written).find(
    (token) =>
      isNumberToken(token) && theirs.some((value) => typeof value === "number" && isLiteralOf(value, token.text)),
  );
  if (stale) throw new PermanentError(`it has its own value ${inlineCode(stale.text)} in a second place`);
}

/**
 * Builds the replacements for the values that the frame sets. It gets the value that most items have, and the others
 * set their own after it.
 */
function sharedValues(
  items: readonly ItemVariables[],
  writing: CopyContext,
  { top }: RecipeVariables,
): TokenReplacement[] {
  const usual = (variable: string): ItemVariables["values"][string] =>
    mostCommon(items.map(({ values }) => values[splitVariable(variable).key] ?? null)) ?? null;
  const shared = [...frameValues(writing)].flatMap(([variable, { values }]) => {
    const found = values[variable];
    return found
      ? valueReplacements({ [variable]: found }, { [splitVariable(variable).key]: usual(variable) }, "item")
      : [];
  });
  const own = valueReplacements(writing.layout.items[0]?.values ?? {}, top, "top");
  return [...shared, ...own, ...writeOverrides(items, usual, writing)];
}

/**
 * Decides which comments a copy keeps: those that explain a struct or that most siblings have, unless they quote a
 * value or a year.
 */
function commentFilter(snippet: FunctionLayout["snippet"], isCommon: (comment: string) => boolean): CommentFilter {
  const { tokens } = snippet;
  const structs = tokens
    .filter(({ text, index }) => text === "struct" && tokens[index + 2]?.text === "{")
    .map(({ index }) => ({ from: index + 2, to: findClosingBracket(tokens, index + 2) }));
  return (comment, next) => {
    const isInStruct =
      next && startsLine(snippet, next) && structs.some(({ from, to }) => from < next.index && next.index <= to);
    return !/\d{3}|\d\.\d/.test(comment) && (isInStruct || isCommon(comment));
  };
}
