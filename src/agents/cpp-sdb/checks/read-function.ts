import { groupBy } from "../../../base/collections.ts";
import { CannotRunError } from "../interpreter/ast.ts";
import { runFunction, type StepBudget } from "../interpreter/interpreter.ts";
import type { CallTrace } from "../interpreter/machine.ts";
import { type CppSnippet, type CppToken, isStringToken, type TokenSpan } from "../interpreter/tokens.ts";
import { type CppValue, type MemoryCell, unknownValue } from "../interpreter/values.ts";
import { unescapeString } from "../recipe/escaping.ts";
import type { RecipeSite, ValueHold } from "../recipe/schema.ts";
import { filterByPattern } from "../source/patterns.ts";
import { type FunctionContext, prepareFunction } from "./prepare-function.ts";
import { listRecordsOf, readListItem, recordNameOf } from "./run-list.ts";
import { readLookupItem } from "./run-lookup.ts";
import { describeEffect, isDiagnostic, type SideEffect, sideEffectsOf } from "./side-effects.ts";

/** What a function gives when it is run, and where each value is written. */
export interface FunctionReading {
  readonly snippet: CppSnippet;
  readonly items: readonly ItemReading[];
  /** The literals and constants that are an index, a count or a loop's limit. */
  readonly structural: ReadonlySet<CppToken>;
  /** Those that end up in a member that the recipe does not name, in a call, or outside the function. */
  readonly stored: ReadonlySet<CppToken>;
  /** The functions that it calls and that were not run. */
  readonly calls: ReadonlySet<string>;
  /** Those of them that are handed a number, which they could change: alone, or in a record, an array or a list. */
  readonly handlers: ReadonlySet<string>;
}

export interface ItemReading {
  readonly name: string;
  /** Every token that names the item. */
  readonly mentions: readonly CppToken[];
  /** By variable, such as `item.Es`. */
  readonly values: Readonly<Record<string, FoundValue>>;
  /** A list's slots, or a lookup's bands. */
  readonly bands: readonly Readonly<Record<string, FoundValue>>[];
  /** The holds of computed members that do not follow from their value. */
  readonly detached: readonly ValueHold[];
  /** All else that the function does for the item: members that the recipe does not name, and calls. */
  readonly extras: string;
  /** What a lookup returns past its last bound. */
  readonly beyond?: TokenSpan;
}

/** An item as one run, or one series of runs, shows it. */
export type RunItem = Omit<ItemReading, "mentions" | "extras"> & { readonly effects?: readonly SideEffect[] };

export interface FoundValue {
  readonly value: string | number | boolean | null;
  /** Where it is written as it stands. Empty if it is computed. */
  readonly tokens: readonly CppToken[];
  /** Whatever went into it. */
  readonly from: readonly CppToken[];
  /** The member that holds it. */
  readonly cell?: MemoryCell;
  /** The expression that returns it. */
  readonly by?: TokenSpan;
}

const MOST_STEPS = 30_000_000;

/**
 * Reads the items and values out of the function of a site that has `run`, by running it. Code that the interpreter
 * cannot follow throws a `CannotRunError`.
 */
export function readFunction(snippet: CppSnippet, site: RecipeSite, surroundings: FunctionContext): FunctionReading {
  const { routine, environment } = prepareFunction(snippet, surroundings);
  const budget: StepBudget = { steps: MOST_STEPS };
  const [structural, stored] = [new Set<CppToken>(), new Set<CppToken>()];
  const [calls, handlers] = [new Set<string>(), new Set<string>()];
  let effects: SideEffect[] = [];
  const run = (values: readonly CppValue[]): CallTrace => {
    const trace = runFunction(routine, values, environment, budget);
    for (const token of trace.structural) structural.add(token);
    for (const { name, values: given } of trace.calls) {
      calls.add(name);
      if (given.some((value) => holdsNumber(value)) && !isDiagnostic(name)) handlers.add(name);
    }
    effects.push(...sideEffectsOf(trace, (value) => recordNameOf(value, site)));
    return trace;
  };

  const mentions = new Map<string, CppToken[]>();
  for (const token of snippet.tokens) {
    const text = tokenTextOf(token, surroundings);
    if (text !== undefined && !mentions.get(text)?.push(token)) mentions.set(text, [token]);
  }
  const { shape } = surroundings.lexicon.recipe;
  const items: ItemReading[] = [];
  const add = (item: RunItem, own: readonly SideEffect[]): void => {
    const found = [item.values, ...item.bands].flatMap((each) => Object.entries(each));
    const variables = new Map(found.flatMap(([variable, { from }]) => from.map((token) => [token, variable] as const)));
    const all = [...(item.effects ?? []), ...own];
    for (const token of all.flatMap(({ tokens }) => tokens)) if (!variables.has(token)) stored.add(token);
    const extras = [...new Set(all.map((effect) => describeEffect(effect, variables)))].sort().join(" ");
    items.push({ ...item, extras, mentions: mentions.get(item.name) ?? [] });
  };
  if (site.run === "list") {
    const records = listRecordsOf(run(routine.parameters.map(() => unknownValue())), site);
    const byItem = groupBy(
      effects.filter(({ tokens }) => tokens.length > 0),
      ({ item }) => item,
    );
    for (const record of records) add(readListItem(record, site), byItem.get(recordNameOf(record, site)) ?? []);
    for (const token of (byItem.get(undefined) ?? []).flatMap(({ tokens }) => tokens)) stored.add(token);
  } else {
    for (const name of mentions.keys()) {
      effects = [];
      const item = readLookupItem(name, routine, run, shape.bands);
      if (item) add(item, effects);
    }
  }
  if (items.length === 0) throw new CannotRunError("running it gives no item");
  // The recipe knows the units that it declares.
  for (const { is, at } of site.holds) {
    if (is !== undefined && at !== undefined && stored.size > 0)
      for (const token of filterByPattern([...stored], at)) stored.delete(token);
  }
  return { snippet, items, structural, stored, calls, handlers };
}

function holdsNumber(value: CppValue, seen = new Set<CppValue>()): boolean {
  if (value.kind === "number") return Boolean(value.value);
  if (value.kind === "pointer") return holdsNumber(value.target, seen);
  if (value.kind !== "aggregate" || seen.has(value)) return false;
  seen.add(value);
  return [...value.members.values(), ...value.cells].some((cell) => holdsNumber(cell.value, seen));
}

/** Returns the text that a string, or an identifier such as a resource's, stands for. */
export function tokenTextOf(token: CppToken, { lexicon }: Pick<FunctionContext, "lexicon">): string | undefined {
  if (!isStringToken(token)) return lexicon.textOf(token.text);
  return unescapeString(token.text.slice(token.text.indexOf('"') + 1, -1), "c");
}
