/** A range of text. Offsets count characters; `end` is just past the last one. */
export interface TextSpan {
  readonly start: number;
  readonly end: number;
}

/** A range of lines. They count from 1, and both ends belong to the range. */
export interface LineSpan {
  readonly startLine: number;
  readonly endLine: number;
}

/**
 * Structs, unions, records, interfaces and traits are classes. A `type` is an alias. A `suite` or a `test` is a block
 * that a call or a macro opens, named by its title.
 */
export type DefinitionKind = "function" | "method" | "class" | "enum" | "type" | "macro" | "region" | "suite" | "test";

export interface NamedSpan extends TextSpan {
  /** Qualified as written, and by the classes whose bodies hold it. */
  readonly name: string;
  readonly kind: DefinitionKind;
  /** A function's parameters and qualifiers, which keep overloads apart. */
  readonly signature?: string;
}

export interface Definition extends NamedSpan, LineSpan {}
