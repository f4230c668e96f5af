import { groupBy } from "../base/collections.ts";
import type { TextDifference } from "../workspace/diff/file-comparison.ts";
import { listsNaming, type MemberList } from "./lists.ts";
import { findName, memberKey } from "./names.ts";
import { findNewNames } from "./new-names.ts";
import { isKeptApart } from "./search.ts";
import { parseSource, type Source } from "./source.ts";

export interface EditedFile extends TextDifference {
  readonly path: string;
}

/** A name that a change adds to lists which were there before. */
export interface NewMember {
  readonly name: string;
  readonly key: string;
  /** As they stand after the change. */
  readonly lists: readonly JoinedList[];
}

export interface JoinedList extends MemberList {
  /** The keys of the members that it had before. */
  readonly others: ReadonlySet<string>;
}

/** Of a change with more new names than this, those in the most places are looked at. */
const MOST_NAMES = 10;

/** Finds the members that a change adds, those in the most lists first. It reads nothing but the changed files. */
export function findNewMembers(edited: readonly EditedFile[]): NewMember[] {
  const files = edited.filter(({ path, newLines }) => !isKeptApart(path, newLines.slice(0, 20).join("")));
  const found = files.flatMap((file) => findNewNames(file).map((each) => ({ ...each, file })));
  const sources = new Map<EditedFile, Source>();

  function listsGaining(name: string, file: EditedFile, lines: readonly number[]): JoinedList[] {
    const source = sources.get(file) ?? parseSource(file.path, file.newLines.join(""));
    sources.set(file, source);
    return listsNaming(source, name, new Set(lines))
      .map((list) => ({ ...list, others: formerMembers(list, file) }))
      .filter(({ others }) => others.size >= 2);
  }

  return [...groupBy(found, ({ name }) => memberKey(name))]
    .sort(([, one], [, other]) => other.length - one.length)
    .slice(0, MOST_NAMES)
    .map(([key, places]) => {
      const name = (places.find((place) => /[A-Z].*[a-z]/.test(place.name)) ?? places[0])?.name ?? key;
      return {
        name,
        key,
        lists: [...groupBy(places, ({ file }) => file)].flatMap(([file, own]) =>
          listsGaining(
            name,
            file,
            own.map(({ line }) => line),
          ),
        ),
      };
    })
    .filter(({ lists }) => lists.length > 0)
    .sort((one, other) => other.lists.length - one.lists.length);
}

/** A line that holds several entries counts as added when it gains one, so its entries are looked up in the old lines. */
function formerMembers({ members, entries, own }: MemberList, file: EditedFile): Set<string> {
  const removed = file.hunks
    .flatMap(({ beforeStart, beforeCount }) => file.oldLines.slice(beforeStart, beforeStart + beforeCount))
    .join("");
  const added = entries.filter(({ line, name }) => isAddedLine(file, line) && findName(removed, name).length === 0);
  const fresh = new Set([own, ...added].map(({ key }) => key));
  return new Set([...members].filter((key) => !fresh.has(key)));
}

function isAddedLine({ hunks }: TextDifference, line: number): boolean {
  return hunks.some(({ afterStart, afterCount }) => line >= afterStart && line < afterStart + afterCount);
}
