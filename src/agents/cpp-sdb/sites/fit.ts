import type { Grammar, Part } from "./grammar.ts";
import type { Squeezed } from "./squeeze.ts";

const NAME_OR_NUMBER = /-?\d[\d.]*(?:[eE][+-]?\d+)?\w*|\w+/y;
const FREE_TEXT = /(?:[^"\\]|\\.){1,1000}/y;

/**
 * The offset at which code stops being something that the template could have written; undefined if it is.
 * A line may hold several elements, and a last element may lack its separator.
 */
export function departure(grammar: Grammar, squeezed: Squeezed, separator = ""): number | undefined {
  const text = squeezed.text.endsWith(separator) ? squeezed.text : squeezed.text + separator;
  let furthest = 0;

  // All ways through the grammar are followed at once, as a set of offsets, so that nothing backtracks.
  function follow(parts: Grammar, from: readonly number[]): number[] {
    let offsets = [...from];
    for (const part of parts) {
      if (offsets.length === 0) break;
      offsets = [...new Set(step(part, offsets))];
      for (const offset of offsets) furthest = Math.max(furthest, offset);
    }
    return offsets;
  }

  function step(part: Part, from: readonly number[]): number[] {
    switch (part.kind) {
      case "text":
        return from.filter((at) => text.startsWith(part.text, at)).map((at) => at + part.text.length);
      case "space":
        return from.map((at) => (text[at] === " " ? at + 1 : at));
      case "value":
        return from.flatMap((at) => endsOfValue(text, at, part.free ? FREE_TEXT : NAME_OR_NUMBER));
      case "choice":
        return part.options.flatMap((option) => follow(option, from));
      case "repeat": {
        const reached = new Set(from);
        for (let fresh = from; fresh.length > 0; ) {
          fresh = follow(part.body, fresh).filter((at) => !reached.has(at));
          for (const at of fresh) reached.add(at);
        }
        return [...reached];
      }
    }
  }

  const ends = follow(separator ? [{ kind: "repeat", body: grammar }] : grammar, [0]);
  if (ends.includes(text.length) || ends.includes(squeezed.text.length)) return undefined;
  return squeezed.origins[furthest] ?? squeezed.origins.at(-1) ?? 0;
}

function endsOfValue(text: string, at: number, value: RegExp): number[] {
  const pattern = new RegExp(value);
  pattern.lastIndex = at;
  return Array.from({ length: pattern.exec(text)?.[0].length ?? 0 }, (_, index) => at + index + 1);
}
