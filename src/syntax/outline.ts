import { truncateToLine } from "../base/truncate.ts";
import type { Definition } from "./definition.ts";
import { findDefinitions } from "./find-definitions.ts";
import { sourceLanguageOf } from "./languages.ts";
import { parserFor } from "./parser.ts";
import { scanSource } from "./scan.ts";

export type { Definition };

const LONGEST_TITLE = 120;

/**
 * Lists every definition and block of tests in the file, in order, each before those inside it. A type of file with no
 * grammar has none.
 */
export async function outline(path: string, text: string): Promise<Definition[]> {
  const definitions = await findDefinitions(path, text, () => true);
  const tests = await findTests(path, text);
  // To the parser, `TEST(Beam, Bends) { … }` is a function named TEST.
  const testEnds = new Set(tests.map(({ end }) => end));
  return [...tests, ...definitions.filter(({ end }) => !testEnds.has(end))].sort(
    (one, other) => one.start - other.start || other.end - one.end,
  );
}

async function findTests(path: string, text: string): Promise<Definition[]> {
  const language = sourceLanguageOf(path);
  if (!language?.testsIn) return [];
  const { code, lineAt } = scanSource(language, text);
  return language.testsIn(text, code, await parserFor(language.grammar, path)).map((test) => ({
    ...test,
    name: truncateToLine(test.name, LONGEST_TITLE),
    startLine: lineAt(test.start),
    endLine: lineAt(test.end - 1),
  }));
}
