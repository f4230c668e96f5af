import { PermanentError } from "../base/errors.ts";
import { escapeRegExp } from "../base/escape-regexp.ts";
import type { Snapshot } from "../domain/workspace.ts";
import { findName, nameWords } from "./names.ts";
import { parseSource, type Source } from "./source.ts";

const LARGEST_FILE = 2 * 2 ** 20;
const READ_AT_ONCE = 64;

const CHANGELOG =
  /(?:^|\/)(?:change[-_.]?log|changes|news|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?(?:\/|$)|history\.(?:md|rst|txt|html)$/i;
const TRANSLATION =
  /\.(?:pot?|xlf|[a-z]{2}(?:-\w+)?\.resx)$|(?:^|\/)(?:translations?|nativelang)\/|(?:^|\/)(?:lang|docs|locales?|i18n)\/(?!en\b)(?:[a-z]{2}|[a-z]{2,3}[-_](?:[a-z]{2}|han[st]))(?:\/|\.json$)|(?:^|\/)(?:lang|locales?|i18n)\/(?!en\b)(?:[a-z]{3}\.json|[a-z]{2}[-_][a-z]{2}\.\w+)$/i;
const NOT_WRITTEN_HERE =
  /(?:^|\/)(?:\.aea|node_modules|vendor|third[-_]?party|doxygen)\/|\.(?:patch|diff|lock|snap|map|svg|min\.\w+)$|-lock\.\w+$/i;
const GENERATED =
  /^[ \t]*(?:\/\/|\/?\*|#|;|<!--|--|""").*(?:@generated|do not (?:edit|modify)|auto-?generated|automatically generated|generated (?:automatically|by))/im;

/** Whether a file is a changelog or a translation, or is vendored or generated. Nobody registers a member there by hand. */
export function isKeptApart(path: string, text = ""): boolean {
  // Visual Studio says that it generated resource scripts and their headers, but they are the only source there is.
  const isGenerated = GENERATED.test(text.slice(0, 500)) && !/\.rc2?$|resource\.h$/i.test(path);
  return isGenerated || [CHANGELOG, TRANSLATION, NOT_WRITTEN_HERE].some((pattern) => pattern.test(path));
}

/** Reads those of the files that hold a name in any spelling. Only they are decoded. */
export async function readSourcesNaming(files: Snapshot, paths: readonly string[], name: string): Promise<Source[]> {
  // In UTF-16 a NUL stands beside each ASCII character, and other characters have no bytes that all encodings share.
  const letters =
    nameWords(name)
      .join("")
      .match(/[!-~]+/)?.[0] ?? "";
  const likely = new RegExp([...letters].map(escapeRegExp).join("[-_. \0]{0,3}"), "i");

  async function read(path: string): Promise<Source[]> {
    const bytes = ((await files.size?.(path)) ?? 0) > LARGEST_FILE ? undefined : await files.bytes(path);
    if (!bytes || !likely.test(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1"))) return [];
    const { text = "" } = (await files.read(path).catch(skipUnreadable)) ?? {};
    return findName(text, name).length > 0 ? [parseSource(path, text)] : [];
  }

  const sources: Source[] = [];
  for (let from = 0; from < paths.length; from += READ_AT_ONCE)
    sources.push(...(await Promise.all(paths.slice(from, from + READ_AT_ONCE).map(read))).flat());
  return sources;
}

/** For `catch`: a binary or oversized file holds no list. */
export function skipUnreadable(error: unknown): undefined {
  if (error instanceof PermanentError) return undefined;
  throw error;
}
