import { availableParallelism } from "node:os";
import { PermanentError } from "../base/errors.ts";
import { createAsyncCache } from "../base/lru-cache.ts";
import type {
  CodeIndex,
  CodeQuery,
  DocumentPassage,
  FileHit,
  RelatedFile,
  SearchOptions,
} from "../domain/code-index.ts";
import type { Embedder } from "../domain/embedder.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { readHitExcerpt } from "./excerpt.ts";
import { buildCorpus, type Corpus } from "./indexing/build.ts";
import type { SearchScope } from "./ranking/locate.ts";
import { readFocusedChanges } from "./recent-changes.ts";
import { RERANK_CANDIDATES, rerankByEmbeddings } from "./rerank.ts";
import { openWorkerPool } from "./threads/pool.ts";
import type { SearchTasks } from "./threads/worker.ts";

export interface CodeSearch {
  /** Indexes a commit. The index reads from the repository, so it is of use for as long as that is open. */
  at(repository: Repository, commit: string): Promise<CodeIndex>;
  close(): Promise<void>;
}

export interface SearchSettings {
  /** A folder for the index alone. Processes may share it. */
  readonly cacheDir: string;
  readonly embedder?: Embedder;
  /** Reports progress, counting only the files that the cache lacks. */
  readonly progress?: (done: number, total: number) => void;
  /** Called when the embedder fails, and an answer is given without it. */
  readonly warn?: (message: string) => void;
}

const DEFAULT_LIMIT = 10;
const MAX_THREADS = 4;
const KEPT_IN_MEMORY = 256 * 2 ** 20;
const HISTORY_PATHS_IN_MEMORY = 100_000;

/** Opens the code search, which indexes commits in worker threads and caches the result on disk and in memory. */
export function openSearch(settings: SearchSettings): CodeSearch {
  const pool = openWorkerPool<SearchTasks>(
    new URL("threads/worker.ts", import.meta.url),
    Math.min(availableParallelism(), MAX_THREADS),
  );
  const indexer = { ...settings, pool };
  const corpora = createAsyncCache<Corpus>(KEPT_IN_MEMORY, ({ packs }) =>
    packs.reduce((sum, { records }) => sum + records.byteLength, 1),
  );
  const histories = createAsyncCache<string[][]>(HISTORY_PATHS_IN_MEMORY, (changes) => 1 + changes.flat().length);

  async function at(repository: Repository, revision: string): Promise<CodeIndex> {
    const commit = await repository.resolve(revision);
    if (!commit) throw new PermanentError(`The repository has no commit named ${JSON.stringify(revision)}.`);
    const { packs, skipped } = await corpora(commit, () => buildCorpus(repository, commit, indexer));
    const snapshot = repository.snapshot(commit);

    async function ranked<Found extends FileHit>(
      byWords: (scope: SearchScope) => Promise<Found[]>,
      query: CodeQuery,
      { limit = DEFAULT_LIMIT, under }: SearchOptions = {},
    ): Promise<Found[]> {
      const { embedder } = settings;
      if (!embedder) return byWords({ limit, under });
      const found = await byWords({ limit: Math.max(limit, RERANK_CANDIDATES), under });
      return (await rerankByEmbeddings(found, query, snapshot, { ...indexer, embedder })).slice(0, limit);
    }

    return {
      skipped,
      locate: (query, options) => ranked((scope) => pool.run("locate", packs, query, scope), query, options),
      async documents(query, options): Promise<DocumentPassage[]> {
        const found = await ranked((scope) => pool.run("passages", packs, query, scope), query, options);
        return Promise.all(
          found.map(async (passage) => ({ ...passage, text: await readHitExcerpt(snapshot, passage) })),
        );
      },
      async related(paths, { limit = DEFAULT_LIMIT, ...options } = {}): Promise<RelatedFile[]> {
        const changes = await histories(commit, () => readFocusedChanges(repository, commit));
        return pool.run("related", packs, changes, paths, { ...options, limit });
      },
      definition: (symbol) => pool.run("definition", packs, symbol),
      callers: (symbol) => pool.run("callers", packs, symbol),
      similar: ({ path, name }) => pool.run("similar", packs, { path, name }),
    };
  }

  return { at, close: pool.close };
}
