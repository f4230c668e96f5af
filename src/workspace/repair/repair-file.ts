import { PermanentError } from "../../base/errors.ts";
import { describeHarm } from "../byte-harm/byte-harm.ts";
import { findCharacterHarm } from "../byte-harm/characters.ts";
import { findSecondByteHarm, type ReplacementTest } from "../byte-harm/second-bytes.ts";
import { finalNewlineHarm, lineEndHarm } from "../byte-harm/whitespace.ts";
import { compareFileVersions, type FileComparison } from "../diff/file-comparison.ts";
import { bomOf, decode, type EncodedText, encode, toEncodedText } from "../encoding/codec.ts";
import { isUtf16 } from "../encoding/names.ts";
import type { Repertoire } from "../encoding/repertoire.ts";
import { bytesKey, splitEncodedBodies } from "../encoding/slices.ts";
import { sniffEncoding } from "../encoding/sniff.ts";
import { applyLineEnds } from "../text/line-ends.ts";
import { endOfLine, lineEndOf, splitLines, withoutLineEnd } from "../text/lines.ts";
import { type DecodedFile, fileBytes } from "../text/snapshot.ts";
import { fromWholeLines, lineEndBefore, toWholeLines } from "../text/whole-lines.ts";
import { restoreCharacters } from "./restore-characters.ts";

export interface RepairedFile {
  readonly bytes: Buffer;
  /** What had happened to the file. Each ends a sentence that starts with its path. Empty if nothing had. */
  readonly harms: readonly string[];
  /** A sentence on an edit that the tool may have made without leaving a trace. */
  readonly doubt?: string;
}

export interface RepairOptions {
  /** What the tool replaced in all the files that it changed. */
  readonly isReplaced?: ReplacementTest;
  /** Whether to refuse even harm that may be meant, because there is a safe way to make such an edit. */
  readonly isStrict?: boolean;
}

/**
 * Gives the bytes that a tool would have left if it had made the same edit and kept the file's encoding, byte order
 * mark and line ends. It throws a `PermanentError` that names the line where it cannot tell what those are.
 */
export function repairFile(
  path: string,
  original: DecodedFile & Repertoire,
  left: Buffer,
  { isReplaced, isStrict }: RepairOptions = {},
): RepairedFile {
  if (original.text === "" || left.length === 0) return { bytes: left, harms: [] };
  const { mark, body } = withoutMark(path, original, left);
  // Lines are found by their bytes, so UTF-16 is worked on as UTF-8.
  const isWide = isUtf16(original.encoding);
  const old = isWide ? { ...original, ...toEncodedText(original.text, "utf-8"), encoding: "utf-8" } : original;

  const characters = withOwnCharacters(path, old, body, mark !== undefined);
  const layout = withOwnLineEnds(old, characters.file, characters.harm !== undefined);
  const comparison = compareFileVersions(old, layout.file, old.encoding);
  const mended = withOwnSecondBytes(comparison, isReplaced);
  const file = mended ?? layout.file;
  const findings = findCharacterHarm(mended ? compareFileVersions(old, file, old.encoding) : comparison, isReplaced);
  const remaining = describeHarm(path, findings).find(({ mayBeMeant }) => isStrict || !mayBeMeant);
  if (remaining) {
    const advice = remaining.mayBeMeant
      ? "If that is meant, use the edit tool."
      : "Make the edit again with a tool that knows the file's encoding.";
    throw new PermanentError(`${remaining.message} What was meant cannot be told. ${advice}`);
  }

  const splits = mended ? ["had the second bytes of characters replaced"] : [];
  const harms = [...encodingHarms(original, mark, characters.harm), ...splits, ...layout.harms];
  if (harms.length === 0) return { bytes: left, harms };
  if (isWide && /\p{Cs}/u.test(original.text)) throw brokenUtf16Error(path);
  const bytes = isWide ? encode(file.text, original.encoding) : file.bytes;
  // With no other edit in sight, a swap may have been the whole point.
  if (characters.doubt && file.bytes.equals(old.bytes))
    throw new PermanentError(
      `${path} ${harms.join(" and ")}, and shows no edit. ${characters.doubt} Restore the file with git first.`,
    );
  return { bytes: fileBytes({ ...original, bytes }), harms, ...(characters.doubt && { doubt: characters.doubt }) };
}

/** Gives bytes the line ends of their earlier version, in any encoding but UTF-16. */
export function restoreLineEnds(old: Buffer, now: Buffer): Buffer {
  const read = (bytes: Buffer): DecodedFile => ({
    bytes,
    text: bytes.toString("latin1"),
    encoding: "iso-8859-1",
    bom: false,
  });
  return withOwnLineEnds(read(old), read(now), false).file.bytes;
}

interface Mark {
  readonly encoding: string;
  readonly bom: boolean;
}

