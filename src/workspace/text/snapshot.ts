import { PermanentError } from "../../base/errors.ts";
import { createContentCache } from "../../base/lru-cache.ts";
import type { RawFiles, Snapshot, SourceText } from "../../domain/workspace.ts";
import { bomOf, decode, type EncodedText } from "../encoding/codec.ts";
import { detectEncoding, type EncodingContext, type FileForm } from "../encoding/detect.ts";
import { createNeighbourSampler } from "../encoding/neighbours.ts";
import { sniffEncoding } from "../encoding/sniff.ts";
import { declaredFormatReader } from "../repo-config/declared-format.ts";
import { detectLineEnds } from "./lines.ts";
import { MAX_SOURCE_BYTES, readBytesOrThrow, readBytesUpTo } from "./size-limits.ts";

/** A decoded text file. Its bytes, like its text, are without the BOM. */
export interface DecodedFile extends EncodedText {
  readonly encoding: string;
  readonly bom: boolean;
  /** Other encodings that the file may well be in. */
  readonly rivals?: readonly string[];
}

/** A repository's files, with what is needed to detect their encodings. */
export interface DecodableFiles {
  readonly files: RawFiles;
  settingOf(path: string): Promise<EncodingContext>;
}

const KEPT_BYTES = 4 * 2 ** 20;
const decoded = createContentCache<string>(KEPT_BYTES);

/** Adds encoding detection to raw files. The repository's settings and its sample of files are read once. */
export function withEncodingDetection(files: RawFiles, form: FileForm): DecodableFiles {
  const statedOf = declaredFormatReader(files);
  const neighbours = createNeighbourSampler(files);
  return { files, settingOf: async (path) => ({ path, form, neighbours, stated: await statedOf(path) }) };
}

/** Creates a snapshot that decodes raw files. It caches no file: each is read afresh. */
export function createSnapshot(files: RawFiles, form: FileForm): Snapshot {
  const sources = withEncodingDetection(files, form);
  return {
    list: () => files.list(),
    bytes: (path) => files.bytes(path),
    size: files.size?.bind(files),
    read: (path) => readSourceText(sources, path),
  };
}

export async function readSourceText(sources: DecodableFiles, path: string): Promise<SourceText | undefined> {
  const source = await readDecodedFile(sources, path);
  if (!source) return undefined;
  const { text, encoding, bom } = source;
  return { text, encoding, bom, lineEnds: detectLineEnds(text) };
}

export async function readDecodedFile(
  { files, settingOf }: DecodableFiles,
  path: string,
): Promise<DecodedFile | undefined> {
  const whole = await readBytesOrThrow(MAX_SOURCE_BYTES, files, path);
  return whole && decodeFile(whole, await settingOf(path));
}

export async function decodeFile(whole: Buffer, setting: EncodingContext): Promise<DecodedFile> {
  const sniffed = sniffEncoding(whole);
  if (sniffed.kind === "binary")
    throw new PermanentError(`${setting.path} is a binary file, so it is neither read nor edited.`);
  const { encoding, rivals } = await detectEncoding(whole, sniffed, setting);
  const bom = sniffed.kind === "marked" && sniffed.bom;
  const bytes = whole.subarray(bom ? bomOf(encoding).length : 0);
  return { text: textOf(bytes, encoding), bytes, encoding, bom, rivals };
}

/**
 * Decodes bytes through a cache. Node decodes UTF-8 itself, and any other encoding takes far longer to decode than to
 * look up.
 */
function textOf(bytes: Buffer, encoding: string): string {
  if (encoding === "utf-8" || bytes.length > KEPT_BYTES) return decode(bytes, encoding);
  return decoded(`${encoding} ${bytes.toString("latin1")}`, () => decode(bytes, encoding));
}

/** Whether `read` would give a file's text, and if not, why. */
export async function classifyFile(files: RawFiles, path: string): Promise<"absent" | "too-big" | "binary" | "text"> {
  const bytes = await readBytesUpTo(MAX_SOURCE_BYTES, files, path);
  if (!bytes || bytes === "too-big") return bytes ?? "absent";
  return bytes.includes(0) && sniffEncoding(bytes).kind === "binary" ? "binary" : "text";
}

/** Reads a file from a `Snapshot`, with the bytes behind its text. */
export async function decodedFileFrom(snapshot: Snapshot, path: string): Promise<DecodedFile | undefined> {
  const read = await snapshot.read(path);
  const whole = read && (await readBytesOrThrow(MAX_SOURCE_BYTES, snapshot, path));
  return whole && read && { ...read, bytes: whole.subarray(read.bom ? bomOf(read.encoding).length : 0) };
}

export function fileBytes({ bytes, encoding, bom }: Omit<DecodedFile, "text">): Buffer {
  return bom ? Buffer.concat([bomOf(encoding), bytes]) : bytes;
}
