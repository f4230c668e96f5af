import { posix } from "node:path";
import type { RawFiles } from "../../domain/workspace.ts";
import { bytesOrRefusal, MAX_SETTINGS_BYTES } from "./limits.ts";
import { oncePerKey } from "./once.ts";

/** True is set, false is unset (`-text`), and a missing one is unspecified. */
export type Attributes = ReadonlyMap<string, string | boolean | undefined>;

interface Rule {
  readonly matches: (path: string) => boolean;
  readonly words: readonly string[];
}

interface AttributesFile {
  readonly rules: readonly Rule[];
  readonly macros: ReadonlyMap<string, readonly string[]>;
}

const MACRO = "[attr]";

/** What the `.gitattributes` files on the way to a path say of it. Deeper files and later lines win. */
export function attributesIn(files: RawFiles): (path: string) => Promise<Attributes> {
  const fileIn = oncePerKey(async (folder) => {
    const bytes = await bytesOrRefusal(MAX_SETTINGS_BYTES, files, `${folder}.gitattributes`);
    return bytes && parseAttributes(new TextDecoder().decode(bytes));
  });
  return async (path) => {
    const attributes = new Map<string, string | boolean | undefined>();
    const macros = (await fileIn(""))?.macros;
    for (const folder of foldersAbove(path)) {
      const rules = (await fileIn(folder))?.rules.filter((rule) => rule.matches(path.slice(folder.length))) ?? [];
      const words = rules.flatMap((rule) => rule.words).flatMap((word) => macros?.get(word) ?? [word]);
      for (const word of words) attributes.set(...parseWord(word));
    }
    return attributes;
  };
}

/** From the top down, each with its trailing slash: "", "src/", "src/db/". */
export function foldersAbove(path: string): string[] {
  return ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}

/** As in git, a glob without a slash matches a file's name in any folder. */
export async function globMatcher(
  glob: string,
  options: { nobrace?: boolean; nocase?: boolean },
): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import("picomatch");
  const pattern = glob.replace(/^\.?\//, "").replace(/[()]/g, "\\$&") || "/";
  const matches = picomatch(pattern, { dot: true, nonegate: true, posix: true, windows: false, ...options });
  return (path) => matches(glob.includes("/") ? path : posix.basename(path));
}

async function parseAttributes(text: string): Promise<AttributesFile> {
  const rules: Rule[] = [];
  const macros = new Map([["binary", ["-text"]]]);
  for (const line of text.split("\n")) {
    const [pattern, ...words] = line.match(/^\s*"[^"]*"|\S+/g) ?? [];
    if (!pattern || pattern.startsWith("#")) continue;
    const glob = pattern.trim().replace(/^"(.+)"$/, "$1");
    if (glob.startsWith(MACRO)) macros.set(glob.slice(MACRO.length), words);
    else rules.push({ matches: await globMatcher(glob, { nobrace: true }), words });
  }
  return { rules, macros };
}

function parseWord(word: string): [string, string | boolean | undefined] {
  if (word.startsWith("-")) return [word.slice(1), false];
  if (word.startsWith("!")) return [word.slice(1), undefined];
  const [name = "", value] = word.split("=");
  return [name, value ?? true];
}
