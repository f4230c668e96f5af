import { countOccurrences } from "../base/collections.ts";
import { memoize } from "../base/memoize.ts";
import type { Snapshot } from "../domain/workspace.ts";
import { listsNaming, type MemberList } from "./lists.ts";
import { findName } from "./names.ts";
import { type EditedFile, findNewMembers, type NewMember } from "./new-members.ts";
import { isKeptApart, readSourcesNaming } from "./search.ts";
import type { Source } from "./source.ts";
import { findWitnesses, type History } from "./witnesses.ts";

/** A list that holds nearly all of a family, and not the member that a change adds to it. */
export interface Omission {
  readonly name: string;
  readonly list: MemberList;
  /** How many of the other members the list holds, and how many there are. */
  readonly held: number;
  readonly others: number;
}

type Keys = ReadonlySet<string>;

const FEWEST_OTHERS = 5;
const NEARLY_ALL = 0.8;
/** Each new member costs a search of the tree. */
const MOST_MEMBERS = 3;
const MOST_FILES = 10_000;
/** Where more files than this have a list of one form without the new member, each has a list for its own ends. */
const MOST_COPIES = 3;
/** Two settings files often share this many keys, and one of them gains another that the second does not need. */
const FEW_KEYS = 20;
/** A name that stands in a file more often than this is an everyday word there. */
const MOST_MENTIONS = 40;

/** The form of a declaration: a type or a keyword, and then the name, perhaps with its class. */
const DECLARATION = /^(?!case |return |import |export )(?:[\w:<>*&]+ )+[*&]?(?:\w+::)?\w*…\w*[(:;]/;

/** Finds the lists that a change has left out. `files` is the tree after the change, and `history` that of its base. */
export async function findOmissions(
  edited: readonly EditedFile[],
  files: Snapshot,
  history: History,
): Promise<Omission[]> {
  const members = findNewMembers(edited).filter((member) => familiesOf(member).length > 0);
  const omissions: Omission[] = [];
  for (const member of members.slice(0, MOST_MEMBERS)) {
    const families = familiesOf(member);
    const lacking = (await findListsNear(member, families, files)).flatMap((list) =>
      omissionFrom(list, member, families),
    );
    omissions.push(...(await keptByHand(withoutCopies(lacking), member, history)));
  }
  return omissions;
}

/** The sets of members that the new one has joined: those in most of its lists, and those of each list. */
function familiesOf({ lists }: NewMember): Keys[] {
  const counts = countOccurrences(lists.flatMap(({ others }) => [...others]));
  const usual = new Set([...counts].filter(([, count]) => 2 * count > lists.length).map(([key]) => key));
  return [usual, ...lists.map(({ others }) => others)].filter(({ size }) => size >= FEWEST_OTHERS);
}

/** Finds the lists of the tree that hold one of the two members which most often stand beside the new one. */
async function findListsNear({ lists }: NewMember, families: readonly Keys[], files: Snapshot): Promise<MemberList[]> {
  const entries = lists.flatMap(({ entries, others }) => entries.filter(({ key }) => others.has(key)));
  const counts = countOccurrences(entries.map(({ key }) => key));
  // A short name turns up in many files that have nothing to do with the family.
  const rank = (key: string): number => (counts.get(key) ?? 0) * Math.min(key.length, 6);
  const [first, ...rest] = entries.toSorted((one, other) => rank(other.key) - rank(one.key));
  if (!first) return [];
  const second = rest.find(({ key }) => key !== first.key) ?? first;
  const paths = (await files.list()).filter((path) => !isKeptApart(path));
  const sources = await readSourcesNaming(files, nearestFiles(paths, lists[0]?.source.path ?? ""), first.name);
  return sources
    .filter((source) => !isKeptApart(source.path, source.text) && families.some(mayHold(source)))
    .flatMap((source) => {
      const rare = [first, second].filter(({ name }) => findName(source.code, name).length <= MOST_MENTIONS);
      const found = rare.flatMap(({ name }) => listsNaming(source, name));
      return found.filter((list, index) => !found.slice(0, index).some((earlier) => overlaps(earlier, list)));
    });
}

/** Of a very large tree, only the files that share the most folders with the changed one are searched. */
function nearestFiles(paths: readonly string[], changed: string): readonly string[] {
  if (paths.length <= MOST_FILES) return paths;
  const folders = changed.split("/");
  const shared = memoize((path: string) => `${path}/`.split("/").findIndex((name, depth) => name !== folders[depth]));
  return paths.toSorted((one, other) => shared(other) - shared(one)).slice(0, MOST_FILES);
}

/** A quick test of whether a file names nearly all of a family at all. */
function mayHold({ code }: Source): (family: Keys) => boolean {
  const folded = code.toLowerCase().replace(/[-_. ]/g, "");
  return (family) => [...family].filter((key) => folded.includes(key)).length >= NEARLY_ALL * family.size;
}

function overlaps({ entries }: MemberList, { own }: MemberList): boolean {
  return entries.some(({ start }) => start === own.start);
}

function omissionFrom(list: MemberList, { name, key, lists }: NewMember, families: readonly Keys[]): Omission[] {
  const { members, entries, source } = list;
  const heldOf = (family: Keys): number => [...members].filter((each) => family.has(each)).length;
  const family = families.find(
    (each) => heldOf(each) >= Math.max(FEWEST_OTHERS, NEARLY_ALL * each.size, members.size / 2),
  );
  if (!family || members.has(key)) return [];
  if (isArgumentList(list) || isLookalike(list, lists)) return [];
  // An entry need not begin as the others do, so any mention among them counts.
  if (findName(source.code.slice(entries[0]?.start, entries.at(-1)?.end), name).length > 0) return [];
  return [{ name, list, held: heldOf(family), others: family.size }];
}

function isArgumentList({ form, source, entries }: MemberList): boolean {
  const start = entries[0]?.start ?? 0;
  return form === "…," && /\w ?\(\s*$/.test(source.code.slice(Math.max(0, start - 80), start));
}

/** Whether a list only resembles one that the member joined, and serves another class or another configuration. */
function isLookalike(list: MemberList, joined: readonly MemberList[]): boolean {
  const twin = joined.find(({ form }) => withoutClass(form) === withoutClass(list.form));
  if (!twin) return false;
  // A name is declared once, so the same declarations elsewhere are not this member's.
  if (DECLARATION.test(list.form)) return true;
  const isFewKeys = list.members.size < FEW_KEYS && !/["']/.test(list.form);
  return isFewKeys && joined.length === 1 && twin.source.path !== list.source.path;
}

function withoutClass(form: string): string {
  return form.replace(/\w+::/g, "");
}

function withoutCopies(omissions: readonly Omission[]): Omission[] {
  const filesWith = (form: string): number =>
    new Set(omissions.filter(({ list }) => list.form === form).map(({ list }) => list.source.path)).size;
  return omissions.filter(({ list }) => filesWith(list.form) <= MOST_COPIES);
}

/** Leaves out the files that none of the commits which added their members changed. A tool fills those, or a release does. */
async function keptByHand(omissions: readonly Omission[], { lists }: NewMember, history: History): Promise<Omission[]> {
  if (omissions.length === 0) return [];
  const smallest = lists.toSorted((one, other) => one.source.text.length - other.source.text.length).slice(0, 2);
  const witnesses = await findWitnesses(history, smallest, lists, () => true);
  return omissions.filter(({ list }) => {
    const held = witnesses.filter(({ key }) => list.members.has(key));
    return held.length < 2 || held.some(({ paths }) => paths.includes(list.source.path));
  });
}
