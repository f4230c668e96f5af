import { findByteHarm } from "../../workspace/byte-harm/byte-harm.ts";
import { createReplacementTest } from "../../workspace/byte-harm/second-bytes.ts";
import { LOST_FINAL_NEWLINE } from "../../workspace/byte-harm/whitespace.ts";
import { isRegularFileMode, SUBMODULE_MODE } from "../../workspace/git/listing.ts";
import { gitAttributesReader } from "../../workspace/repo-config/gitattributes.ts";
import type { ComparedSnapshots, FileDifference } from "../difference.ts";
import type { GatePolicy } from "../policy.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults, withAlerts } from "../result.ts";

export const BYTES_CHECK = "Bytes and modes";
const EXECUTABLE_MODE = "100755";
const LFS_POINTER = /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n/;

/** Checks that the change keeps encodings, line ends, untouched bytes, file modes and Git LFS pointers. */
export async function checkBytes(
  files: readonly FileDifference[],
  { before, after }: ComparedSnapshots,
  { byPerson }: GatePolicy,
): Promise<GateCheck> {
  const attributesOf = gitAttributesReader(before);
  const isReplaced = createReplacementTest(() =>
    files.map((file) => [file.oldText?.text ?? "", file.newText?.text ?? ""]),
  );
  const faults: string[] = [];
  const alerts: string[] = [];
  for (const file of files) {
    const special = specialFileFault(file) ?? lfsFault(file, (await attributesOf(file.path)).get("filter") === "lfs");
    if (special) {
      if (!byPerson) faults.push(special);
      continue;
    }
    const mode = describeModeChange(file);
    if (mode) (mayChangeMode(file, byPerson) ? alerts : faults).push(mode);
    const options = { known: file, oldPath: file.movedFrom, isReplaced };
    for (const { message, mayBeMeant } of await findByteHarm(file.path, before, after, options))
      (mayBeMeant || (byPerson && message.includes(LOST_FINAL_NEWLINE)) ? alerts : faults).push(message);
  }
  const kept =
    alerts.length > 0
      ? "Encodings and line ends are kept."
      : "Encodings, line ends, untouched bytes and file modes are kept.";
  return withAlerts(checkFromFaults(BYTES_CHECK, faults, kept), alerts);
}

function specialFileFault({ path, before, after }: FileDifference): string | undefined {
  const special = [after, before].find((entry) => entry && !isRegularFileMode(entry.mode));
  if (!special) return undefined;
  const kind = special.mode === SUBMODULE_MODE ? "submodule" : "symbolic link";
  return `${path} is a ${kind}, so only a person may add, change or remove it.`;
}

function describeModeChange({ path, movedFrom, before, after }: FileDifference): string | undefined {
  if (!before || !after || before.mode === after.mode) return undefined;
  const name = movedFrom ? `${path}, which was ${movedFrom},` : path;
  const effect = after.mode === EXECUTABLE_MODE ? "is now executable" : "is no longer executable";
  return `${name} changes its mode from ${before.mode} to ${after.mode}, and ${effect}.`;
}

/** Anyone may make a script executable. A script that stops being so as it moves was copied by a careless tool. */
function mayChangeMode({ movedFrom, after, newText }: FileDifference, byPerson: boolean): boolean {
  const isScript = newText?.text.startsWith("#!") ?? false;
  if (after?.mode === EXECUTABLE_MODE) return isScript || byPerson;
  return byPerson && !(movedFrom && isScript);
}

/**
 * Refuses a change to a file in Git LFS. The objects behind pointers are never fetched or pushed, so a changed pointer
 * would lead nowhere.
 */
function lfsFault({ path, oldText, newText }: FileDifference, filtered: boolean): string | undefined {
  const isPointer = [oldText, newText].some((side) => side && LFS_POINTER.test(side.text));
  return filtered || isPointer ? `${path} is kept in Git LFS, so only a person may change it.` : undefined;
}
