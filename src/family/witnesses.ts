import type { PastEdit, Repository } from "../workspace/git/repository.ts";
import type { MemberList } from "./lists.ts";
import { nameFinder } from "./names.ts";

/** The commits behind a tree. */
export interface History {
  /** The latest commits that changed these files, newest first. */
  edits(paths: readonly string[], limit: number): Promise<PastEdit[]>;
  /** The files that each of these commits added or changed. */
  paths(commits: readonly string[]): Promise<ReadonlyMap<string, readonly string[]>>;
}

/** A commit that added a member. */
export interface Witness {
  readonly key: string;
  readonly name: string;
  readonly commit: string;
  readonly paths: readonly string[];
}

const COMMITS_READ = 300;
const WITNESSES = 12;
/** A commit that adds more members or changes more files is an import or a reorganisation. */
const MOST_MEMBERS = 3;
const MOST_FILES = 150;

export function historyOf(repository: Repository, commit: string): History {
  return {
    edits: (paths, limit) => repository.pastEdits(commit, paths, limit),
    paths: (commits) => repository.touchedPaths(commits),
  };
}

/** Finds the commits that brought the latest members and the sibling into these lists, newest first. */
export async function findWitnesses(history: History, lists: readonly MemberList[]): Promise<Witness[]> {
  const edits = await history.edits([...new Set(lists.map(({ source }) => source.path))], COMMITS_READ);
  const names = new Map(lists.flatMap(({ entries }) => entries.map(({ key, name }) => [key, name] as const)));
  const finders = [...names].map(([key, name]) => ({ key, name, find: nameFinder(name) }));
  const arrivals = new Map<string, Omit<Witness, "paths"> | undefined>();
  for (const { id, added, removed } of edits.toReversed()) {
    const folded = added.toLowerCase().replace(/[-_. ]/g, "");
    const named = finders.filter(
      ({ key, find }) => !arrivals.has(key) && folded.includes(key) && find(added).length > 0,
    );
    const fresh = named.filter(({ find }) => find(removed).length === 0);
    for (const { key } of named) arrivals.set(key, undefined);
    // Where both `ac` and `ac160` seem new, the longer one is.
    const members = fresh.filter(({ key }) => !fresh.some((other) => other.key !== key && other.key.includes(key)));
    if (members.length <= MOST_MEMBERS)
      for (const { key, name } of members) arrivals.set(key, { key, name, commit: id });
  }
  const found = [...arrivals.values()].filter((arrival) => arrival !== undefined).reverse();
  const chosen = found.filter(({ key }, index) => index < WITNESSES || key === lists[0]?.own.key);
  const touched = await history.paths([...new Set(chosen.map(({ commit }) => commit))]);
  return chosen
    .map((arrival) => ({ ...arrival, paths: touched.get(arrival.commit) ?? [] }))
    .filter(({ paths }) => paths.length <= MOST_FILES);
}
