import { lineFinder } from "../workspace/text/lines.ts";
import type { Definition } from "./definition.ts";
import { findDefinitions } from "./find-definitions.ts";
import type { FileStructure } from "./language.ts";
import { sourceLanguageOf } from "./languages.ts";
import { maskCode } from "./mask.ts";
import { parserFor } from "./parser.ts";

/** A higher limit than the parser's default, since a whole file is parsed at once here. */
const PROCESSOR_MS = 30_000;
const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n]+)/gm;

/** Finds what a file defines, what it imports and what of it is code. Undefined for a type of file with no grammar. */
export async function parseStructure(path: string, text: string): Promise<FileStructure<Definition> | undefined> {
  const language = sourceLanguageOf(path);
  if (!language) return undefined;
  if (!language.structure) return structureOfCpp(path, text);
  const structure = language.structure(text, await parserFor(language.grammar, path, PROCESSOR_MS));
  const lineAt = lineFinder(text);
  const definitions = structure.definitions.map((found) => ({
    ...found,
    startLine: lineAt(found.start),
    endLine: lineAt(found.end - 1),
  }));
  return { ...structure, definitions };
}

async function structureOfCpp(path: string, text: string): Promise<FileStructure<Definition>> {
  const code = maskCode(text);
  const imports = [...text.matchAll(INCLUDE)]
    .filter(({ 0: line, index }) => code.charAt(index + line.indexOf("#")) === "#")
    .map(([, file = ""]) => file.replaceAll("\\", "/"));
  return { definitions: await findDefinitions(path, text, () => true), imports, code };
}
