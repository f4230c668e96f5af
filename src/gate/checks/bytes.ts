import { findByteHarm } from "../../workspace/byte-harm/byte-harm.ts";
import { isRegularFileMode, SUBMODULE_MODE } from "../../workspace/git/listing.ts";
import type { ChangedFile } from "../../workspace/git/repository.ts";
import { gitAttributesReader } from "../../workspace/repo-config/gitattributes.ts";
import type { ComparedSnapshots, FileDifference } from "../difference.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults } from "../result.ts";

const LFS_POINTER = /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n/;

/** Checks that the change keeps encodings, line ends, untouched bytes, file modes and Git LFS pointers. */
export async function checkBytes(
  files: readonly FileDifference[],
  { before, after }: ComparedSnapshots,
): Promise<GateCheck> {
  const attributesOf = gitAttributesReader(before);
  const faults: string[] = [];
  for (const file of files) {
    const fault = modeFault(file) ?? lfsFault(file, (await attributesOf(file.path)).get("filter") === "lfs");
    faults.push(
      ...(fault ? [fault] : (await findByteHarm(file.path, before, after, file)).map(({ message }) => message)),
    );
  }
  return checkFromFaults("Bytes and modes", faults, "Encodings, line ends, untouched bytes and file modes are kept.");
}

function modeFault({ path, before, after }: ChangedFile): string | undefined {
  const special = [after, before].find((entry) => entry && !isRegularFileMode(entry.mode));
  if (special) {
    const kind = special.mode === SUBMODULE_MODE ? "submodule" : "symbolic link";
    return `${path} is a ${kind}, and those may not be added, changed or removed.`;
  }
  if (!before || !after || before.mode === after.mode) return undefined;
  return `${path} changes its mode from ${before.mode} to ${after.mode}.`;
}

/**
 * Refuses a change to a file in Git LFS. The objects behind pointers are never fetched or pushed, so a changed pointer
 * would lead nowhere.
 */
function lfsFault({ path, oldText, newText }: FileDifference, filtered: boolean): string | undefined {
  const isPointer = [oldText, newText].some((side) => side && LFS_POINTER.test(side.text));
  return filtered || isPointer ? `${path} is kept in Git LFS, and must stay as it is.` : undefined;
}
