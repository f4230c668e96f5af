import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { learnRecipe } from "../../agents/cpp-sdb/learn/learn.ts";
import { renderLearnReport } from "../../agents/cpp-sdb/learn/report.ts";
import { REPOSITORY_GUIDES } from "../../agents/cpp-sdb/recipe/load.ts";
import { messageOf, PermanentError } from "../../base/errors.ts";
import { UsageError } from "../../config/usage-error.ts";
import { entryAt, ignoreMissingFile } from "../../workspace/edit/paths.ts";
import { withLocalRepository } from "../../workspace/git/local.ts";
import { findWorkTreeRoot } from "../options.ts";
import { printResult } from "../terminal.ts";

interface LearnOptions {
  readonly repo: string;
  readonly name?: string;
  readonly item?: string;
  readonly out?: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

const RECIPE_FILE = /\.(?:yaml|liquid|md)$/;

/** `aea learn` drafts a recipe from an example commit, and writes it to a folder. */
export async function learnCommand(commit: string, options: LearnOptions): Promise<void> {
  if (options.name !== undefined && !/^[\p{L}\d][\p{L}\w-]*$/u.test(options.name))
    throw new UsageError("--name is a folder's name: use letters, digits, - and _.");
  const { files, findings } = await withLocalRepository(options.repo, (repository) =>
    learnRecipe(repository, commit, options),
  );
  const folder = options.out === undefined ? await folderIn(options.repo, findings.name) : resolve(options.out);
  await writeRecipe(folder, files, options.force ?? false);
  printResult(options, { ...findings, folder }, renderLearnReport(findings, folder));
}

async function folderIn(repo: string, name: string): Promise<string> {
  const root = await findWorkTreeRoot(repo);
  // This refuses a path that a committed symlink leads out of the repository.
  await entryAt(root, `${REPOSITORY_GUIDES}/${name}/recipe.yaml`);
  return join(root, REPOSITORY_GUIDES, name);
}

async function writeRecipe(folder: string, files: ReadonlyMap<string, string>, force: boolean): Promise<void> {
  try {
    const present = (await readdir(folder).catch(ignoreMissingFile)) ?? [];
    if (present.length > 0 && !present.includes("recipe.yaml"))
      throw new PermanentError(`${folder} holds files that are not a recipe. Give an empty or new folder.`);
    if (present.length > 0 && !force)
      throw new PermanentError(
        `There is a recipe in ${folder} already. Give another --name, or replace it with --force.`,
      );
    for (const file of present.filter((each) => RECIPE_FILE.test(each))) await rm(join(folder, file));
    await mkdir(folder, { recursive: true });
    for (const [file, text] of files) await writeFile(join(folder, file), text, { flag: "wx" });
  } catch (error) {
    throw error instanceof PermanentError
      ? error
      : new PermanentError(`The recipe could not be written to ${folder}: ${messageOf(error)}`);
  }
}
