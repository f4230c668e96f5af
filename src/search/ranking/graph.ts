import { posix } from "node:path";
import { type IndexedFile, linesOfChunk } from "../corpus.ts";
import { isHeader } from "../file-roles.ts";
import { importResolver, moduleOf, sharedFolders } from "../imports.ts";
import { visitAll } from "../postings.ts";
import { highest } from "./bm25.ts";
import type { RankingSignal, SignalScaler } from "./signals.ts";

export type GraphSignal = "imported" | "called" | "paired" | "tested" | "folder";

/** One of the files that the ticket points at most. */
interface Seed {
  readonly file: IndexedFile;
  /** From 1. */
  readonly rank: number;
  readonly chunks: Float64Array;
}

type Shares = Map<IndexedFile, number>;

const SEEDS = 10;
const TEST_AFFIX = /^test_|[._-]?(?:[Uu]nit)?(?:[Tt]ests?|spec)$/g;

/**
 * Scores files by their links to the best matches: imports, calls, headers, tests and folders. A fault often lies one
 * step from where the ticket saw it.
 */
export function graphSignals(
  files: readonly IndexedFile[],
  scores: RankingSignal,
  chunks: readonly Float64Array[],
  scale: SignalScaler,
): Record<GraphSignal, RankingSignal> {
  const matches = files
    .map((file, index) => ({ file, score: scores[index] ?? 0, chunks: chunks[index] ?? new Float64Array() }))
    .filter(({ score }) => score > 0)
    .sort((one, other) => other.score - one.score);
  const seedsAmong = (role: IndexedFile["role"]): Seed[] =>
    matches
      .filter(({ file }) => file.role === role)
      .slice(0, SEEDS)
      .map((match, index) => ({ ...match, rank: index + 1 }));
  const signalOf = (shares: Shares): RankingSignal => files.map((file) => shares.get(file) ?? 0);
  const sources = seedsAmong("source");
  const namesakesOf = namesakeFinder(files);
  return {
    imported: scale(signalOf(spread(sources, importResolver(files)))),
    called: scale(signalOf(calledBy(sources, files)).map(Math.sqrt)),
    paired: signalOf(spread(sources, counterpartFinder(files))),
    tested: signalOf(spread(seedsAmong("test"), ({ path }) => namesakesOf(path, (other) => !isHeader(other)))),
    folder: scale(folderScores(sources, files)),
  };
}

/** Each seed's weight goes to its neighbours, and the more it has, the less to each. */
function spread(seeds: readonly Seed[], neighboursOf: (file: IndexedFile) => Iterable<IndexedFile>): Shares {
  const shares: Shares = new Map();
  for (const { file, rank } of seeds) {
    const neighbours = [...neighboursOf(file)].filter((neighbour) => neighbour !== file);
    for (const neighbour of neighbours) add(shares, neighbour, 1 / rank / Math.sqrt(neighbours.length));
  }
  return shares;
}

/** The files that define what the best-matching part of each seed uses. */
function calledBy(seeds: readonly Seed[], files: readonly IndexedFile[]): Shares {
  const weights = new Map<number, number>();
  for (const seed of seeds) for (const term of usedByBestChunk(seed)) add(weights, term, 1 / seed.rank);
  const homes = new Map([...weights.keys()].map((term) => [term, new Set<IndexedFile>()]));
  for (const file of files) for (const term of file.names.terms) homes.get(term)?.add(file);
  const shares: Shares = new Map();
  for (const [term, definers] of homes) {
    for (const file of definers) add(shares, file, (weights.get(term) ?? 0) / definers.size ** 2);
  }
  return shares;
}

function usedByBestChunk({ file, chunks }: Seed): Set<number> {
  const { start, end } = linesOfChunk(file, chunks.indexOf(highest(chunks)));
  const overlaps = file.outline().definitions.map(({ startLine, endLine }) => startLine <= end && endLine >= start);
  const terms = new Set<number>();
  visitAll(file.uses, (term, unit) => overlaps[unit - 1] && terms.add(term));
  visitAll(file.names, (term) => terms.delete(term));
  return terms;
}

/** Returns a function that finds the header of a source, or the source of a header. */
export function counterpartFinder(files: readonly IndexedFile[]): (file: IndexedFile) => IndexedFile[] {
  const namesakesOf = namesakeFinder(files);
  return ({ path }) => namesakesOf(path, (other) => isHeader(other) !== isHeader(path));
}

/**
 * Returns a function that finds the sources with a file's name, as a header shares it with its source and a test with
 * its subject. Of several, the nearest is meant.
 */
function namesakeFinder(
  files: readonly IndexedFile[],
): (path: string, fits: (other: string) => boolean) => IndexedFile[] {
  const nameOf = (path: string): string => posix.basename(moduleOf(path)).replace(TEST_AFFIX, "").toLowerCase();
  const sources = files.filter(({ role }) => role === "source").map((file) => ({ file, name: nameOf(file.path) }));
  return (path, fits) => {
    const wanted = nameOf(path);
    const namesakes = sources.filter(({ file, name }) => name === wanted && fits(file.path)).map(({ file }) => file);
    const nearest = highest(namesakes.map((file) => sharedFolders(file.path, path)));
    return namesakes.filter((file) => sharedFolders(file.path, path) === nearest);
  };
}

/**
 * Scores files by the good matches in their folder. Several say more than the best one alone, so the first ranks weigh
 * nearly the same.
 */
function folderScores(seeds: readonly Seed[], files: readonly IndexedFile[]): RankingSignal {
  const votes = new Map<string, number>();
  for (const { file, rank } of seeds) add(votes, posix.dirname(file.path), 1 / (2 + rank));
  return files.map(({ path }) => votes.get(posix.dirname(path)) ?? 0);
}

function add<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}
