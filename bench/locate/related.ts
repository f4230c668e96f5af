import type { CodeIndex } from "../../src/domain/code-index.ts";
import type { CodeSearch } from "../../src/search/search.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { type Batch, type Case, isCounted } from "./cases.ts";

/** As many as the coder is shown. */
const FIRST = 6;
const RELATED = 12;
const RELATED_TO_ONE = 8;

export const RELATED_COLUMNS = [
  "Fixes",
  `All in the first ${FIRST}`,
  `With ${RELATED} related`,
  "With as many next sources",
  "Other files found from one",
];

export interface RelatedResult {
  /** Whether each of the three lists holds every file of the fix. */
  readonly complete: readonly boolean[];
  /** For each pair of the fix's files, whether the one is among those related to the other. */
  readonly pairs: readonly boolean[];
}

export async function measureRelated(batches: readonly Batch[], search: CodeSearch): Promise<RelatedResult[]> {
  const results: RelatedResult[] = [];
  for (const { repo, revision, cases } of batches) {
    await withLocalRepository(repo, async (repository) => {
      const index = await search.at(repository, revision);
      for (const each of cases) results.push(await measureCase(index, each));
    });
  }
  return results;
}

async function measureCase(index: CodeIndex, { query, gold }: Case): Promise<RelatedResult> {
  const ranking = (await index.locate(query, { limit: 200 })).map(({ path }) => path);
  const first = ranking.slice(0, FIRST);
  const related = (await index.related(first, { query, limit: RELATED })).map(({ path }) => path);
  const next = ranking.slice(FIRST).filter(isCounted).slice(0, related.length);
  const pairs: boolean[] = [];
  for (const one of gold) {
    const found = (await index.related([one], { limit: RELATED_TO_ONE })).map(({ path }) => path);
    pairs.push(...gold.filter((other) => other !== one).map((other) => found.includes(other)));
  }
  const complete = [[], related, next].map((more) => gold.every((path) => [...first, ...more].includes(path)));
  return { complete, pairs };
}

export function relatedRow(results: readonly RelatedResult[]): string[] {
  const pairs = results.flatMap((result) => result.pairs);
  return [
    results.length,
    ...[0, 1, 2].map((list) => results.filter(({ complete }) => complete[list]).length),
    `${pairs.filter(Boolean).length} of ${pairs.length}`,
  ].map(String);
}
