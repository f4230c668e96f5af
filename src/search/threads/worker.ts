import { cachedPack } from "../corpus.ts";
import { pruneDiskCache, readCacheEntries, writeCacheEntries } from "../disk-cache.ts";
import type { indexFiles } from "../indexing/index-files.ts";
import { rankFiles, rankPassages } from "../ranking/locate.ts";
import { findRelatedFiles } from "../related.ts";
import { findCallers, findSimilarFunctions, findSymbolDefinitions } from "../symbols.ts";
import { serveWorkerTasks } from "./serve.ts";

/** What a worker can be asked to do. Each is a function of its arguments alone, so any worker will do. */
const TASKS = {
  cachedPack,
  // A query that finds all in the cache does not wait for the decoders to load.
  indexFiles: async (...args: Parameters<typeof indexFiles>) =>
    (await import("../indexing/index-files.ts")).indexFiles(...args),
  prune: pruneDiskCache,
  readEntries: readCacheEntries,
  writeEntries: writeCacheEntries,
  locate: rankFiles,
  related: findRelatedFiles,
  passages: rankPassages,
  definition: findSymbolDefinitions,
  callers: findCallers,
  similar: findSimilarFunctions,
};

export type SearchTasks = typeof TASKS;

serveWorkerTasks(TASKS);
