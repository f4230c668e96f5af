import { readFile } from "node:fs/promises";
import { z } from "zod";
import { messageOf, PermanentError } from "../../base/errors.ts";
import { type Modification, modificationSchema } from "../../domain/workspace.ts";
import { createEditor } from "../../workspace/edit/editor.ts";
import { createFolderStorage } from "../../workspace/edit/folder-storage.ts";
import { withEncodingDetection } from "../../workspace/text/snapshot.ts";
import { openWorkingTree } from "../../workspace/working-tree.ts";

const batchSchema = z.object({ modifications: z.array(modificationSchema) });

/** `aea edit` applies the modifications in a JSON file to a working tree, all or none. */
export async function editCommand(file: string, options: { repo: string }): Promise<void> {
  console.log(await editWorkingTree(options.repo, await readModifications(file)));
}

/** Applies modifications to a working tree, all or none, and says which files were edited. */
export async function editWorkingTree(dir: string, modifications: readonly Modification[]): Promise<string> {
  const { root, files } = await openWorkingTree(dir);
  try {
    await createEditor(createFolderStorage(root), withEncodingDetection(files, "checked-out")).apply(modifications);
  } catch (error) {
    throw error instanceof PermanentError ? new PermanentError(`${error.message}\nNo file was changed.`) : error;
  }
  const paths = [...new Set(modifications.map(({ path }) => path))];
  return paths.length > 0 ? `Edited ${paths.join(", ")}.` : "There were no modifications to apply.";
}

async function readModifications(file: string): Promise<Modification[]> {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new PermanentError(`${file} could not be read as JSON in UTF-8: ${messageOf(error)}`);
  }
  const parsed = batchSchema.safeParse(json);
  if (parsed.success) return parsed.data.modifications;
  throw new PermanentError(`${file} must hold {"modifications": [...]}.\n${z.prettifyError(parsed.error)}`);
}
