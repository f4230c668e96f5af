import { type CodeIndex, codeQueryOf } from "../../domain/code-index.ts";
import type { Task } from "../../domain/expert.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { relevantExcerpt } from "../toolkit/excerpt.ts";
import { renderFolderListing } from "../toolkit/folder-listing.ts";
import { readTextIfAny } from "../toolkit/reading-tools.ts";

const FILES_NAMED = 8;
const FILES_SHOWN = 3;
const EXCERPT_LINES = 15;
const LAYOUT_ENTRIES = 25;
const README_CHARACTERS = 500;

interface LikelyCode {
  readonly layout: string;
  /** How the README begins, which says what the product is even when search finds nothing. Badges are left out. */
  readonly readme: string;
  readonly shown: readonly { path: string; excerpt: string }[];
  readonly named: readonly string[];
}

type LikelyCodeInput = Pick<Task, "ticket" | "folder"> & { readonly files: Snapshot; index(): Promise<CodeIndex> };

/**
 * Gathers what the classifier's prompt shows of the repository: its layout, its README and the files that match the
 * ticket.
 */
export async function findLikelyCode({ ticket, folder, files, index }: LikelyCodeInput): Promise<LikelyCode> {
  const query = codeQueryOf(ticket);
  const found = await (await index()).locate(query, { limit: FILES_NAMED, under: folder });
  const textOf = async (path: string | undefined): Promise<string> =>
    (path && (await readTextIfAny(files, path))) ?? "";
  const paths = await files.list();
  const readme = await textOf(paths.find((path) => /^readme(\.\w+)?$/i.test(path)));
  const shown = found.slice(0, FILES_SHOWN).map(async ({ path, lines }) => ({
    path,
    excerpt: await relevantExcerpt(path, await textOf(path), `${query.title}\n${query.text}`, lines, EXCERPT_LINES),
  }));
  return {
    layout: renderFolderListing(paths, LAYOUT_ENTRIES),
    readme: readme
      .slice(0, 20 * README_CHARACTERS)
      .replace(/^.*:\/\/.*\s*/gm, "")
      .slice(0, README_CHARACTERS),
    shown: await Promise.all(shown),
    named: found.slice(FILES_SHOWN).map(({ path }) => path),
  };
}
