import type { IndexedFile } from "../corpus.ts";
import { firstAtLeast, visitTerm } from "../postings.ts";

/** Each term of a query with its weight. */
export type Terms = ReadonlyMap<number, number>;

const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;

export function rarity(holders: number, all: number): number {
  return Math.log(1 + (all - holders + 0.5) / (holders + 0.5));
}

function frequency(count: number, relativeLength: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relativeLength));
}

/** BM25 of each document, given its length and how often it holds a term. */
export function bm25(
  terms: Terms,
  lengths: readonly number[],
  countIn: (index: number, term: number) => number,
): number[] {
  const usual = sum(lengths) / lengths.length || 1;
  const scores = lengths.map(() => 0);
  for (const [term, weight] of terms) {
    const holders: [index: number, count: number][] = [];
    for (let index = 0; index < lengths.length; index++) {
      const count = countIn(index, term);
      if (count > 0) holders.push([index, count]);
    }
    const worth = weight * rarity(holders.length, lengths.length);
    for (const [index, count] of holders) {
      scores[index] = (scores[index] ?? 0) + worth * frequency(count, (lengths[index] ?? 0) / usual);
    }
  }
  return scores;
}

export function tableScores(
  terms: Terms,
  files: readonly IndexedFile[],
  table: "words" | "nameWords",
  lengthOf: (file: IndexedFile) => number,
): number[] {
  const tables = files.map((file) => file[table]);
  return bm25(terms, files.map(lengthOf), (index, term) => {
    const postings = tables[index];
    return postings ? visitTerm(postings, term) : 0;
  });
}

export function phraseScores(phrases: Terms, files: readonly IndexedFile[]): number[] {
  const lengths = files.map((file) => file.phrases.length);
  return bm25(phrases, lengths, (index, phrase) => {
    const sorted = files[index]?.phrases;
    return sorted && sorted[firstAtLeast(sorted, phrase)] === phrase ? 1 : 0;
  });
}

/** BM25 of each chunk of each file. */
export function chunkScores(terms: Terms, files: readonly IndexedFile[]): Float64Array[] {
  const scored = files.map((file) => ({ file, scores: new Float64Array(file.chunkLengths.length) }));
  const chunks = sum(files.map(({ chunkLengths }) => chunkLengths.length));
  const usual = sum(files.map(({ chunkLengths }) => sum(chunkLengths))) / chunks || 1;
  for (const [term, weight] of terms) {
    let holders = 0;
    const count = (): number => holders++;
    const holding = scored.filter(({ file }) => visitTerm(file.words, term, count) > 0);
    const worth = weight * rarity(holders, chunks);
    for (const { file, scores } of holding) {
      visitTerm(file.words, term, (chunk, times) => {
        scores[chunk] = (scores[chunk] ?? 0) + worth * frequency(times, (file.chunkLengths[chunk] ?? 0) / usual);
      });
    }
  }
  return scored.map(({ scores }) => scores);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function highest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) if (value > most) most = value;
  return most;
}
