import { isUtf8 } from "node:buffer";
import { mostCommon } from "../../base/collections.ts";
import type { DeclaredFormat } from "../repo-config/declared-format.ts";
import { countNonAscii, decode, REPLACEMENT_CHARACTER } from "./codec.ts";
import { certainEncoding, type EncodingGuess, guessEncoding } from "./guess.ts";
import { canonicalEncoding, isDoubleByte, isUtf16, normalizeEncodingLabel, pragmaEncoding } from "./names.ts";
import { extensionOf, type FileSample, type NeighbourSampler } from "./neighbours.ts";
import { nonAsciiWords, type SniffedEncoding } from "./sniff.ts";

/**
 * Whether files are git's stored blobs, or a person's working tree, where git has applied `working-tree-encoding` and
 * `eol`.
 */
export type FileForm = "stored" | "checked-out";

/** What helps to tell a file's encoding, besides its own bytes. */
export interface EncodingContext {
  readonly path: string;
  readonly form: FileForm;
  readonly stated: DeclaredFormat;
  readonly neighbours: NeighbourSampler;
}

/** With fewer valid characters than this for each invalid byte, UTF-8 is in doubt. */
const VALID_PER_STRAY_BYTE = 10;

/**
 * Detects a file's encoding. The first of these decides: a BOM, what the repository declares, valid UTF-8, and a guess
 * from its words, which the repository's other files sway unless it is certain. An ASCII file follows its neighbours.
 */
export async function detectEncoding(
  bytes: Buffer,
  sniffed: SniffedEncoding,
  setting: EncodingContext,
): Promise<EncodingGuess> {
  if (sniffed.kind === "marked") return known(sniffed.encoding);
  if (isStoredAsUtf8(setting) && isUtf8(bytes)) return known("utf-8");
  const stated = statedEncoding(bytes, sniffed, setting.stated);
  if (stated) return known(stated);
  if (sniffed.kind === "legacy") return legacyEncoding(nonAsciiWords(bytes), setting);
  if (sniffed.kind === "ascii") return neighboursEncoding(setting);
  return utf8Encoding(nonAsciiWords(bytes), setting);
}

function known(encoding: string): EncodingGuess {
  return { encoding, rivals: [] };
}

/** Chooses the line end for a file that has none yet: as the repository declares, or else as its neighbours have it. */
export async function chooseLineEnd({ path, form, stated, neighbours }: EncodingContext): Promise<string> {
  if (form === "stored" && stated.normalised) return "\n";
  if (stated.lineEnd) return stated.lineEnd === "crlf" ? "\r\n" : "\n";
  const samples = await neighbours.nearest(path, ({ lineEnds }) => lineEnds === "lf" || lineEnds === "crlf");
  return mostCommon(samples.map(({ lineEnds }) => lineEnds)) === "crlf" ? "\r\n" : "\n";
}

function isStoredAsUtf8({ form, stated }: EncodingContext): boolean {
  return form === "stored" && stated.workingTreeEncoding !== undefined;
}

function statedEncoding(bytes: Buffer, sniffed: SniffedEncoding, stated: DeclaredFormat): string | undefined {
  // UTF-16 would have shown in the bytes.
  const supported = (label = ""): string | undefined => {
    const encoding = canonicalEncoding(label);
    return encoding && !isUtf16(encoding) ? encoding : undefined;
  };
  const broad = supported(stated.byEditorConfig);
  return (
    supported(stated.bySettings) ??
    (broad && !isContradicted(broad, bytes, sniffed) ? broad : undefined) ??
    supported(stated.workingTreeEncoding) ??
    supported(pragmaEncoding(bytes))
  );
}

/**
 * Whether a file's bytes contradict the encoding in `.editorconfig`. That often says what a team wishes, under `[*]`,
 * and old files were never converted.
 */
