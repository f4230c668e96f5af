import type { Lines, Located, Query } from "../../../domain/code-index.ts";
import { filesIn, isUnder, linesOfChunk, type Pack } from "../corpus.ts";
import { chunkScorer, highest } from "./bm25.ts";
import { cluesIn } from "./clues.ts";
import type { Scope } from "./locate.ts";
import { pathWordScores } from "./paths.ts";

/** A passage that matches in a document whose name does too is worth up to half as much again. */
const PATH_SHARE = 0.5;

export function passages(
  packs: readonly Pack[],
  query: Query,
  { limit, under }: Scope,
): (Located & { lines: Lines })[] {
  const documents = filesIn(packs).filter(({ role, path }) => role === "document" && isUnder(path, under));
  const { words } = cluesIn(query);
  const byChunk = chunkScorer(words, documents)(words);
  const byPath = pathWordScores(words, documents);
  const bestPath = highest(byPath) || 1;
  const found = documents.flatMap((file, index) => {
    const boost = 1 + (PATH_SHARE * (byPath[index] ?? 0)) / bestPath;
    return [...(byChunk[index] ?? [])].flatMap((score, chunk) =>
      score > 0 ? { path: file.path, score: score * boost, lines: linesOfChunk(file, chunk) } : [],
    );
  });
  return found.sort((one, other) => other.score - one.score).slice(0, limit);
}
