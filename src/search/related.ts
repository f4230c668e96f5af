import { countOccurrences, groupBy } from "../base/collections.ts";
import type { RelatedFile, RelatedOptions } from "../domain/code-index.ts";
import { type IndexedFile, isInFolder, type RecordPack, unpackFiles } from "./corpus.ts";
import { counterpartFinder } from "./ranking/graph.ts";
import { rankFiles, type SearchScope } from "./ranking/locate.ts";

interface WeightedLink extends RelatedFile {
  /** Roughly the chance that a change to one file reaches the other. */
  readonly weight: number;
}

const CALLER_WEIGHT = 0.3;
/** What links count for beside a file's match with the ticket, of which the best is 1. */
const LINK_SHARE = 0.2;
const RANKED_FILES = 100;
/** One commit in common is chance. */
const MIN_SHARED_COMMITS = 2;
/** Added to a file's count of commits, so that two of two do not pass for always. */
const UNSEEN_COMMITS = 3;

/**
 * Finds the files that a change to `paths` may reach too: headers and sources first, then the best of their callers and
 * of the files that change with them. `changes` has the paths of each recent commit.
 */
export function findRelatedFiles(
  packs: readonly RecordPack[],
  changes: readonly (readonly string[])[],
  paths: readonly string[],
  { query, limit, under }: RelatedOptions & SearchScope,
): RelatedFile[] {
  const files = unpackFiles(packs).filter(({ path, role }) => role !== "document" && isInFolder(path, under));
  const byPath = new Map(files.map((file) => [file.path, file]));
  const counterpartsOf = counterpartFinder(files);
  const links = paths.flatMap((to, rank) => {
    const file = byPath.get(to);
    if (!file) return [];
    const counterparts = file.role === "source" ? counterpartsOf(file) : [];
    return [
      ...counterparts.map(({ path }): WeightedLink => ({ path, to, link: "counterpart", weight: 1 })),
      ...callersOf(file, counterparts, files),
      ...changedWith(to, changes),
    ]
      .filter(({ path }) => byPath.has(path) && !paths.includes(path))
      .map((link) => ({ ...link, weight: link.weight / Math.sqrt(1 + rank) }));
  });

  const hits = query ? rankFiles(packs, query, { limit: RANKED_FILES, under }) : [];
  const scores = new Map(hits.map(({ path, score }) => [path, score]));
  const matchOf = (path: string): number => (scores.get(path) ?? hits.at(-1)?.score ?? 0) / (hits[0]?.score ?? 1);
  const isCounterpart = ({ link }: RelatedFile): number => Number(link === "counterpart");
  const byWeight = (one: WeightedLink, other: WeightedLink): number =>
    isCounterpart(other) - isCounterpart(one) || other.weight - one.weight;
  return [...groupBy(links, ({ path }) => path)]
    .flatMap(([path, own]) => {
      const weight = matchOf(path) + LINK_SHARE * own.reduce((sum, link) => sum + link.weight, 0);
      const [closest] = own.toSorted(byWeight);
      return closest ? { ...closest, weight } : [];
    })
    .sort(byWeight)
    .slice(0, limit)
    .map(({ path, to, link }) => ({ path, to, link }));
}

/** The sources that use names which only this file and its counterparts define. A name with few users counts most. */
function callersOf(
  file: IndexedFile,
  counterparts: readonly IndexedFile[],
  files: readonly IndexedFile[],
): WeightedLink[] {
  const users = new Map([...file.names.terms].map((term) => [term, new Set<string>()]));
  for (const other of files) {
    if (other === file || other.role !== "source") continue;
    if (!counterparts.includes(other)) for (const term of other.names.terms) users.delete(term);
    for (const term of other.uses.terms) users.get(term)?.add(other.path);
  }
  const shares = new Map<string, number>();
  for (const paths of users.values())
    for (const path of paths) shares.set(path, (shares.get(path) ?? 0) + 1 / paths.size);
  // Each further name adds less, and the sum stays under 1.
  return [...shares].map(([path, share]) => ({
    path,
    to: file.path,
    link: "caller",
    weight: CALLER_WEIGHT * Math.tanh(share),
  }));
}

function changedWith(to: string, changes: readonly (readonly string[])[]): WeightedLink[] {
  const own = changes.filter((paths) => paths.includes(to));
  return [...countOccurrences(own.flat())]
    .filter(([, times]) => times >= MIN_SHARED_COMMITS)
    .map(([path, times]) => ({ path, to, link: "changes-with", weight: times / (own.length + UNSEEN_COMMITS) }));
}
