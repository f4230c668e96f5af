import { PermanentError } from "../../base/errors.ts";
import { lazyAsync } from "../../base/memoize.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { findNewSyntaxErrors } from "../../syntax/syntax-errors.ts";
import { classifyFile } from "../../workspace/text/snapshot.ts";
import type { FileDifference } from "../difference.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults, checkNotRun, countWithNoun, listFirstItems, withAlerts } from "../result.ts";
import { findSecrets } from "../secret-search.ts";
import { isTestInput } from "./test-statements.ts";

const NAME = "Syntax";
const C_HEADER = /\.h(?:h|pp|xx)?$/i;
const C_FILE = /\.[ch](?:[ch]|pp|xx)?$/i;
const MOST_HEADERS = 3000;

/**
 * Checks that no changed file gains a syntax error. What may be valid code that the grammar lacks is an alert, and the
 * files that could not be checked are named.
 */
export async function checkSyntax(
  files: readonly FileDifference[],
  tree: Snapshot,
  secrets: readonly string[],
): Promise<GateCheck> {
  const faults: string[] = [];
  const doubts: string[] = [];
  const withoutGrammar: string[] = [];
  const refusals: string[] = [];
  const macrosInHeaders = lazyAsync(() => readMacroNames(tree));
  let checked = 0;
  for (const { path, oldText, newText, newLines } of files) {
    if (!newText) continue;
    try {
      const errors = await findNewSyntaxErrors(path, oldText?.text, newText.text);
      if (errors) checked++;
      else withoutGrammar.push(path);
      const slips = errors?.filter(({ isCertain }) => isCertain && !isTestInput(path)) ?? [];
      // A macro may bring its own semicolon, and its name need not show that it is one.
      const macros =
        slips.length > 0 && C_FILE.test(path) ? [...macroNamesIn(newText.text), ...(await macrosInHeaders())] : [];
      const certain = slips.filter(
        ({ excerpt }) => !macros.includes(/^(\w+) ?\((?:[^;()]|\([^()]*\))*\)$/.exec(excerpt)?.[1] ?? ""),
      );
      // One line is enough to show where the grammar gives up.
      for (const { line, excerpt } of certain.length > 0 ? certain : (errors?.slice(0, 1) ?? [])) {
        // An excerpt could end in the middle of a secret, where nothing would recognise it.
        const quote = findSecrets(newLines[line - 1] ?? "", secrets).length > 0 ? "" : `: "${excerpt}"`;
        if (certain.length > 0) faults.push(`New error in ${path}, line ${line}${quote}.`);
        else
          doubts.push(
            `Check the syntax of ${path}, line ${line}${quote}. AEA cannot parse it, though it may be valid.`,
          );
      }
    } catch (error) {
      if (!(error instanceof PermanentError)) throw error;
      refusals.push(`${path} was not checked. ${error.message}`);
    }
  }
  const gaps = [
    ...(withoutGrammar.length > 0 ? [`Not checked, for want of a grammar: ${listFirstItems(withoutGrammar)}.`] : []),
    ...refusals,
  ];
  if (checked === 0) return checkNotRun(NAME, gaps.join(" ") || "No text was added or changed.");
  const summary = `No ${doubts.length > 0 ? "certain" : "new"} errors in ${countWithNoun(checked, "file")}.`;
  return withAlerts(checkFromFaults(NAME, faults, [summary, ...gaps].join(" ")), doubts);
}

async function readMacroNames(tree: Snapshot): Promise<string[]> {
  const names: string[][] = [];
  for (const path of (await tree.list()).filter((each) => C_HEADER.test(each)).slice(0, MOST_HEADERS))
    if ((await classifyFile(tree, path)) === "text") names.push(macroNamesIn((await tree.read(path))?.text ?? ""));
  return names.flat();
}

function macroNamesIn(text: string): string[] {
  return [...text.matchAll(/^[ \t]*#[ \t]*define[ \t]+(\w+)\(/gm)].map(([, name = ""]) => name);
}
