import { inlineCode, type Markdown } from "../../../base/markdown/markdown.ts";
import { foldName } from "../recipe/spelling.ts";
import { alignedBuildsOf, type ElementList, elementsInBuild } from "../sites/lists.ts";

interface NamedList {
  readonly site: string;
  readonly list: ElementList;
}

/** An enum often ends in a count, and an array in a terminator. */
const MOST_END_MARKERS = 2;

/** Reports where two lists that are read by the same index are out of step, as far as their elements' names show. */
export function findListDrift(leader: NamedList, follower: NamedList): Markdown | undefined {
  const lists = `The lists ${inlineCode(leader.site)} and ${inlineCode(follower.site)} do not line up`;
  for (const build of alignedBuildsOf(leader.list, follower.list)) {
    const [one, other] = [elementsInBuild(leader.list, build), elementsInBuild(follower.list, build)];
    const partners = partnersIn(one, other);
    // Names do not always match, so one odd pair proves nothing. Two in a row do.
    const slips = partners.flatMap((partner, index) => (partner === undefined ? [] : [{ index, by: partner - index }]));
    const slip = slips.find(({ by }, at) => by !== 0 && (slips[at + 1]?.by ?? by) !== 0);
    if (slip) {
      const [own, partner] = [one[slip.index], other[slip.index + slip.by]].map((element) =>
        inlineCode(element?.text.slice(0, 60) ?? ""),
      );
      return `${lists}: ${own} has the index ${slip.index}, and ${partner} has ${slip.index + slip.by}.`;
    }
    const surplus = other.length - one.length;
    // A list that a marker line cuts short is not comparable by length.
    if (slips.length === 0 && Math.abs(surplus) > MOST_END_MARKERS)
      return `${lists}: they have ${one.length} and ${other.length} elements.`;
  }
  return undefined;
}

/** For each element of one list, the index of the element that bears its name in the other. */
function partnersIn(one: ElementList, other: ElementList): (number | undefined)[] {
  const [own, theirs] = [ownersOf(one), ownersOf(other)];
  return one.map((element, index) => {
    const name = endingsOf(element.text).find((each) => own.get(each) === index && theirs.get(each) !== undefined);
    return name === undefined ? undefined : theirs.get(name);
  });
}

/** The index of the only element whose names end so. */
function ownersOf(list: ElementList): Map<string, number | undefined> {
  const owners = new Map<string, number | undefined>();
  for (const [index, { text }] of list.entries()) {
    for (const ending of new Set(endingsOf(text))) owners.set(ending, owners.has(ending) ? undefined : index);
  }
  return owners;
}

/** Each name without none, one or more of its prefixes, longest first. A bare number is no name. */
function endingsOf(text: string): string[] {
  return (text.match(/[A-Za-z_]\w*/g) ?? [])
    .flatMap((word) => word.split("_").map((_, from, parts) => foldName(parts.slice(from).join(""))))
    .filter((ending) => /^[A-Z]./.test(ending))
    .sort((one, other) => other.length - one.length);
}
