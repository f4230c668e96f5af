import type { Snapshot } from "../../../domain/workspace.ts";
import { blockEnd } from "../../../family/blocks.ts";
import { type Draft, type DraftRequest, draftMember, type Site } from "../../../family/draft.ts";
import { findName } from "../../../family/names.ts";
import { lineAt, lineIndexAt, parseSource, type Source } from "../../../family/source.ts";
import type { LearnedRecipe, UnnamedList } from "./learned-recipe.ts";

/** The name with which a recipe is tried. */
export const TRIAL_NAME = "NextOne";

export type KindDraftRequest = Pick<DraftRequest, "name" | "sibling">;

/**
 * Drafts one more of a learned kind from today's files. The recipe vouches for its sites, so one for which the engine
 * finds nothing is left open. `base` is the tree before the change, if `files` already holds some of it.
 */
export async function draftByRecipe(
  recipe: LearnedRecipe,
  files: Snapshot,
  request: KindDraftRequest,
  base = files,
): Promise<Draft> {
  const draft = await draftMember({ ...request, files, knownSites: recipe.sites });
  const covered = new Set(draft.sites.map(({ path }) => path));
  const missed = recipe.sites
    .filter((path) => !covered.has(path))
    .map((path) => missedSite(path, recipe, files, request));
  const unnamed = recipe.unnamed.map((list) => unnamedSite(list, request.sibling, files, base));
  return { ...draft, sites: [...draft.sites, ...(await Promise.all([...missed, ...unnamed])).flat()] };
}

async function missedSite(
  path: string,
  { example }: LearnedRecipe,
  files: Snapshot,
  request: KindDraftRequest,
): Promise<Site[]> {
  const source = await readSource(files, path);
  if (!source || findName(source.text, request.name).length > 0) return [];
  const [span] = [request.sibling, example].flatMap((name) => findName(source.text, name));
  if (!span) return [];
  const line = lineIndexAt(source, span.start);
  return [
    openSite(
      source,
      line,
      line,
      source.text.slice(span.start, span.end),
      "The recipe names this file, and no list was found in it.",
    ),
  ];
}

/** Such a list is open until it has grown. */
async function unnamedSite(
  { file, under }: UnnamedList,
  sibling: string,
  files: Snapshot,
  base: Snapshot,
): Promise<Site[]> {
  const [now, before] = await Promise.all(
    [files, base].map(async (tree) => {
      const source = await readSource(tree, file);
      // A length in the heading changes with each new row.
      const first = source?.lines.findIndex(({ code }) => code.replace(/\d+/g, "") === under.replace(/\d+/g, "")) ?? -1;
      return source && first >= 0 ? { source, first, last: blockEnd(source, first) } : undefined;
    }),
  );
  if (!now || !before || now.last - now.first > before.last - before.first) return [];
  return [
    openSite(
      now.source,
      now.first,
      now.last,
      sibling,
      "The recipe says that each item has a row here, without its name.",
    ),
  ];
}

function openSite(source: Source, first: number, last: number, member: string, note: string): Site {
  const place = { path: source.path, line: first + 1 };
  const code = source.text.slice(lineAt(source, first).start, lineAt(source, last).end);
  return { ...place, state: "open", note, code, example: { ...place, member } };
}

async function readSource(files: Snapshot, path: string): Promise<Source | undefined> {
  const read = await files.read(path);
  return read && parseSource(path, read.text);
}
