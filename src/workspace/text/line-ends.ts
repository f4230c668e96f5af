import { joinPassages, type Passage, passageOf } from "./codec.ts";
import { lineOrigins } from "./line-diff.ts";
import { lineEndOf, withoutLineEnd } from "./lines.ts";

/**
 * Ends each of the lines that replace `old`. A line that is still there keeps its own line end, a changed one takes
 * that of the line it replaces, and a new one that of the line above.
 */
export function withLineEnds(
  bodies: readonly Passage[],
  old: readonly string[],
  above: string,
  encoding: string,
): Passage {
  const oldBodies = old.map(withoutLineEnd);
  const oldEnds = old.map(lineEndOf);
  const moved = new Map(oldBodies.map((body, index) => [body, oldEnds[index]]));
  const origins = lineOrigins(
    oldBodies,
    bodies.map(({ text }) => text),
  );
  const stays = new Set(origins);

  let [next, lineEnd] = [0, above];
  const lines = bodies.flatMap((body, index) => {
    const origin = origins[index] ?? (stays.has(next) ? undefined : next);
    if (origin !== undefined) next = origin + 1;
    const own = origins[index] === undefined && body.text.trim() !== "" ? moved.get(body.text) : undefined;
    lineEnd = own ?? oldEnds[origin ?? -1] ?? lineEnd;
    return [body, passageOf(lineEnd, encoding)];
  });
  return joinPassages(lines);
}
