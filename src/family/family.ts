import { posix } from "node:path";
import { countOccurrences, groupBy } from "../base/collections.ts";
import type { Snapshot } from "../domain/workspace.ts";
import { listsNaming, type MemberList } from "./lists.ts";
import { memberKey, nameFinder } from "./names.ts";
import { isKeptApart, readSourcesNaming } from "./search.ts";
import { findWitnesses, type History, type Witness } from "./witnesses.ts";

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
   * - `apart`: members came here later, or by a tool.
   * - `own`: the sibling's own logic, or another thing of the same name.
   */
  readonly role: "registry" | "some" | "apart" | "own";
}

const LISTS_ASKED_ABOUT = 4;
const REGISTRY_SHARE = 0.3;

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
  const found = history && candidates.size > 0 ? await findWitnesses(history, fullestLists(lists, candidates)) : [];
  // A commit that changed only one of several files with lists did not register a member.
  const listed = new Set(
    lists.filter((list) => shareOf(list, candidates) >= REGISTRY_SHARE).map(({ source }) => source.path),
  );
  const witnesses = found.filter(
    ({ key, paths }) =>
      (candidates.has(key) || key === memberKey(sibling)) &&
      paths.filter((path) => listed.has(path)).length >= Math.min(2, listed.size - 1),
  );
  const isKnown = ({ source }: MemberList): boolean => knownSites.includes(source.path);
  const witnessed = lists.filter((list) => isKnown(list) || witnesses.some((witness) => touches(witness, list)));
  const members = witnessed.length > 0 ? membersOf(witnessed, sibling) : candidates;
  const places = lists.map((list) => {
    const share = shareOf(list, members);
    return {
      list,
      share,
      role: roleOf(list, share, members, isKnown(list) ? [] : witnesses, witnessed.includes(list)),
    };
  });
  return { sibling, members, witnesses, places, ownFiles };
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

/** Chooses the lists whose history is read: full ones, in small files, since those change for few other reasons. */
function fullestLists(lists: readonly MemberList[], members: ReadonlySet<string>): MemberList[] {
  const best = Math.max(...lists.map((list) => shareOf(list, members)));
  const full = lists.filter((list) => shareOf(list, members) >= 0.7 * best);
  const bySize = full.toSorted((one, other) => one.source.text.length - other.source.text.length);
  const paths = new Set([...groupBy(bySize, ({ form }) => form).values()].map(([first]) => first?.source.path));
  return bySize.filter(({ source }) => [...paths].slice(0, LISTS_ASKED_ABOUT).includes(source.path));
}

/** A file that has moved since keeps its name, and a file of that name is not there any more. */
function touches({ paths }: Witness, { source }: MemberList): boolean {
  const tail = (path: string): string => path.split("/").slice(-2).join("/");
  return paths.some((path) => tail(path) === tail(source.path) || path === posix.basename(source.path));
}

function roleOf(
  list: MemberList,
  share: number,
  members: ReadonlySet<string>,
  witnesses: readonly Witness[],
  isWitnessed: boolean,
): Place["role"] {
  const peers = share * members.size;
  if (peers < Math.min(2, members.size) || peers === 0) return "own";
  const held = witnesses.filter(({ key }) => list.members.has(key));
  const came = held.filter((witness) => touches(witness, list));
  if (witnesses.length >= 2 && !isWitnessed) return "apart";
  if (share < REGISTRY_SHARE)
    return share >= 0.1 || came.length > 1 || came.some(({ key }) => key === list.own.key) ? "some" : "own";
  if (witnesses.length < 2) return "registry";
  return came.length >= held.length / 2 && came.length >= witnesses.length / 5 ? "registry" : "some";
}
