import { PermanentError } from "../../base/errors.ts";
import { chooseLineEnd, chooseNewFileEncoding, type EncodingContext } from "../encoding/detect.ts";
import { sniffEncoding } from "../encoding/sniff.ts";
import { fileTooBigError, MAX_SOURCE_BYTES } from "../text/size-limits.ts";
import { type DecodableFiles, type DecodedFile, fileBytes, readDecodedFile } from "../text/snapshot.ts";
import { fromWholeLines, toWholeLines } from "../text/whole-lines.ts";
import { type EditTarget, spliceBytes, type TextEdit } from "./splice-bytes.ts";

/**
 * Computes a file's edits. `length` is that of the text as it is read, which `target.file` may exceed by a final
 * newline.
 */
type EditsOf = (target: EditTarget, length: number) => Promise<readonly TextEdit[]>;

/** Computes the bytes of an existing file after its edits, and writes nothing. */
export async function editedFileBytes(sources: DecodableFiles, path: string, editsOf: EditsOf): Promise<Buffer> {
  const source = await readDecodedFile(sources, path);
  if (!source) throw new PermanentError(`${path} does not exist. Check the path, or create the file.`);
  return bytesAfter(source, await sources.settingOf(path), editsOf);
}

/** Computes the bytes of a new file, in the encoding and line ends that suit its place, and writes nothing. */
export async function newFileBytes(sources: DecodableFiles, path: string, content: string): Promise<Buffer> {
  if (await readDecodedFile(sources, path))
    throw new PermanentError(`${path} exists already. Change it with replace, insert or delete.`);
  const sameName = (await sources.files.list()).find((other) => other.toLowerCase() === path.toLowerCase());
  if (sameName)
    throw new PermanentError(
      `${path} and ${sameName} differ only in letter case, so on Windows and macOS they would be one file.`,
    );
  const setting = await sources.settingOf(path);
  const empty = { text: "", bytes: Buffer.alloc(0), ...(await chooseNewFileEncoding(setting)) };
  return bytesAfter(empty, setting, async () => [{ start: 0, end: 0, text: content.replace(/^\uFEFF/, "") }]);
}

async function bytesAfter(source: DecodedFile, setting: EncodingContext, editsOf: EditsOf): Promise<Buffer> {
  const { path, stated } = setting;
  const { encoding, rivals, text } = source;
  const lineEnd = /[\r\n]/.test(text) ? "\n" : await chooseLineEnd(setting);
  const repertoire = { encoding, rivals, workingTreeEncoding: stated.workingTreeEncoding };
  const target = { path, file: toWholeLines(source, encoding, lineEnd), repertoire, lineEnd };
  const edits = await editsOf(target, text.length);
  if (edits.reduce((sum, edit) => sum + edit.text.length, 0) > MAX_SOURCE_BYTES)
    throw fileTooBigError(path, MAX_SOURCE_BYTES);

  // An empty file has no style yet: it ends as its first text does. A script must not start with a CR in its line.
  const first = text === "" ? edits.map((edit) => edit.text).join("") : undefined;
  const lines = spliceBytes(first?.startsWith("#!") ? { ...target, lineEnd: "\n" } : target, edits);
  const lacksFinalNewline = first === undefined ? lines.lacksFinalNewline : !first.endsWith("\n");
  const bytes = fileBytes({ ...source, bytes: fromWholeLines({ ...lines, lacksFinalNewline }, encoding).bytes });
  refuseIfUnreadable(path, bytes, source.bom);
  return bytes;
}

function refuseIfUnreadable(path: string, bytes: Buffer, bom: boolean): void {
  if (bytes.length > MAX_SOURCE_BYTES) throw fileTooBigError(path, MAX_SOURCE_BYTES);
  const sniffed = sniffEncoding(bytes);
  if (sniffed.kind === "binary")
    throw new PermanentError(`${path} would become a binary file. Write control characters such as U+0000 as escapes.`);
  if (sniffed.kind === "marked" && sniffed.bom && !bom)
    throw new PermanentError(
      `${path} would start with a byte order mark (U+FEFF), which it does not have. Leave that out.`,
    );
}
