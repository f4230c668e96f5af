import { setFlagsFromString } from "node:v8";
import { messageOf, PermanentError } from "../../base/errors.ts";
import { truncateAtWord } from "../../base/truncate.ts";
import { splitLines, withoutLineEnd } from "../../workspace/text/lines.ts";

const MAX_HITS = 60;
const MAX_HITS_PER_FILE = 12;
const MAX_SEARCHED_CHARACTERS = 200_000_000;
const MAX_PATTERN_LENGTH = 300;
const FILES_AT_ONCE = 32;

export interface LineMatcher {
  /** False if no line of this text can match. */
  mayMatch(text: string): boolean;
  matches(line: string): boolean;
  /** What one character counts for against the limit of a search. */
  readonly cost: number;
}

export function textMatcher(wanted: string): LineMatcher {
  const needle = wanted.toLowerCase();
  const matches = (text: string): boolean => text.toLowerCase().includes(needle);
  return { mayMatch: matches, matches, cost: 1 };
}

/** Matches with V8's engine that never backtracks, so that the cost is at most the text's length times the pattern's. */
export function regexMatcher(source: string): LineMatcher {
  if (source.length > MAX_PATTERN_LENGTH)
    throw new PermanentError(`A pattern may have ${MAX_PATTERN_LENGTH} characters at most.`);
  setFlagsFromString("--enable-experimental-regexp-engine");
  try {
    const pattern = new RegExp(source, "l");
    const cost = 4 + source.length / 10;
    return { mayMatch: () => true, matches: (line) => pattern.test(withoutLineEnd(line)), cost };
  } catch (error) {
    throw new PermanentError(
      `${messageOf(error)}. Use JavaScript's syntax, with no lookaround, backreference or count over 16.`,
    );
  }
}

/** Lists the matching lines of these files. It stops early, and says so, after too many hits or too much text. */
export async function searchFiles(
  paths: readonly string[],
  read: (path: string) => Promise<string | undefined>,
  matcher: LineMatcher,
): Promise<string> {
  const maxPerFile = paths.length === 1 ? MAX_HITS : MAX_HITS_PER_FILE;
  const hits: string[] = [];
  let searched = 0;
  for (let at = 0; at < paths.length; at += FILES_AT_ONCE) {
    const batch = paths.slice(at, at + FILES_AT_ONCE);
    const texts = await Promise.all(batch.map(async (path) => ({ path, text: (await read(path)) ?? "" })));
    for (const { path, text } of texts) {
      searched += text.length * matcher.cost;
      if (hits.length > MAX_HITS || searched > MAX_SEARCHED_CHARACTERS)
        return [...hits, "The search stopped early. Narrow it to see the rest."].join("\n");
      const found = matchingLines(matcher, path, text);
      hits.push(...found.slice(0, maxPerFile));
      if (found.length > maxPerFile) hits.push(`${path}: and ${found.length - maxPerFile} more lines`);
    }
  }
  return hits.join("\n");
}

function matchingLines({ mayMatch, matches }: LineMatcher, path: string, text: string): string[] {
  if (!mayMatch(text)) return [];
  return splitLines(text).flatMap((line, index) =>
    matches(line) ? [`${path}:${index + 1}: ${truncateAtWord(line.trim(), 200)}`] : [],
  );
}
