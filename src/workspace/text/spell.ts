import { Refusal } from "../../domain/errors.ts";
import { type Passage, UNREADABLE } from "./codec.ts";
import { lineBodies, lineNumber } from "./lines.ts";
import { firstMisfit, type Repertoire } from "./repertoire.ts";
import { respell } from "./respell.ts";

export interface Spelling {
  readonly path: string;
  /** The line of the file on which the text starts. */
  readonly line: number;
  readonly repertoire: Repertoire;
  /** What the text replaces. */
  readonly old: Passage;
  readonly copyOf: (line: string) => Passage | undefined;
}

/** The bytes of each line of new text, without line ends, or a `Refusal` that names the character and its line. */
export function spellLines(text: string, { path, line, repertoire, old, copyOf }: Spelling): Passage[] {
  const refusal = (index: number, complaint: string): Refusal =>
    new Refusal(`${path}, line ${line + index}: line ${index + 1} of the new text has ${complaint}`);

  const misfit = firstMisfit(text, repertoire, old.text + UNREADABLE);
  if (misfit)
    throw refusal(lineNumber(text, misfit.offset) - 1, `${misfit.complaint}. Write it with other characters.`);

  const wanted = lineBodies(text);
  return respell(old, text, repertoire.encoding).map((spelt, index) => {
    const found = spelt ?? copyOf(wanted[index] ?? "");
    if (found) return found;
    throw refusal(index, "U+FFFD, which only stands for bytes that could not be read. Write the text that is meant.");
  });
}
