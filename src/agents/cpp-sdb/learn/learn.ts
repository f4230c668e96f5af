import { stringify } from "yaml";
import { PermanentError } from "../../../base/errors.ts";
import type { Site } from "../../../family/draft.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import { draftByRecipe, TRIAL_NAME } from "./draft-by-recipe.ts";
import { readExampleCommit, shortId } from "./example-commit.ts";
import { type ExampleSites, findExampleSites, findItem } from "./example-sites.ts";
import { findKindWords } from "./kind-words.ts";

export const SAMPLE_TICKET = "sample-ticket.md";

export interface LearnOptions {
  /** The recipe's name. */
  readonly name?: string | undefined;
  /** The name of the item that the commit adds. */
  readonly item?: string | undefined;
}

/** What the recipe's author is told. Plain data, as `--json` prints it. */
export interface LearnFindings extends Omit<ExampleSites, "sites"> {
  readonly name: string;
  readonly commit: string;
  readonly isMerge: boolean;
  readonly item: string;
  readonly kind: readonly string[];
  /** What a ticket for one more would get, on that commit. */
  readonly sites: readonly Pick<Site, "path" | "line" | "state">[];
}

/** Learns a recipe from a commit that added one more of a kind, and tries it. `files` is its folder; nothing is written. */
export async function learnRecipe(
  repository: Repository,
  revision: string,
  wishes: LearnOptions = {},
): Promise<{ files: ReadonlyMap<string, string>; findings: LearnFindings }> {
  const commit = await readExampleCommit(repository, revision);
  const item = wishes.item ?? findItem(commit);
  if (item === undefined) throw nothingOfAKind(commit.id, "no new name runs through its changes");
  const { sites, unnamed, leftOut } = findExampleSites(commit, item);
  if (sites.length === 0) throw nothingOfAKind(commit.id, `it adds "${item}" to no file that was there`);

  const kind = findKindWords(commit, item, wishes.name);
  const name = wishes.name ?? (kind[0] ?? "").replaceAll(" ", "-");
  const recipe = { kind, example: item, sites: [...sites], unnamed: [...unnamed] };
  const trial = await draftByRecipe({ ...recipe, name }, repository.snapshot(commit.id), {
    name: TRIAL_NAME,
    sibling: item,
  });
  const heading = `# Learned from ${shortId(commit.id)}. Add to \`kind\` any other words that your tickets use.\n`;
  return {
    files: new Map([
      ["recipe.yaml", heading + stringify({ ...recipe, unnamed: unnamed.length > 0 ? unnamed : undefined })],
      [SAMPLE_TICKET, `# Add the ${item} ${kind[0]}\n\n- Name: ${item}\n`],
    ]),
    findings: {
      name,
      commit: commit.id,
      isMerge: commit.isMerge,
      item,
      kind,
      sites: trial.sites.map(({ path, line, state }) => ({ path, line, state })),
      unnamed,
      leftOut,
    },
  };
}

function nothingOfAKind(id: string, reason: string): PermanentError {
  return new PermanentError(
    `${shortId(id)} does not seem to add one more of a kind: ${reason}. Name a commit that does, or give the new item's name with --item.`,
  );
}
