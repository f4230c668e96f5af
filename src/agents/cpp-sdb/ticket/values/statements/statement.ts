import type { CellDoubt, LineBlock } from "../../../../../attachments/block.ts";
import type { PhysicalUnit } from "../../notation/units.ts";

/** One thing that a ticket says, as it was written: nothing is converted or checked yet. */
export type TicketStatement =
  /** `isColumn` if it stands in a column of a table, as that row's. */
  | { readonly kind: "field"; readonly key: string; readonly text: string; readonly isColumn?: boolean }
  | { readonly kind: "list"; readonly names: readonly string[] }
  | { readonly kind: "units"; readonly units: readonly PhysicalUnit[] }
  | ValueStatement
  /** An item's name on its own: a heading, a row with no values, or the answer to a question. */
  | { readonly kind: "name"; readonly name: string }
  /** Text that was not taken to the letter: it had a footnote mark, or stood for several names. */
  | { readonly kind: "interpreted"; readonly text: string; readonly as: string }
  | UnreadStatement
  | UnusedStatement;

/** Where something stands in its description, comment or file. Tables, rows and columns count from 0. */
export type ValuePlace =
  | { readonly sentence: string }
  | { readonly table: number; readonly row: number; readonly column: number; readonly heading: string };

export interface ValueStatement {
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
  readonly place?: ValuePlace;
}

/** Numbers of a table that the recipe has no use for, by their heading. */
export interface UnusedStatement {
  readonly kind: "unused";
  readonly table: number;
  readonly heading: string;
  readonly texts: readonly string[];
  /** The heading is one that the recipe does not know, and not one that it lists as unused. */
  readonly isUnknown: boolean;
  /** The items whose thickness one of the numbers could limit, were it given nowhere else. */
  readonly mayLimit: readonly string[];
}

/** Text that seems to be about a value and was not understood. */
export interface UnreadStatement {
  readonly kind: "unread";
  readonly text: string;
  /**
   * `data` stands where only data would; a `correction` has words like "should" or "wrong"; a `limit` could bound a band;
   * a `strength` has a number that could be one; a `mention` only names an item.
   */
  readonly seems: "data" | "correction" | "limit" | "strength" | "remark" | "mention";
  /** Why it is in doubt, if that lies in where it stands and not in its words. */
  readonly doubt?: LineBlock["doubt"] | CellDoubt | "quoted";
  /** Its numbers that could be values. */
  readonly numbers?: readonly string[];
  /** Its numbers that could bound a band. */
  readonly limits?: readonly string[];
  /** The same in the recipe's unit. Undefined stands for one that has no unit. */
  readonly lengths?: readonly (number | undefined)[];
  /** The items that it is about, as far as that is known. */
  readonly items?: readonly string[];
  /** The table that it is a part of. */
  readonly table?: number;
  /** What stands over it in that table. */
  readonly heading?: string;
}

/** What the headings above a table or a line say it is about. */
export interface CaptionSubject {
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
