import type { Unit } from "../notation/units.ts";

/** One thing that a ticket says, as it was written: nothing is converted or checked yet. */
export type Statement =
  | { readonly kind: "field"; readonly key: string; readonly text: string }
  | { readonly kind: "list"; readonly names: readonly string[] }
  | { readonly kind: "units"; readonly units: readonly Unit[] }
  | Value
  /** An item's name on its own, which may answer a question. */
  | { readonly kind: "name"; readonly name: string }
  | Unread
  /** The label of numbers that the recipe has no use for. */
  | { readonly kind: "unused"; readonly label: string };

export interface Value {
  readonly kind: "value";
  readonly key: string;
  /** Blank where a band is named and its value is not. */
  readonly text: string;
  /** From a header or a unit row. */
  readonly unit?: string;
  readonly item?: string;
  /** The ticket says in so many words that it holds for every item. */
  readonly forAll?: boolean;
  readonly range?: string;
}

/** Text that seems to be about a value and was not understood. */
export interface Unread {
  readonly kind: "unread";
  readonly text: string;
  /**
   * `data` stands where only data would; a `correction` has words like "should" or "wrong"; a `band` has a bound and
   * a value; a `mention` only names an item.
   */
  readonly seems: "data" | "correction" | "remark" | "band" | "mention";
  /** Its numbers that could be values. */
  readonly numbers?: readonly string[];
}

/** What the headings above a table or a line say it is about. */
export interface Subject {
  /** For ranges that name none. */
  readonly rangeUnit?: string;
  readonly items?: readonly string[];
  readonly forAll?: boolean;
  /** The items come from a line of values, which only more of their bands can continue. */
  readonly forBandsOnly?: boolean;
  readonly range?: string;
  readonly keys?: readonly string[];
  readonly unit?: string;
}
