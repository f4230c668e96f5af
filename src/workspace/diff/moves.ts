import { posix } from "node:path";
import { countOccurrences, groupBy } from "../../base/collections.ts";
import { decode } from "../encoding/codec.ts";
import { sniffEncoding } from "../encoding/sniff.ts";

/** A line that more removed files than this have, such as a licence's, says nothing of which one moved. */
const MAX_FILES_PER_LINE = 50;
const MIN_SIMILARITY = 0.5;

/**
 * Pairs removed text files with the added ones that they became, and gives the new path of each old one. Unlike git it
 * compares only ASCII, so it also finds a file that was saved in another encoding or garbled on the way.
 */
export function pairMovedFiles(
  removed: ReadonlyMap<string, Buffer>,
  added: ReadonlyMap<string, Buffer>,
): Map<string, string> {
  const old = new Map([...removed].map(([path, bytes]) => [path, asciiLines(bytes)]));
  const holders = groupBy(
    [...old].flatMap(([path, lines]) => [...lines].map((line) => ({ path, line }))),
    ({ line }) => line,
  );
  const isTelling = (line: string): boolean => (holders.get(line)?.length ?? 0) <= MAX_FILES_PER_LINE;
  const sizes = new Map([...old].map(([path, lines]) => [path, [...lines].filter(isTelling).length]));

  const pairs = [...added].flatMap(([to, bytes]) => {
    const lines = [...asciiLines(bytes)].filter(isTelling);
    const shared = countOccurrences(lines.flatMap((line) => holders.get(line) ?? []).map(({ path }) => path));
    return [...shared]
      .map(([from, count]) => ({ from, to, similarity: count / Math.max(lines.length, sizes.get(from) ?? 0) }))
      .filter(({ similarity }) => similarity >= MIN_SIMILARITY);
  });
  const keepsName = ({ from, to }: { from: string; to: string }): number =>
    Number(posix.basename(from) === posix.basename(to));
  pairs.sort((one, other) => other.similarity - one.similarity || keepsName(other) - keepsName(one));

  const moves = new Map<string, string>();
  const taken = new Set<string>();
  for (const { from, to } of pairs) {
    if (moves.has(from) || taken.has(to)) continue;
    moves.set(from, to);
    taken.add(to);
  }
  return moves;
}

/** Gives each line up to its first character that garbling could touch. Equal lines are numbered, so that each counts. */
function asciiLines(bytes: Buffer): Set<string> {
  const sniffed = sniffEncoding(bytes);
  if (sniffed.kind === "binary") return new Set();
  const text = sniffed.kind === "marked" ? decode(bytes, sniffed.encoding) : bytes.toString("latin1");
  const lines = text
    .replace(/^\uFEFF/, "")
    .split(/[\r\n]+/)
    .map((line) => line.replace(/[?\u0080-\uffff].*/s, "?").replace(/\s+/g, ""))
    .filter((line) => line !== "");
  return new Set(
    [...countOccurrences(lines)].flatMap(([line, count]) =>
      Array.from({ length: count }, (_, nth) => `${nth} ${line}`),
    ),
  );
}
