import { PermanentError } from "../../base/errors.ts";
import { diffLines, lineOrigins } from "../diff/line-diff.ts";
import { indentOf, lineBodies, lineNumber } from "../text/lines.ts";
import { type EncodedText, joinEncodedTexts, REPLACEMENT_CHARACTER, roundTrips, toEncodedText } from "./codec.ts";
import { findUnencodable, type Repertoire } from "./repertoire.ts";
import { createSlicer, joinEncodedLines, splitEncodedBodies, splitEncodedCharacters } from "./slices.ts";

export interface EncodeLinesOptions {
  readonly path: string;
  /** The line of the file on which the text starts. */
  readonly line: number;
  readonly repertoire: Repertoire;
  /** What the text replaces. */
  readonly old: EncodedText;
  readonly copyOf: (line: string) => EncodedText | undefined;
}

/**
 * Encodes each line of new text, without line ends. A character that cannot be encoded is a `PermanentError` that names
 * it and its line.
 */
export function encodeLines(text: string, { path, line, repertoire, old, copyOf }: EncodeLinesOptions): EncodedText[] {
  const refusal = (index: number, complaint: string): PermanentError =>
    new PermanentError(`${path}, line ${line + index}: line ${index + 1} of the new text has ${complaint}`);

  const misfit = findUnencodable(text, repertoire, old.text + REPLACEMENT_CHARACTER);
  if (misfit) throw refusal(lineNumber(text, misfit.offset) - 1, `${misfit.complaint}. ${misfit.advice}`);

  const wanted = lineBodies(text);
  return reuseOriginalBytes(old, text, repertoire.encoding).map((spelt, index) => {
    const found = spelt ?? copyOf(wanted[index] ?? "");
    if (found) return found;
    throw refusal(index, "U+FFFD, which only stands for bytes that could not be read. Write the text that is meant.");
  });
}

/**
 * Encodes the lines of `text`, without line ends, reusing the bytes of `old` wherever the text is the same. Encoding
 * them afresh would lose invalid bytes and swap the codes of characters that have two. A line is undefined if it holds
 * a U+FFFD that stands for no bytes of `old`.
 */
function reuseOriginalBytes(old: EncodedText, text: string, encoding: string): (EncodedText | undefined)[] {
  const wanted = lineBodies(text);
  if (roundTrips(old, encoding))
    return wanted.map((line) => (line.includes(REPLACEMENT_CHARACTER) ? undefined : toEncodedText(line, encoding)));

  const oldLines = splitEncodedBodies(old, encoding);
  const spellings = new Map(splitEncodedCharacters(old, encoding).map((character) => [character.text, character]));
  const spell = (character: string): EncodedText | undefined =>
    character === REPLACEMENT_CHARACTER ? undefined : (spellings.get(character) ?? toEncodedText(character, encoding));

  const runs: (EncodedText | undefined)[][] = [];
  let next = 0;
  for (const hunk of diffLines(oldLines.map(textOf), wanted)) {
    runs.push(oldLines.slice(next, hunk.beforeStart));
    next = hunk.beforeStart + hunk.beforeCount;
    const replaced = splitEncodedCharacters(
      joinEncodedLines(oldLines.slice(hunk.beforeStart, next), encoding),
      encoding,
    );
    const lines = wanted.slice(hunk.afterStart, hunk.afterStart + hunk.afterCount);
    if (lines.length > 0) runs.push(byCharacter(replaced, lines, spell));
  }
  return [...runs.flat(), ...oldLines.slice(next)];
}

/** Finds the bytes of a line with U+FFFD that was moved or copied from elsewhere in `whole`, at any indentation. */
export function copiedLineFinder(whole: EncodedText, encoding: string): (line: string) => EncodedText | undefined {
  let known: Map<string, EncodedText> | undefined;
  const unindented = (line: EncodedText): [string, EncodedText] => {
    const cutTo = createSlicer(line, encoding);
    cutTo(indentOf(line.text).length);
    const rest = cutTo(line.text.length);
    return [rest.text, rest];
  };
  return (line) => {
    known ??= new Map(
      splitEncodedBodies(whole, encoding)
        .filter(({ text }) => text.includes(REPLACEMENT_CHARACTER))
        .map(unindented),
    );
    const indent = indentOf(line);
    const copy = known.get(line.slice(indent.length));
    return copy && joinEncodedTexts([toEncodedText(indent, encoding), copy]);
  };
}

function byCharacter(
  old: readonly EncodedText[],
  lines: readonly string[],
  spell: (character: string) => EncodedText | undefined,
): (EncodedText | undefined)[] {
  const origins = lineOrigins(old.map(textOf), [...lines.join("\n")]);
  let start = 0;
  return lines.map((line) => {
    const characters = [...line].map((character, index) => old[origins[start + index] ?? -1] ?? spell(character));
    start += characters.length + 1;
    return characters.every((character) => character !== undefined) ? joinEncodedTexts(characters) : undefined;
  });
}

function textOf(passage: EncodedText): string {
  return passage.text;
}
