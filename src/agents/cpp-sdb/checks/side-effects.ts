import type { CallTrace } from "../interpreter/machine.ts";
import type { CppToken } from "../interpreter/tokens.ts";
import type { CppValue } from "../interpreter/values.ts";

/** Something that a function does beside giving the recipe's values, with the constants that it does it with. */
export interface SideEffect {
  readonly name: string;
  readonly tokens: readonly CppToken[];
  /** The item whose record a call is handed. */
  readonly item?: string;
}

const CONSTANT = /^(?:L?"|\.?\d|true$|false$|[A-Z][A-Z\d_]+$|k[A-Z])/;

/**
 * Lists a run's calls of code that was not run, and what it sets outside itself. `recordNameOf` recognises an item's record.
 */
export function sideEffectsOf(
  { calls, outside }: CallTrace,
  nameIn: (value: CppValue) => string | undefined,
): SideEffect[] {
  const constantsIn = (values: readonly CppValue[]): CppToken[] =>
    values
      .flatMap((value) => (nameIn(value) === undefined ? originTokensOf(value) : []))
      .filter(({ text }) => CONSTANT.test(text));
  const called = calls
    // A call with one text loads or converts that text.
    .filter(({ name, values }) => !isDiagnostic(name) && !(values.length === 1 && values[0]?.kind === "text"))
    .map(({ name, values }) => ({ name, tokens: constantsIn(values), item: values.map(nameIn).find(Boolean) }));
  const set = outside.flatMap((value) =>
    value.kind === "aggregate" ? [...value.members.values()].map((cell) => cell.value) : value,
  );
  const tokens = constantsIn(set.filter((value) => value.kind !== "aggregate" || value.cells.length === 0));
  return [...called, { name: "", tokens }];
}

export function isDiagnostic(call: string): boolean {
  return /assert|verify|trace|printf|^log|messagebox|debug/i.test(call);
}

/** Returns the literals and named constants that a value comes from. */
export function originTokensOf(value: CppValue): CppToken[] {
  if (value.kind === "number") return [...value.from];
  if (value.kind !== "aggregate") return value.kind === "text" && value.at ? [value.at] : [];
  const parts = [...value.members.values(), ...value.cells];
  return parts.length > 0 ? parts.flatMap((cell) => originTokensOf(cell.value)) : value.at ? [value.at] : [];
}

/**
 * Describes an effect so that the text is the same whichever item has it. A token that is one of the item's values is
 * shown as its variable.
 */
export function describeEffect({ name, tokens }: SideEffect, variables: ReadonlyMap<CppToken, string>): string {
  return `${name}(${[...new Set(tokens.map((token) => variables.get(token) ?? token.text))].join(", ")})`;
}
