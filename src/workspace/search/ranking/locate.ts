import type { Located, Query } from "../../../domain/code-index.ts";
import { filesIn, isUnder, linesOfChunk, type Pack } from "../corpus.ts";
import { chunkScores, highest } from "./bm25.ts";
import { cluesIn } from "./clues.ts";
import { mentionScores } from "./paths.ts";

export interface Scope {
  readonly limit: number;
  readonly under?: string;
}

export function locate(packs: readonly Pack[], query: Query, { limit, under }: Scope): Located[] {
  const files = filesIn(packs);
  const clues = cluesIn(query);
  const chunks = chunkScores(clues.words, files);
  const best = highest(chunks.map(highest)) || 1;
  const named = mentionScores(clues.chains, files);
  const found = files.map((file, index) => {
    const own = highest(chunks[index] ?? []);
    const score = (own / best + (named[index] ?? 0) / 2) * (file.role === "source" ? 1 : 0.5);
    return { path: file.path, score, ...(own > 0 && { lines: linesOfChunk(file, chunks[index]?.indexOf(own) ?? 0) }) };
  });
  return found
    .filter(({ path, score }) => score > 0 && isUnder(path, under))
    .sort((one, other) => other.score - one.score)
    .slice(0, limit);
}
