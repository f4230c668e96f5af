import type { IndexedFile } from "../corpus.ts";
import { countOf, firstAtLeast, type Postings, unitOf } from "../postings.ts";

/** Each term of a query with its weight. */
export type Terms = ReadonlyMap<number, number>;

/** For each of a query's terms, the documents that hold it and how often: an inverted index of these terms alone. */
export type Matches = ReadonlyMap<number, { readonly documents: number[]; readonly counts: number[] }>;

/** A table without `hits` holds each of its terms once. */
export type Table = Pick<Postings, "terms"> & Partial<Postings>;

/** Each table is one document. */
export function matchesByFile(terms: Terms, tables: readonly Table[]): Matches {
  return matchesIn(terms, tables, (table) => table);
}

/** The chunks of all files are numbered in one row. */
export function matchesByChunk(terms: Terms, files: readonly IndexedFile[]): Matches {
  const firstChunks = [0];
  for (const { chunkEnds } of files) firstChunks.push((firstChunks.at(-1) ?? 0) + chunkEnds.length);
  const tables = files.map(({ words }) => words);
  return matchesIn(terms, tables, (table, chunk) => (firstChunks[table] ?? 0) + chunk);
}

/** File by file, not term by term, so that each table is fetched from memory once. */
function matchesIn(
  terms: Terms,
  tables: readonly Table[],
  documentOf: (table: number, unit: number) => number,
): Matches {
  const lists = [...terms.keys()].map((term) => ({ term, documents: [] as number[], counts: [] as number[] }));
  function collect({ terms: held, hits }: Table, table: number): void {
    for (const { term, documents, counts } of lists) {
      for (let at = firstAtLeast(held, term); at < held.length && held[at] === term; at++) {
        const hit = hits?.[at] ?? 1;
        const document = documentOf(table, unitOf(hit));
        const earlier = documents.at(-1) === document ? counts.pop() : undefined;
        if (earlier === undefined) documents.push(document);
        counts.push((earlier ?? 0) + countOf(hit));
      }
    }
  }
  tables.forEach(collect);
  return new Map(lists.map((list) => [list.term, list]));
}
