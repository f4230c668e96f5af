import type { IndexedFile } from "../corpus.ts";
import { type Matches, matchesByChunk, matchesByFile, type Table, type Terms } from "./matches.ts";

const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;

export function rarity(holders: number, all: number): number {
  return Math.log(1 + (all - holders + 0.5) / (holders + 0.5));
}

function frequency(count: number, relativeLength: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relativeLength));
}

/** BM25 of each document. The documents are numbered as in `lengths`. */
function bm25(terms: Terms, matches: Matches, lengths: readonly number[]): Float64Array {
  const usual = sum(lengths) / lengths.length || 1;
  const scores = new Float64Array(lengths.length);
  for (const [term, weight] of terms) {
    const { documents = [], counts = [] } = matches.get(term) ?? {};
    const worth = weight * rarity(documents.length, lengths.length);
    for (let at = 0; at < documents.length; at++) {
      const document = documents[at] ?? 0;
      scores[document] = (scores[document] ?? 0) + worth * frequency(counts[at] ?? 0, (lengths[document] ?? 0) / usual);
    }
  }
  return scores;
}

export function fileScores(
  terms: Terms,
  tables: readonly Table[],
  lengths = tables.map((table) => table.terms.length),
): number[] {
  return Array.from(bm25(terms, matchesByFile(terms, tables), lengths));
}

/** Scores each chunk of each file by some of `all` the terms, which are looked up once. */
export function chunkScorer(all: Terms, files: readonly IndexedFile[]): (terms: Terms) => Float64Array[] {
  const matches = matchesByChunk(all, files);
  const lengths: number[] = [];
  for (const { chunkLengths } of files) for (const length of chunkLengths) lengths.push(length);
  return (terms) => {
    const scores = bm25(terms, matches, lengths);
    let end = 0;
    return files.map(({ chunkLengths }) => {
      end += chunkLengths.length;
      return scores.subarray(end - chunkLengths.length, end);
    });
  };
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at] ?? 0;
  return total;
}

export function highest(values: ArrayLike<number>): number {
  let most = 0;
  for (let at = 0; at < values.length; at++) most = Math.max(most, values[at] ?? 0);
  return most;
}
