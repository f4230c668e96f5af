import { posix } from "node:path";
import { countOccurrences, groupBy } from "../base/collections.ts";
import type { Snapshot } from "../domain/workspace.ts";
import { listsNaming, type MemberList } from "./lists.ts";
import { memberKey, nameFinder } from "./names.ts";
import { isKeptApart, readSourcesNaming } from "./search.ts";
import { lineAt } from "./source.ts";
import { findWitnesses, type History, touches, type Witness } from "./witnesses.ts";

/** The members that stand in the same lists as a sibling, and the places that name it. */
export interface Family {
  readonly sibling: string;
  /** The keys of the other members. */
  readonly members: ReadonlySet<string>;
  readonly witnesses: readonly Witness[];
  readonly places: readonly Place[];
  /** The files whose path names the sibling. */
  readonly ownFiles: readonly string[];
}

export interface Place {
  readonly list: MemberList;
  /** The part of the other members that the list holds, from 0 to 1. */
  readonly share: number;
  /**
   * - `registry`: members are registered here.
   * - `some`: some are, so a new one may be.
   * - `recent`: the latest members are, though the sibling is not. The list's `own` is one of them.
   * - `apart`: members came here later, or by a tool.
   * - `own`: the sibling's own logic, or another thing of the same name.
   */
  readonly role: "registry" | "some" | "recent" | "apart" | "own";
}

const FILES_ASKED_ABOUT = 3;
const MOST_KINDS = 60;
const REGISTRY_SHARE = 0.3;
export const NEARLY_ALL = 0.85;
const MOST_PARTIAL_LISTS = 10;
const LATEST_MEMBERS = 4;
const TEST_FILE = /(?:^|[/_.])(?:tests?|specs?)[/_.]/i;

/** Finds a sibling's family. `knownSites` are files in which members are known to be registered, as a recipe's are. */
export async function findFamily(
  files: Snapshot,
  sibling: string,
  history?: History,
  knownSites: readonly string[] = [],
): Promise<Family> {
  const find = nameFinder(sibling);
  const paths = (await files.list()).filter((path) => !isKeptApart(path));
  const ownFiles = paths.filter((path) => find(path).length > 0);
  const own = new Set(ownFiles);
  const sources = await readSourcesNaming(
    files,
    paths.filter((path) => !own.has(path)),
    sibling,
  );
  const lists = sources
    .filter(({ path, text }) => !isKeptApart(path, text))
    .flatMap((source) => listsNaming(source, sibling));

  const candidates = membersOf(lists, sibling);
  const isMember = (key: string): boolean => candidates.has(key) || key === memberKey(sibling);
  const listed = lists.filter((list) => shareOf(list, candidates) >= REGISTRY_SHARE / 2);
  const witnesses = history ? await findWitnesses(history, centralLists(listed), listed, isMember) : [];
  const isKnown = ({ source }: MemberList): boolean => knownSites.includes(source.path);
  const witnessed = lists.filter((list) => isKnown(list) || witnesses.some((each) => touches(each, list.source.path)));
  const members = witnessed.length > 0 ? membersOf(witnessed, sibling) : candidates;
  const kinds = new Set(witnessed.map(({ source }) => posix.extname(source.path)));
  const places = lists.map((list): Place => {
    const share = shareOf(list, members);
    if (share * members.size < Math.min(2, Math.max(1, members.size - 1))) return { list, share, role: "own" };
    if (witnesses.length < 2 || witnessed.includes(list))
      return { list, share, role: roleOf(list, share, isKnown(list) ? [] : witnesses) };
    // Such a list may be younger than the commits, or be filled by the commit after them.
    const isFullSource = share >= 0.5 && kinds.has(posix.extname(list.source.path));
    return { list, share, role: isFullSource ? "some" : "apart" };
  });
  const recent = await recentPlaces(files, new Set(paths), sibling, members, witnesses);
  return { sibling, members, witnesses, places: inFileOrder(withoutTables([...places, ...recent])), ownFiles };
}

/** The names that stand beside the sibling in many kinds of list. Copies of one list, as in twenty themes, count once. */
function membersOf(lists: readonly MemberList[], sibling: string): Set<string> {
  const kinds = [...groupBy(lists, ({ form }) => form).values()];
  const counts = countOccurrences(kinds.flatMap((kind) => [...new Set(kind.flatMap(({ members }) => [...members]))]));
  counts.delete(memberKey(sibling));
  const most = [...counts.values()].reduce((one, other) => Math.max(one, other), 0);
  return new Set([...counts].filter(([, count]) => count >= Math.max(Math.min(2, most), most / 3)).map(([key]) => key));
}

function shareOf(list: MemberList, members: ReadonlySet<string>): number {
  return [...list.members].filter((key) => members.has(key)).length / Math.max(1, members.size);
}

