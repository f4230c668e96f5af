import { posix } from "node:path";
import { escapeRegExp } from "../../base/escape-regexp.ts";
import { pairMovedFiles } from "../../gate/difference.ts";
import { listFirstItems } from "../../gate/result.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { parentFolders } from "../../workspace/repo-config/glob.ts";

/**
 * Holds a model to naming each file that it adds, in what it writes for people. A scratch file looks like any other, so
 * only its author can tell. Returns what the model must mend, if anything.
 */
export async function objectionToNewFiles(
  repository: Repository,
  from: string,
  to: string,
  account: readonly string[],
): Promise<string | undefined> {
  const files = await pairMovedFiles(repository, from, to, await repository.changedFiles(from, to));
  const text = account.join("\n");
  const unnamed = files.filter(({ path, before }) => !before && !namesFile(text, path)).map(({ path }) => path);
  if (unnamed.length === 0) return undefined;
  return (
    `You have not named these new files: ${listFirstItems(unnamed)}. Delete those that are scratch files. ` +
    "Name the others in what you tell people of the change, as `path`, or as `folder/*` for many."
  );
}

export function namesFile(text: string, path: string): boolean {
  const name = posix.basename(path);
  // With no extension a name may be a plain word, such as "out".
  const forms = [name.includes(".") ? name : `${name}\``];
  for (const folder of parentFolders(path).slice(1)) forms.push(`${folder}*`);
  return new RegExp(String.raw`(?<![\w.-])(?:${forms.map(escapeRegExp).join("|")})(?![\w-]|\.\w)`).test(text);
}