/** Takes the byte order mark off, and turns UTF-16 into UTF-8. */
function withoutMark(path: string, original: DecodedFile, left: Buffer): { mark: Mark | undefined; body: Buffer } {
  const sniffed = sniffEncoding(left);
  if (sniffed.kind === "binary")
    throw isUtf16(original.encoding)
      ? brokenUtf16Error(path)
      : new PermanentError(`${path} was text and is now binary: it has NUL bytes.`);
  if (sniffed.kind !== "marked") return { mark: undefined, body: left };
  const body = left.subarray(sniffed.bom ? bomOf(sniffed.encoding).length : 0);
  if (!isUtf16(sniffed.encoding)) return { mark: sniffed, body };

  const text = decode(body, sniffed.encoding);
  // Single bytes among UTF-16 pair up, and shift what follows: line feeds become halves of other characters.
  const strayLineFeeds = /[\u0a00-\u0aff]|\u0d0a/;
  if (body.length % 2 === 1 || (strayLineFeeds.test(text) && !strayLineFeeds.test(original.text)))
    throw brokenUtf16Error(path);
  return { mark: sniffed, body: Buffer.from(text) };
}

function brokenUtf16Error(path: string): PermanentError {
  return new PermanentError(
    `${path} is UTF-16, and now has bytes that are not. Make the edit again with a tool that knows UTF-16.`,
  );
}

function encodingHarms(original: DecodedFile, mark: Mark | undefined, garbling: string | undefined): string[] {
  const saved = mark?.encoding ?? "utf-8";
  if (saved !== original.encoding && [saved, original.encoding].some(isUtf16)) return [`was saved as ${saved}`];
  const harms = garbling ? [garbling] : [];
  if (original.bom === (mark?.bom ?? false)) return harms;
  return [...harms, `${original.bom ? "lost its" : "gained a"} byte order mark`];
}

function withOwnCharacters(
  path: string,
  old: DecodedFile & Repertoire,
  body: Buffer,
  isMarked: boolean,
): { file: EncodedText; harm: string | undefined; doubt: string | undefined } {
  const { encoding } = old;
  const left = toWholeLines({ text: body.toString("latin1"), bytes: body }, encoding);
  const lines = splitLines(left.text);
  const {
    lines: restored,
    harm,
    doubt,
  } = restoreCharacters({
    path,
    repertoire: old,
    original: splitEncodedBodies(toWholeLines(old, encoding), encoding),
    left: lines.map(withoutLineEnd),
    isMarked,
  });
  const raw = restored.map((line, index) => line + lineEndOf(lines[index] ?? "")).join("");
  const { bytes } = fromWholeLines({ ...left, text: raw, bytes: Buffer.from(raw, "latin1") }, encoding);
  return { file: { bytes, text: decode(bytes, encoding) }, harm: bytes.equals(body) ? undefined : harm, doubt };
}

/** Restores the characters whose second byte a tool replaced. Undefined if there are none. */
function withOwnSecondBytes(
  comparison: FileComparison,
  isReplaced: ReplacementTest | undefined,
): EncodedText | undefined {
  const { after, encoding } = comparison;
  const found = findSecondByteHarm(comparison, isReplaced);
  const mends = found.flatMap(({ line, original }) => (original ? [{ ...original, index: line - 1 }] : []));
  if (mends.length === 0) return undefined;
  const lines = splitLines(bytesKey(after));
  for (const { index, start, end, raw } of mends.sort((one, other) => other.start - one.start))
    lines[index] = `${lines[index]?.slice(0, start)}${raw}${lines[index]?.slice(end)}`;
  const bytes = Buffer.from(lines.join(""), "latin1");
  return fromWholeLines({ ...after, bytes, text: decode(bytes, encoding) }, encoding);
}

/**
 * Restores the line ends and the final newline. A formatter adds a final newline on purpose, so that is undone only if
 * the file was harmed in another way too.
 */
function withOwnLineEnds(
  old: DecodedFile,
  now: EncodedText,
  isHarmed: boolean,
): { file: EncodedText; harms: string[] } {
  const { encoding } = old;
  const comparison = compareFileVersions(old, now, encoding);
  const { before, oldLines } = comparison;
  const harms: string[] = [];
  let { after } = comparison;
  if (after.text === "") return { file: now, harms };
  if (lineEndHarm(comparison).length > 0) {
    const first = lineEndBefore(before.text, endOfLine(before.text, 0)) ?? "\n";
    const bodies = splitEncodedBodies(after, encoding).slice(0, -1);
    after = { ...after, ...applyLineEnds(bodies, oldLines, first, encoding), crOnly: before.crOnly };
    harms.push("had other line ends");
  }
  if (finalNewlineHarm(comparison).length > 0 && (after.lacksFinalNewline || isHarmed || harms.length > 0)) {
    after = { ...after, lacksFinalNewline: before.lacksFinalNewline };
    harms.push(`${before.lacksFinalNewline ? "gained a" : "lost its"} final newline`);
  }
  return { file: fromWholeLines(after, encoding), harms };
}