function isContradicted(encoding: string, bytes: Buffer, { kind }: SniffedEncoding): boolean {
  if (kind === "utf-8") return encoding !== "utf-8" && decode(bytes, encoding).includes(REPLACEMENT_CHARACTER);
  if (kind !== "legacy" || isDoubleByte(encoding)) return false;
  const words = nonAsciiWords(bytes);
  if (encoding !== "utf-8") return isDoubleByte(certainEncoding(words) ?? encoding);
  return isDoubleByte(guessEncoding(words).encoding) || certainEncoding(words) !== undefined;
}

async function legacyEncoding(words: Buffer, { path, neighbours }: EncodingContext): Promise<EncodingGuess> {
  const certain = certainEncoding(words);
  const alone = guessEncoding(words);
  if (certain && (alone.rivals.length === 0 || isDoubleByte(certain))) return alone;
  return guessEncoding(words, await neighbours.rarity(path));
}

/**
 * Weighs bytes that read as UTF-8. A few legacy characters may do so by chance: one Korean syllable in ten is also an
 * accented letter, though one that would never stand outside a word.
 */
async function utf8Encoding(words: Buffer, setting: EncodingContext): Promise<EncodingGuess> {
  const text = decode(words, "utf-8");
  const { read, unread } = countNonAscii(text);
  if (read < VALID_PER_STRAY_BYTE * unread) return { encoding: "utf-8", rivals: [guessEncoding(words).encoding] };
  if (!/^(?:[!-~]*[\u0080-\u07ff]{1,3}[!-~]* ){1,4}$/.test(text)) return known("utf-8");
  const usual = await neighboursEncoding(setting);
  if (!isDoubleByte(usual.encoding)) return known("utf-8");
  return /^[\u0100-\u036f ]+$/.test(text) ? usual : { encoding: "utf-8", rivals: [usual.encoding] };
}

/** Gives the usual encoding of nearby files. A compiler reads all files without a BOM alike, so only those count. */
async function neighboursEncoding(setting: EncodingContext): Promise<EncodingGuess> {
  const isInformative = ({ sniffed }: FileSample): boolean => sniffed.kind === "utf-8" || sniffed.kind === "legacy";
  const samples = await setting.neighbours.nearest(setting.path, isInformative);
  const words = samples.flatMap((sample) => sample.words ?? []);
  const isMostlyLegacy = words.length > 0 && 2 * words.length >= samples.length;
  return isMostlyLegacy ? legacyEncoding(nonAsciiWords(Buffer.concat(words)), setting) : known("utf-8");
}

/** Chooses the encoding and the BOM of a new file: as the repository declares, or else as its neighbours have them. */
export async function chooseNewFileEncoding(setting: EncodingContext): Promise<EncodingGuess & { bom: boolean }> {
  if (isStoredAsUtf8(setting)) return { ...known("utf-8"), bom: false };
  const { path, stated, neighbours } = setting;
  for (const label of [stated.bySettings, stated.byEditorConfig, stated.workingTreeEncoding]) {
    const encoding = label && canonicalEncoding(label);
    if (!encoding) continue;
    // Git forbids a BOM where the attribute names the byte order; other tools need one to know UTF-16.
    const isForbidden = /^utf16[lb]e$/.test(normalizeEncodingLabel(stated.workingTreeEncoding ?? ""));
    return {
      ...known(encoding),
      bom: /(bom|sig)$/.test(normalizeEncodingLabel(label)) || (isUtf16(encoding) && !isForbidden),
    };
  }
  const samples = await neighbours.nearest(path, ({ path: other, sniffed }) => {
    const isWide = sniffed.kind === "marked" && isUtf16(sniffed.encoding);
    return isWide ? extensionOf(other) === extensionOf(path) : sniffed.kind !== "ascii";
  });
  const marks = samples.flatMap(({ sniffed }) => (sniffed.kind === "marked" ? [sniffed] : []));
  const usual = mostCommon(marks.map(({ encoding }) => encoding));
  if (usual && 2 * marks.length > samples.length) return { ...known(usual), bom: marks.some(({ bom }) => bom) };
  return { ...(await neighboursEncoding(setting)), bom: false };
}
