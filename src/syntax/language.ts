import type { Node } from "web-tree-sitter";
import type { NamedSpan, TextSpan } from "./definition.ts";
import type { Parse } from "./parser.ts";

/** What outlines and the syntax check need to know of one language. */
export interface SourceLanguage {
  readonly extensions: readonly string[];
  /** As in `tree-sitter-NAME.wasm`. */
  readonly grammar: string;
  /** Splits a file into pieces quickly, with no parser. The least it can do is return the whole text as one piece. */
  scan(text: string): SourceScan;
  /** Rewrites source so that the grammar can read it, at the same offsets. */
  parsable(code: string): string;
  /** Rewrites it further for the syntax check alone, which does not mind if names and operators change. */
  checkable?(code: string): string;
  /** Finds the definitions in `root`, which is the tree of `parsable(code)`. */
  definitionsIn(root: Node, code: string): NamedSpan[];
  /** Finds the blocks of tests that are no definitions, such as `it("…", …)`. `code` is as in `SourceScan`. */
  testsIn?(text: string, code: string, parse: Parse): NamedSpan[];
  /** Whether this error in the tree of `code` may be valid code that the grammar does not know. */
  excuses(error: Node, code: string): boolean;
  /** What ends a statement, or the line that opens a block, where the language does not let it be left out. */
  readonly terminators: readonly string[];
  /** Set if a macro can stand for any code, so that less can be concluded from how it looks. */
  readonly hasMacros?: boolean;
  /** For a language in which layout has meaning: the offsets of the lines that break its rules. */
  layoutFaults?(text: string): readonly number[];
  /** For a language whose files are parsed whole: all that the code index needs, from one parse. */
  structure?(text: string, parse: Parse): FileStructure<NamedSpan>;
}

export interface FileStructure<Found> {
  readonly definitions: readonly Found[];
  /** Each as a path with slashes, which starts with `./` or `../` if it is relative to the file. */
  readonly imports: readonly string[];
  /** The text with comments and the insides of strings blanked, at the same offsets. */
  readonly code: string;
}

export interface SourceScan {
  /** The text with all that is not code blanked, at the same offsets. */
  readonly code: string;
  readonly pieces: readonly TopLevelPiece[];
  /** Definitions that need no parser. */
  readonly definitions: readonly NamedSpan[];
  /** The offsets of whatever opens or closes and has no partner. */
  readonly unpaired: readonly number[];
}

/** A stretch of the top level that can be parsed alone. */
export interface TopLevelPiece extends TextSpan {
  /** Every name that it might define; undefined if only the parser can tell. */
  readonly names: readonly string[] | undefined;
  /** A part that defines nothing, and that an outline may leave out. */
  readonly filler?: TextSpan;
  /** A part that defines no class, and that a search for one may leave out. */
  readonly classless?: TextSpan;
}
