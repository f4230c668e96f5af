import { memoize } from "../../base/memoize.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { bufferOf } from "../../workspace/encoding/codec.ts";
import { lineNumber } from "../../workspace/text/lines.ts";
import { isProse, splitComment } from "../comments.ts";
import { addedLines, type ComparedSnapshots, type FileDifference } from "../difference.ts";
import { findPasswords, findWrittenPasswords } from "../passwords.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults, withAlerts } from "../result.ts";
import { type FoundSecret, findSecrets, OWN_SECRET } from "../secret-search.ts";
import { isInTests, isTestableCode, isTestInput } from "./test-statements.ts";

export interface SecretsContext {
  /** The installation's own credentials. */
  readonly own: readonly string[];
  /** Gives the ticket, its attachments and the reviews. */
  readonly sources?: () => Promise<readonly string[]>;
  /** A person may mean to commit a password, as for a local database, and is only alerted. */
  readonly byPerson: boolean;
}

const MOST_FOR_A_FILE = 20;

/** Checks that the change adds no secret, in a line, a binary file or a file's name. */
export async function checkSecrets(
  files: readonly FileDifference[],
  sides: ComparedSnapshots,
  { own, sources, byPerson }: SecretsContext,
): Promise<GateCheck> {
  const faults: string[] = [];
  for (const file of files.filter(({ after }) => after)) {
    const inName =
      file.before && !file.movedFrom
        ? []
        : findSecrets(file.path, own).map(({ kind }) => `The name ${file.path} holds ${kind}.`);
    faults.push(...inName, ...(file.newText ? inAddedLines(file, own) : await inBinary(file, sides, own)));
  }
  const given = findWrittenPasswords((await sources?.()) ?? []);
  const isNew = memoize((password: string) => !files.some(({ oldText }) => oldText?.text.includes(password)));
  const copied = given.filter(isNew).flatMap((password) => [password, encodeURIComponent(password)]);
  const passwords = files.flatMap((file) => addedPasswords(file, copied, isNew));
  const all = new Set([...faults, ...(byPerson ? [] : passwords)]);
  return withAlerts(checkFromFaults("Secrets", [...all], "None found in what was added."), byPerson ? passwords : []);
}

/** Tests and documents are full of made-up passwords, so there only those count that are `copied` from the ticket. */
function addedPasswords(
  file: FileDifference,
  copied: readonly string[],
  isNew: (password: string) => boolean,
): string[] {
  const { path } = file;
  const isExample = isProse(path) || isInTests(path) || isTestInput(path) || /example|sample|template/i.test(path);
  return addedLines(file).flatMap(({ number, text }) => {
    // In a program, what stands outside strings and comments is a name.
    const isLiteral = (password: string): boolean =>
      text.includes(password) &&
      !(
        isTestableCode(path) &&
        splitComment(text)
          .code.replace(/(["'`]).*?\1/g, "")
          .includes(password)
      );
    const holds = `${path}, line ${number}, holds a password`;
    if (copied.some(isLiteral))
      return `${holds} from the ticket. Read it from the environment, or make one up for a test.`;
    return !isExample && findPasswords(text).filter(isLiteral).some(isNew)
      ? `${holds}. Read it from the environment.`
      : [];
  });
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
