import { isRegular, joinPassages, type Passage, passageOf, UNREADABLE } from "./codec.ts";
import { lineHunks, lineOrigins } from "./line-diff.ts";
import { indentOf, lineBodies } from "./lines.ts";
import { bodiesOf, charactersOf, cutter, joinLines } from "./passages.ts";

/**
 * The lines of `text`, without line ends, in the bytes they had in `old` wherever they are the same. Encoding them
 * afresh would lose invalid bytes and swap the codes of characters that have two. A line is undefined if it holds a
 * U+FFFD that stands for no bytes of `old`.
 */
export function respell(old: Passage, text: string, encoding: string): (Passage | undefined)[] {
  const wanted = lineBodies(text);
  if (isRegular(old, encoding))
    return wanted.map((line) => (line.includes(UNREADABLE) ? undefined : passageOf(line, encoding)));

  const oldLines = bodiesOf(old, encoding);
  const spellings = new Map(charactersOf(old, encoding).map((character) => [character.text, character]));
  const spell = (character: string): Passage | undefined =>
    character === UNREADABLE ? undefined : (spellings.get(character) ?? passageOf(character, encoding));

  const runs: (Passage | undefined)[][] = [];
  let next = 0;
  for (const hunk of lineHunks(oldLines.map(textOf), wanted)) {
    runs.push(oldLines.slice(next, hunk.beforeStart));
    next = hunk.beforeStart + hunk.beforeCount;
    const replaced = charactersOf(joinLines(oldLines.slice(hunk.beforeStart, next), encoding), encoding);
    const lines = wanted.slice(hunk.afterStart, hunk.afterStart + hunk.afterCount);
    if (lines.length > 0) runs.push(byCharacter(replaced, lines, spell));
  }
  return [...runs.flat(), ...oldLines.slice(next)];
}

/** Finds the bytes of a line with U+FFFD that was moved or copied from elsewhere in `whole`, at any indentation. */
export function copiesFrom(whole: Passage, encoding: string): (line: string) => Passage | undefined {
  let known: Map<string, Passage> | undefined;
  const unindented = (line: Passage): [string, Passage] => {
    const cutTo = cutter(line, encoding);
    cutTo(indentOf(line.text).length);
    const rest = cutTo(line.text.length);
    return [rest.text, rest];
  };
  return (line) => {
    known ??= new Map(
      bodiesOf(whole, encoding)
        .filter(({ text }) => text.includes(UNREADABLE))
        .map(unindented),
    );
    const indent = indentOf(line);
    const copy = known.get(line.slice(indent.length));
    return copy && joinPassages([passageOf(indent, encoding), copy]);
  };
}

function byCharacter(
  old: readonly Passage[],
  lines: readonly string[],
  spell: (character: string) => Passage | undefined,
): (Passage | undefined)[] {
  const origins = lineOrigins(old.map(textOf), [...lines.join("\n")]);
  let start = 0;
  return lines.map((line) => {
    const characters = [...line].map((character, index) => old[origins[start + index] ?? -1] ?? spell(character));
    start += characters.length + 1;
    return characters.every((character) => character !== undefined) ? joinPassages(characters) : undefined;
  });
}

function textOf(passage: Passage): string {
  return passage.text;
}
