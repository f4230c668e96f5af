import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Refusal } from "../domain/errors.ts";
import { unlessMissing } from "../workspace/edit/paths.ts";

/** The top of the working tree that `dir` is in. */
export async function topFolder(dir: string): Promise<string> {
  let folder = await realpath(dir).catch(unlessMissing);
  while (folder && !existsSync(join(folder, ".git"))) folder = dirname(folder) === folder ? undefined : dirname(folder);
  if (!folder) throw new Refusal(`${dir} is not in a git working tree. Name the folder of a clone.`);
  return folder;
}
