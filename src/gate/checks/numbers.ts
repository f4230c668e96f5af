import { groupBy } from "../../base/collections.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { gitAttributesReader } from "../../workspace/repo-config/gitattributes.ts";
import type { FileDifference } from "../difference.ts";
import { isLockFile } from "../lock-files.ts";
import { doubtPlace, doubtValue, NO_SOURCE } from "../numbers/doubts.ts";
import { readGivenNumbers } from "../numbers/given-numbers.ts";
import { findNewNumbers, type NewNumber, readChangeContext } from "../numbers/new-numbers.ts";
import { checkFromAlerts, type GateCheck, listFirstItems } from "../result.ts";
import { isInTests, isTestInput } from "./test-statements.ts";

const NAME = "New numbers";
const TEST_DATA =
  /(?:^|\/)(?:__(?:mocks|snapshots)__|bench(?:es|marks?)?)\/|(?:^|\/)expected[^/]*$|\.(?:snap|golden|ambr|\w+test)$/i;
const GENERATED_NAME =
  /(?:\.min\.\w+|\.map|\.svg|\.pot?|\.ipynb|\.pb\.\w+|_pb2\w*\.pyi?|\.(?:g|gen|generated|designer)\.\w+)$|(?:^|\/)(?:vendor|third[-_]?party|node_modules|generated)\//i;
const GENERATED_HEADER = /@generated|do not (?:edit|modify)|auto(?:matically)?[- ]?generated/i;
const HEADER_CHARACTERS = 1000;

/**
 * Points out the numbers that a change brings in, and that come neither from what people wrote nor from the code, or
 * were written for another place. It never fails: a computed value may be right, and a person must say. In a revision
 * the old values are not those that the ticket speaks of, so places are not judged.
 */
export async function traceNewNumbers(
  files: readonly FileDifference[],
  base: Snapshot,
  sources: () => Promise<readonly string[]>,
  isRevision = false,
): Promise<GateCheck> {
  const attributesOf = gitAttributesReader(base);
  const context = readChangeContext(files);
  const found: { path: string; numbers: NewNumber[] }[] = [];
  for (const file of files.filter((one) => !holdsTestData(one) && !looksGenerated(one))) {
    const numbers = findNewNumbers(file, context).filter(outsideInlineTests(file));
    if (numbers.length === 0) continue;
    const generated = (await attributesOf(file.path)).get("linguist-generated");
    if (generated !== true && generated !== "true") found.push({ path: file.path, numbers });
  }
  const given = readGivenNumbers(found.length > 0 ? await sources() : []);
  const doubtOf = (number: NewNumber): string | undefined =>
    doubtValue(number, given) ?? (isRevision ? undefined : doubtPlace(number, given));
  const alerts = found
    .flatMap(({ path, numbers }) =>
      [...groupBy(numbers.sort(replacedFirst), doubtOf)].flatMap(([why, alike]) => (why ? { path, why, alike } : [])),
    )
    .sort((one, other) => replacedFirst(one.alike[0], other.alike[0]))
    .map(({ path, why, alike }) => describe(path, alike, why));
  const detail = "None is without a source in the ticket, a review or the code.";
  return checkFromAlerts(NAME, alerts) ?? { name: NAME, result: "passed", detail };
}

function holdsTestData({ path }: FileDifference): boolean {
  return isInTests(path) || isTestInput(path) || TEST_DATA.test(path);
}

/** An old file's header counts as it was, so that a change cannot exempt itself. */
function looksGenerated({ path, oldText, newText }: FileDifference): boolean {
  const header = (oldText ?? newText)?.text.slice(0, HEADER_CHARACTERS) ?? "";
  return isLockFile(path) || GENERATED_NAME.test(path) || GENERATED_HEADER.test(header);
}

/** Rust keeps its unit tests in a module at the end of the sources. */
function outsideInlineTests({ newLines }: FileDifference): (number: NewNumber) => boolean {
  const start = newLines.findIndex(
    (line, index) => line.startsWith("#[cfg(test)]") && /^(?:pub\S* )?mod \w+ \{/.test(newLines[index + 1] ?? ""),
  );
  return ({ line }) => start < 0 || line <= start;
}

/** A changed value matters most, and only the first few are listed. */
function replacedFirst(one: NewNumber | undefined, other: NewNumber | undefined): number {
  return Number(one?.replaces === undefined) - Number(other?.replaces === undefined);
}

function describe(path: string, numbers: readonly NewNumber[], why: string): string {
  const firstOfEach = new Map<string, NewNumber>();
  for (const number of numbers) if (!firstOfEach.has(number.key)) firstOfEach.set(number.key, number);
  const listed = [...firstOfEach.values()].map(
    ({ text, line, replaces }) => `${text} (line ${line}${replaces ? `, was ${replaces.text}` : ""})`,
  );
  const [noun, them] = listed.length > 1 ? ["numbers", "them"] : ["number", "it"];
  return `Check the ${noun} ${listFirstItems(listed)} in ${path}: ${why === NO_SOURCE ? `${why} ${them}` : why}.`;
}
