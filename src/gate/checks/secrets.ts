import type { Snapshot } from "../../domain/workspace.ts";
import { bufferOf } from "../../workspace/encoding/codec.ts";
import { lineNumber } from "../../workspace/text/lines.ts";
import { addedLines, type ComparedSnapshots, type FileDifference } from "../difference.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults } from "../result.ts";
import { type FoundSecret, findSecrets, OWN_SECRET } from "../secret-search.ts";

const MOST_FOR_A_FILE = 20;

/** Checks that the change adds no secret, in a line, a binary file or a file's name. */
export async function checkSecrets(
  files: readonly FileDifference[],
  sides: ComparedSnapshots,
  own: readonly string[],
): Promise<GateCheck> {
  const faults: string[] = [];
  for (const file of files.filter(({ after }) => after)) {
    const inName =
      file.before && !file.movedFrom
        ? []
        : findSecrets(file.path, own).map(({ kind }) => `The name ${file.path} holds ${kind}.`);
    faults.push(...inName, ...(file.newText ? inAddedLines(file, own) : await inBinary(file, sides, own)));
  }
  return checkFromFaults("Secrets", [...new Set(faults)], "None found in what was added.");
}

function inAddedLines(file: FileDifference, own: readonly string[]): string[] {
  const lines = addedLines(file);
  const added = lines.map(({ text }) => text).join("");
  const before = file.oldText?.text ?? "";
  const inLines = newSecrets(before, added, own).map(
    ({ kind, offset }) => `${file.path}, line ${lines[lineNumber(added, offset) - 1]?.number}, holds ${kind}.`,
  );
  if (inLines.length > 0) return inLines;
  // Base64 is usually wrapped.
  const wrapped = findSecrets(unwrapped(added), own)
    .filter(({ kind }) => kind === OWN_SECRET)
    .filter(({ value }) => !unwrapped(before).includes(value));
  return wrapped.map(({ kind }) => `${file.path} holds ${kind}, over several lines.`);
}

function unwrapped(text: string): string {
  return text.replace(/[\r\n][ \t]*/g, "");
}

async function inBinary(
  { path, movedFrom = path }: FileDifference,
  { before, after }: ComparedSnapshots,
  own: readonly string[],
): Promise<string[]> {
  const bytesOf = async (side: Snapshot, name: string): Promise<string> =>
    bufferOf((await side.bytes(name)) ?? new Uint8Array()).toString("latin1");
  return newSecrets(await bytesOf(before, movedFrom), await bytesOf(after, path), own).map(
    ({ kind }) => `${path} holds ${kind}.`,
  );
}

/** Finds the added secrets that the file did not hold already. The first few are enough to fail the change. */
function newSecrets(before: string, added: string, own: readonly string[]): FoundSecret[] {
  const found = findSecrets(added, own);
  if (found.length === 0) return [];
  const known = new Set(findSecrets(before, own).map(({ value }) => value));
  return found.filter(({ value }) => !known.has(value)).slice(0, MOST_FOR_A_FILE);
}
