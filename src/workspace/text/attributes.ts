import type { RawFiles } from "../../domain/workspace.ts";
import { foldersAbove, ruleFinder } from "./glob.ts";
import { bytesOrRefusal, MAX_SETTINGS_BYTES } from "./limits.ts";
import { oncePerKey } from "./once.ts";

/** True is set, false is unset (`-text`), and a missing one is unspecified. */
export type Attributes = ReadonlyMap<string, string | boolean | undefined>;

interface Rule {
  readonly glob: string;
  readonly words: readonly string[];
}

interface AttributesFile {
  rulesFor(path: string): Rule[];
  readonly macros: ReadonlyMap<string, readonly string[]>;
}

const MACRO = "[attr]";

/** What the `.gitattributes` files on the way to a path say of it. Deeper files and later lines win. */
export function attributesIn(files: RawFiles): (path: string) => Promise<Attributes> {
  const fileIn = oncePerKey(async (folder) => {
    const file = `${folder}.gitattributes`;
    const bytes = await bytesOrRefusal(MAX_SETTINGS_BYTES, files, file);
    return bytes && parseAttributes(file, new TextDecoder().decode(bytes));
  });
  return async (path) => {
    const attributes = new Map<string, string | boolean | undefined>();
    const macros = (await fileIn(""))?.macros;
    for (const folder of foldersAbove(path)) {
      const rules = (await fileIn(folder))?.rulesFor(path.slice(folder.length)) ?? [];
      // Only a word's last use counts, so a macro is spelt out once however often it is named.
      const words = [...new Set(rules.flatMap((rule) => rule.words).reverse())].reverse();
      for (const word of words.flatMap((word) => macros?.get(word) ?? [word])) attributes.set(...parseWord(word));
    }
    return attributes;
  };
}

async function parseAttributes(file: string, text: string): Promise<AttributesFile> {
  const rules: Rule[] = [];
  const macros = new Map([["binary", ["-text"]]]);
  for (const line of text.split("\n")) {
    const [pattern, ...words] = line.match(/^\s*"[^"]*"|\S+/g) ?? [];
    if (!pattern || pattern.startsWith("#")) continue;
    const glob = pattern.trim().replace(/^"(.+)"$/, "$1");
    if (glob.startsWith(MACRO)) macros.set(glob.slice(MACRO.length), words);
    else rules.push({ glob, words });
  }
  return { rulesFor: await ruleFinder(file, rules, { nobrace: true }), macros };
}

function parseWord(word: string): [string, string | boolean | undefined] {
  if (word.startsWith("-")) return [word.slice(1), false];
  if (word.startsWith("!")) return [word.slice(1), undefined];
  const [name = "", value] = word.split("=");
  return [name, value ?? true];
}