/**
 * Chooses the lists whose history is read: those most like the others, in small files, which change for few other
 * reasons. A few are unlike the first, since a bundled library may have a family of its own with the same sibling.
 */
function centralLists(lists: readonly MemberList[]): MemberList[] {
  const byLength = lists.toSorted((one, other) => other.members.size - one.members.size);
  const kinds = [...groupBy(byLength, ({ form }) => form).values()]
    .flatMap((kind) => kind.slice(0, 1))
    .slice(0, MOST_KINDS);
  const ranked = kinds
    .map((list) => ({ list, likeness: kinds.reduce((sum, other) => sum + likenessOf(list, other), 0) }))
    .sort((one, other) => other.likeness - one.likeness)
    .map(({ list }) => list);
  const camps = groupBy(ranked, (list) => likenessOf(list, ranked[0] ?? list) >= 0.6);
  const sources = [...camps.values()].flatMap((camp) =>
    [...new Set(camp.map(({ source }) => source))]
      .slice(0, 2 * FILES_ASKED_ABOUT)
      .sort((one, other) => one.text.length - other.text.length)
      .slice(0, FILES_ASKED_ABOUT),
  );
  return lists.filter(({ source }) => sources.includes(source));
}

function likenessOf(one: MemberList, other: MemberList): number {
  const common = [...one.members].filter((key) => other.members.has(key)).length;
  return common / (one.members.size + other.members.size - common);
}

function roleOf(list: MemberList, share: number, witnesses: readonly Witness[]): Place["role"] {
  const held = witnesses.filter(({ key }) => list.members.has(key));
  const came = held.filter((witness) => touches(witness, list.source.path));
  const isCurrent = came.some((witness) => witnesses.indexOf(witness) < 6);
  const isUsual = isCurrent && came.length >= Math.max(2, held.length / 2);
  if (share >= NEARLY_ALL && isCurrent) return "registry";
  if (share >= REGISTRY_SHARE) return isUsual || witnesses.length < 2 ? "registry" : "some";
  if (share >= REGISTRY_SHARE / 2 && isUsual) return "registry";
  return share >= REGISTRY_SHARE / 3 || isUsual ? "some" : "own";
}

function inFileOrder(places: readonly Place[]): Place[] {
  const byFile = groupBy(places, ({ list }) => list.source.path);
  return [...byFile.values()].flatMap((inFile) => inFile.sort((one, other) => one.list.own.line - other.list.own.line));
}

/**
 * Lists that hold only some members are tables of cases, if they are in tests or of tests, or a file has many alike. One
 * stands for all.
 */
function withoutTables(places: readonly Place[]): Place[] {
  const isTest = ({ list: { source, own } }: Place): boolean =>
    [source.path, /\S*\/\S*/.exec(lineAt(source, own.line).code)?.[0] ?? ""].some((path) => TEST_FILE.test(path));
  const tables = groupBy(places, (place) => `${place.list.source.path} ${isTest(place) ? "" : place.list.form}`);
  return [...tables.values()].flatMap((table) => {
    const partial = table.filter(({ role, share }) => role !== "own" && role !== "apart" && share < NEARLY_ALL);
    if (partial.length <= MOST_PARTIAL_LISTS && !table.some(isTest)) return table;
    const [fullest] = partial.toSorted((one, other) => other.share - one.share);
    return table.map(
      (place): Place => (partial.includes(place) ? { ...place, role: place === fullest ? "some" : "own" } : place),
    );
  });
}

/** The lists that lack the sibling, but hold most members, and that the latest of them entered as they came. */
async function recentPlaces(
  files: Snapshot,
  paths: ReadonlySet<string>,
  sibling: string,
  members: ReadonlySet<string>,
  witnesses: readonly Witness[],
): Promise<Place[]> {
  const latest = witnesses.filter(({ key }) => members.has(key)).slice(0, LATEST_MEMBERS);
  const places: Place[] = [];
  for (const [index, witness] of latest.slice(0, -1).entries()) {
    const others = latest.slice(index + 1).filter(({ commit }) => commit !== witness.commit);
    const shared = witness.paths.filter((path) => paths.has(path) && others.some((other) => touches(other, path)));
    for (const source of await readSourcesNaming(files, shared, witness.name)) {
      if (isKeptApart(source.path, source.text)) continue;
      for (const list of listsNaming(source, witness.name)) {
        const share = shareOf(list, members);
        const isNew = !latest.slice(0, index).some(({ key }) => list.members.has(key));
        const isShared = others.some(({ key }) => list.members.has(key)) && !list.members.has(memberKey(sibling));
        if (share >= 0.5 && isNew && isShared) places.push({ list, share, role: "recent" });
      }
    }
  }
  return places;
}
