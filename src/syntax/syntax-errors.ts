import type { Node } from "web-tree-sitter";
import { truncateAtWord } from "../base/truncate.ts";
import { diffTexts } from "../workspace/diff/file-comparison.ts";
import { endOfLine, startOfLine } from "../workspace/text/lines.ts";
import type { TextSpan } from "./definition.ts";
import type { TopLevelPiece } from "./language.ts";
import { sourceLanguageOf } from "./languages.ts";
import { type Parse, parserFor } from "./parser.ts";
import { type ScannedSource, scanSource } from "./scan.ts";
import { showsSlip, tokensOf } from "./slips.ts";

export interface SyntaxFault {
  readonly line: number;
  readonly excerpt: string;
  /** False if this may be valid code that the grammar lacks. */
  readonly isCertain: boolean;
}

interface FaultOffset {
  readonly offset: number;
  readonly isCertain: boolean;
}

/** Its offsets count from the start of its piece. */
interface ParseError extends TextSpan {
  /** The same for errors that come from the same way of writing, whatever the names and numbers. */
  readonly shape: string;
}

const EXCERPT_LENGTH = 120;
/** How many of a piece's errors are examined for a slip. */
const EXAMINED_ERRORS = 20;

/**
 * Finds the syntax errors that `after` has and `before` had not. Undefined if there is no grammar for this type of
 * file.
 */
export async function findNewSyntaxErrors(
  path: string,
  before: string | undefined,
  after: string,
): Promise<SyntaxFault[] | undefined> {
  const language = sourceLanguageOf(path);
  if (!language) return undefined;
  const old = scanSource(language, before ?? "");
  const now = scanSource(language, after);
  const [was, is] = [lexicalFaults(old), lexicalFaults(now)];
  // One lost brace moves the bounds of every piece after it, and the parser's complaints would only bury it.
  const offsets =
    is.length > was.length
      ? onNewLines(
          was.map((offset) => lineAround(old, offset)),
          is,
          now,
        ).map((offset) => ({ offset, isCertain: !language.hasMacros || was.length === 0 }))
      : await newParseErrors(path, old, now);
  const faults = offsets.map(({ offset, isCertain }) => ({
    line: now.lineAt(offset),
    excerpt: truncateAtWord(lineAround(now, offset).trim(), EXCERPT_LENGTH),
    isCertain,
  }));
  return [...new Map(faults.map((fault) => [fault.line, fault])).values()].sort((one, other) => one.line - other.line);
}

function lineAround({ text }: ScannedSource, offset: number): string {
  return text.slice(startOfLine(text, offset), endOfLine(text, offset));
}

/** Finds the faults that take no grammar to see. */
function lexicalFaults({ language, text, unpaired }: ScannedSource): readonly number[] {
  return language.layoutFaults?.(text) ?? unpaired;
}

function onNewLines(known: readonly string[], offsets: readonly number[], now: ScannedSource): readonly number[] {
  const lines = new Set(known);
  const fresh = offsets.filter((offset) => !lines.has(lineAround(now, offset)));
  return fresh.length > 0 ? fresh : offsets;
}

async function newParseErrors(path: string, old: ScannedSource, now: ScannedSource): Promise<FaultOffset[]> {
  const changed = piecesOnlyIn(now, old);
  if (changed.length === 0) return [];
  const parse = await parserFor(now.language.grammar, path);
  const faulty = changed
    .map((piece) => ({ piece, errors: errorsIn(piece, now, parse) }))
    .filter(({ errors }) => errors.length > 0);
  if (faulty.length === 0) return [];

  // A piece that had errors may have them elsewhere after any edit, so what counts is whether it has more.
  const formerly = new Map(piecesOnlyIn(old, now).map((piece) => [headOf(piece, old), piece]));
  const suspects = faulty.filter(({ piece, errors }) => {
    const former = formerly.get(headOf(piece, now));
    return !former || errorsIn(former, old, parse).length < errors.length;
  });
  if (suspects.length === 0) return [];

  // One more use of an idiom that the grammar never understood is not an error.
  const idioms = new Set(old.pieces.flatMap((piece) => errorsIn(piece, old, parse)).map(({ shape }) => shape));
  const isChanged = changeFinder(old, now);
  const fresh = suspects
    .map(({ piece, errors: all }) => ({ piece, all, errors: all.filter(({ shape }) => !idioms.has(shape)) }))
    .filter(({ errors }) => errors.length > 0);
  return fresh.flatMap(({ piece, all, errors }) => {
    const code = checkableCode(piece, now);
    // No one repair mends two pieces.
    const mostErrorsLeft = fresh.length > 1 ? -1 : all.length - errors.length;
    const isCertain = showsSlip({
      code,
      tokens: parse(code, tokensOf),
      errors: errors.slice(0, EXAMINED_ERRORS),
      terminators: now.language.terminators,
      mostErrorsLeft: now.language.hasMacros ? mostErrorsLeft : undefined,
      isChanged: (offset) => isChanged(piece.start + offset),
      errorsIn: (variant) => parseErrors(variant, now, parse),
    });
    return errors.map(({ start }) => ({ offset: piece.start + start, isCertain }));
  });
}

/** Gives a test of whether the line at an offset is new, or is the last before lines that were added or removed. */
function changeFinder(old: ScannedSource, now: ScannedSource): (offset: number) => boolean {
  const lines = new Set(
    diffTexts(old.text, now.text).hunks.flatMap(({ afterStart, afterCount }) =>
      Array.from({ length: afterCount + 1 }, (_, index) => afterStart + index),
    ),
  );
  return (offset) => lines.has(now.lineAt(offset));
}

function piecesOnlyIn(source: ScannedSource, other: ScannedSource): TopLevelPiece[] {
  const shared = new Set(other.pieces.map(({ start, end }) => other.code.slice(start, end)));
  return source.pieces.filter(({ start, end }) => !shared.has(source.code.slice(start, end)));
}

function headOf({ start, end }: TopLevelPiece, { code }: ScannedSource): string {
  return /^[^{=]*/.exec(code.slice(start, end))?.[0].replace(/\s+/g, "") ?? "";
}

function checkableCode({ start, end }: TopLevelPiece, { code, language }: ScannedSource): string {
  const parsable = language.parsable(code.slice(start, end));
  return language.checkable?.(parsable) ?? parsable;
}

function errorsIn(piece: TopLevelPiece, source: ScannedSource, parse: Parse): ParseError[] {
  return parseErrors(checkableCode(piece, source), source, parse);
}

function parseErrors(code: string, { language }: ScannedSource, parse: Parse): ParseError[] {
  return parse(code, (root) =>
    errorNodes(root)
      .filter((node) => !language.excuses(node, code))
      .map((node) => ({ start: node.startIndex, end: node.endIndex, shape: shapeOf(node, code) })),
  );
}

function errorNodes(root: Node): Node[] {
  const found: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const faultyChildren = node.children.filter((child) => child.hasError);
    // A missing token of a hidden rule shows only as a node that has an error and no child to blame.
    if (node.isError || (node.hasError && faultyChildren.length === 0)) found.push(node);
    for (const child of faultyChildren) pending.push(child);
  }
  return found;
}

function shapeOf(node: Node, code: string): string {
  const before = code.slice(Math.max(0, node.startIndex - EXCERPT_LENGTH), node.startIndex).split(/[\r\n]/);
  const after = code.slice(node.startIndex, node.startIndex + EXCERPT_LENGTH).split(/[\r\n]/);
  const line = `${before.at(-1)}${after[0]}`;
  return `${node.type} ${line.replace(/[\w.]+/g, "x").replace(/\s+/g, "")}`;
}
