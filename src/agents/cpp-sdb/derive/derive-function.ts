import { PermanentError } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { catchReasonSync } from "../catch-reason.ts";
import { unexplainedTokens } from "../checks/constants.ts";
import { readFunction } from "../checks/read-function.ts";
import type { SitePlace } from "../sites/place.ts";
import type { OffsetRange } from "../source/masked-source.ts";
import { copyFunction } from "./copy-function.ts";
import { type NamingContext, planSiblingRenames } from "./renames.ts";
import {
  type DerivedCode,
  deriveFromFirstUsable,
  requireNoSiblingName,
  type SiblingSet,
  sharedConstants,
  usedByOtherSiblings,
} from "./siblings.ts";

/** Derives the function of a site that has `run`, from the nearest sibling that can serve as its model. */
export function deriveFunction(place: SitePlace, siblings: SiblingSet, naming: NamingContext): DerivedCode {
  const task = { ...naming, source: place.source };
  const read = memoize((range: OffsetRange) =>
    catchReasonSync(() => readFunction(siblings.snippetOf(range), naming.site, task)),
  );
  const shareWith = (own: OffsetRange, text: string): number => {
    const others = siblings.nearest.filter((other) => other !== own);
    return others.filter((other) => siblings.textOf(other).includes(text)).length / others.length;
  };

  /** Yields the siblings to try. One that calls what most others do not may be a special case, so it comes last. */
  function* usualFirst(): Generator<OffsetRange> {
    const unusual: OffsetRange[] = [];
    for (const range of siblings.nearest) {
      const sibling = read(range);
      if (typeof sibling === "object" && [...sibling.calls].some((name) => shareWith(range, name) < 0.5))
        unusual.push(range);
      else yield range;
    }
    yield* unusual;
  }

  return deriveFromFirstUsable(place, usualFirst(), (range) => {
    const sibling = read(range);
    if (typeof sibling === "string") throw new PermanentError(sibling);
    const renames = planSiblingRenames(sibling.snippet, naming, usedByOtherSiblings(siblings, range));
    const written = copyFunction(sibling, renames, (comment) => shareWith(range, comment) >= 0.5, task);
    const { snippet, stored } = written;
    const tokens = unexplainedTokens(written);
    requireNoSiblingName(tokens, renames, naming);
    return {
      text: `\n${snippet.text}\n`,
      like: [...renames.theirs.values()],
      constants: sharedConstants({ snippet, tokens, stored }, siblings),
    };
  });
}
