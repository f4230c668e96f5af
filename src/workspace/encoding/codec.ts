import { isAscii } from "node:buffer";
import iconv from "iconv-lite";
import { isUtf16 } from "./names.ts";

/** What a byte that is invalid in its file's encoding reads as. */
export const REPLACEMENT_CHARACTER = "\uFFFD";

/** The byte order mark of each encoding that has one, in hex. */
export const BOMS: ReadonlyMap<string, string> = new Map([
  ["utf-8", "efbbbf"],
  ["utf-16le", "fffe"],
  ["utf-16be", "feff"],
]);

/** Text and the bytes it was read from. Encoding the text again need not give those bytes. */
export interface EncodedText {
  readonly text: string;
  readonly bytes: Buffer;
}

export function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function decode(bytes: Buffer, encoding: string): string {
  if (encoding === "utf-8") return bytes.toString("utf8");
  if (!isUtf16(encoding)) return isAscii(bytes) ? bytes.toString("latin1") : decodeLegacy(bytes, encoding);
  const text = iconv.decode(bytes, encoding, { stripBOM: false });
  return bytes.length % 2 === 1 ? text + REPLACEMENT_CHARACTER : text;
}

/**
 * Decodes a code page. Source code is mostly ASCII, on which iconv is slow, so it gets each line only from the first
 * byte beyond ASCII.
 */
function decodeLegacy(bytes: Buffer, encoding: string): string {
  const parts = bytes.toString("latin1").split(/([\x80-\xff][^\n]*)/);
  const tails = Buffer.from(parts.filter((_, index) => index % 2 === 1).join("\n"), "latin1");
  const decoded = iconv.decode(tails, encoding, { stripBOM: false }).split("\n");
  return parts.map((part, index) => (index % 2 === 1 ? decoded[index >> 1] : part)).join("");
}

/** Encodes text with no BOM. It writes `?` for what the encoding lacks, so ask `canEncode` first. */
export function encode(text: string, encoding: string): Buffer {
  if (encoding === "utf-8" || (!isUtf16(encoding) && isAsciiText(text))) return Buffer.from(text);
  if (encoding !== "cp950") return iconv.encode(text, encoding, { addBOM: false });
  // These two have a second code among the symbols, which iconv-lite's CP950 would pick and Windows does not.
  return Buffer.concat(text.split(/([十卅])/).map((part, index) => iconv.encode(part, index % 2 ? "big5" : encoding)));
}

export function toEncodedText(text: string, encoding: string): EncodedText {
  return { text, bytes: encode(text, encoding) };
}

export function joinEncodedTexts(passages: readonly EncodedText[]): EncodedText {
  return {
    text: passages.map((passage) => passage.text).join(""),
    bytes: Buffer.concat(passages.map((passage) => passage.bytes)),
  };
}

export function isAsciiText(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** Whether encoding the text gives back the bytes that it was read from. */
export function roundTrips({ text, bytes }: EncodedText, encoding: string): boolean {
  return !text.includes(REPLACEMENT_CHARACTER) && encode(text, encoding).equals(bytes);
}

export function canEncode(character: string, encoding: string): boolean {
  return !/\p{Surrogate}/u.test(character) && decode(encode(character, encoding), encoding) === character;
}

export function bomOf(encoding: string): Buffer {
  return Buffer.from(BOMS.get(encoding) ?? "", "hex");
}

export function describeCharacter(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return /[\p{C}\p{Z}]/u.test(character) ? `U+${code}` : `"${character}" (U+${code})`;
}

/** Counts the characters beyond ASCII that were decoded, and those that could not be. */
export function countNonAscii(text: string): { read: number; unread: number } {
  const beyondAscii = text.replace(/[^\u0080-\uffff]+/g, "");
  const read = beyondAscii.replaceAll(REPLACEMENT_CHARACTER, "").length;
  return { read, unread: beyondAscii.length - read };
}
