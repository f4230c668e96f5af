import type { Snapshot } from "../../domain/workspace.ts";
import { gitAttributesReader } from "../../workspace/repo-config/gitattributes.ts";
import type { FileDifference } from "../difference.ts";
import { isLockFile } from "../lock-files.ts";
import { findNewNumbers, findRemovedCode, type NewNumber } from "../numbers/new-numbers.ts";
import { numbersInProse } from "../numbers/number-tokens.ts";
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
 * Points out the numbers that a change brings in, and that come neither from what people wrote nor from the code. It
 * never fails: a computed value may be right, and a person must say.
 */
export async function traceNewNumbers(
  files: readonly FileDifference[],
  base: Snapshot,
  sources: () => Promise<readonly string[]>,
): Promise<GateCheck> {
  const attributesOf = gitAttributesReader(base);
  const removed = findRemovedCode(files);
  const found: { path: string; numbers: NewNumber[] }[] = [];
  for (const file of files.filter((one) => !holdsTestData(one) && !looksGenerated(one))) {
    const numbers = findNewNumbers(file, removed).filter(outsideInlineTests(file));
    if (numbers.length === 0) continue;
    const generated = (await attributesOf(file.path)).get("linguist-generated");
    if (generated !== true && generated !== "true") found.push({ path: file.path, numbers });
  }
  const given = numbersInProse(found.length > 0 ? (await sources()).join("\n") : "");
  const untraced = found
    .map(({ path, numbers }) => ({ path, numbers: numbers.filter(({ key }) => !given.has(key)).sort(replacedFirst) }))
    .filter(({ numbers }) => numbers.length > 0)
    .sort((one, other) => replacedFirst(one.numbers[0], other.numbers[0]));
  const detail = "None is without a source in the ticket, a review or the code.";
  return checkFromAlerts(NAME, untraced.map(describe)) ?? { name: NAME, result: "passed", detail };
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

function describe({ path, numbers }: { path: string; numbers: readonly NewNumber[] }): string {
  const firstOfEach = new Map<string, NewNumber>();
  for (const number of numbers) if (!firstOfEach.has(number.key)) firstOfEach.set(number.key, number);
  const listed = [...firstOfEach.values()].map(
    ({ text, line, replaces }) => `${text} (line ${line}${replaces ? `, was ${replaces}` : ""})`,
  );
  const them = listed.length > 1 ? "them" : "it";
  return `Check the number${listed.length > 1 ? "s" : ""} ${listFirstItems(listed)} in ${path}: neither the ticket nor a review gives ${them}.`;
}
