import { isAscii, isUtf8 } from "node:buffer";
import { BOMS, countNonAscii, decode } from "./codec.ts";

/** What a file's bytes show with no help from its repository. */
export type SniffedEncoding =
  | { readonly kind: "marked"; readonly encoding: string; readonly bom: boolean }
  | { readonly kind: "binary" | "ascii" | "utf-8" | "legacy" };

/** Git, too, calls a file binary for a NUL in this many bytes. */
const HEAD_BYTES = 8000;
const SURVEY_BYTES = 4096;
const MAX_SURVEYED_WORDS = 150;
/** One or two bytes that are repeated to draw a line. */
const RULED_LINE = /([\x80-\xff].)\1{2,}/g;
const UTF32_BOM = "fffe0000";

/** Classifies bytes as marked (a BOM, or evidently UTF-16), binary, ASCII, UTF-8 or some legacy encoding. */
export function sniffEncoding(bytes: Buffer): SniffedEncoding {
  const head = bytes.subarray(0, HEAD_BYTES);
  const start = head.toString("hex", 0, 4);
  const marked = [...BOMS].find(([, bom]) => start.startsWith(bom))?.[0];
  if (marked && start !== UTF32_BOM) return { kind: "marked", encoding: marked, bom: true };
  if (head.includes(0)) {
    const encoding = bytes.length % 2 === 0 ? unmarkedUtf16(head) : undefined;
    return encoding ? { kind: "marked", encoding, bom: false } : { kind: "binary" };
  }
  if (isAscii(bytes)) return { kind: "ascii" };
  return { kind: isUtf8(bytes) || isDamagedUtf8(bytes) ? "utf-8" : "legacy" };
}

/**
 * Detects UTF-16 that has no BOM. Source code is largely ASCII and has no control characters; a table of small numbers
 * has many.
 */
function unmarkedUtf16(head: Buffer): string | undefined {
  const readings = ["utf-16le", "utf-16be"].map((encoding) => {
    const text = decode(head, encoding);
    const hasControls = /[^\t\n\f\r\P{Cc}]/u.test(text);
    return { encoding, asciiShare: hasControls ? 0 : text.replace(/[^\t\n\r -~]/g, "").length / text.length };
  });
  const [best] = readings.sort((one, other) => other.asciiShare - one.asciiShare);
  return best && best.asciiShare >= 0.25 ? best.encoding : undefined;
}

/**
 * Whether the bytes are UTF-8 with a few invalid ones. Legacy text makes a valid UTF-8 sequence now and then, but never
 * most of the time.
 */
function isDamagedUtf8(bytes: Buffer): boolean {
  const { read, unread } = countNonAscii(decode(nonAsciiWords(bytes), "utf-8"));
  return read >= 2 * unread && read > 0;
}

/**
 * Collects the words that hold bytes beyond ASCII, which is all that tells one encoding from another. Each counts once,
 * since a name that is repeated proves no more than it did the first time.
 */
export function nonAsciiWords(bytes: Buffer, limit = 512): Buffer {
  const words = new Set<string>();
  let [size, seen] = [0, 0];
  const isEnough = (): boolean => size >= limit || seen >= MAX_SURVEYED_WORDS;
  for (let start = 0, end = 0; start < bytes.length && !isEnough(); start = end) {
    // Whole lines at a time, since ASCII is passed over far faster than it is searched.
    end = bytes.indexOf(0x0a, start + SURVEY_BYTES) + 1 || bytes.length;
    const part = bytes.subarray(start, end);
    if (isAscii(part)) continue;
    const text = part.toString("latin1");
    // A character's second byte is 0x40 or above, or in GB18030 a digit, so none is cut in two.
    for (const { 0: rest, index } of text.matchAll(/[\x80-\xff](?:\d[\x81-\xfe]\d|[\x40-\xff])*/g)) {
      const letters = /[A-Za-z]*$/.exec(text.slice(Math.max(0, index - 12), index))?.[0] ?? "";
      const word = (letters + rest.slice(0, limit)).replace(RULED_LINE, "$1$1");
      if (!words.has(word)) size += word.length + 1;
      words.add(word);
      seen++;
      if (isEnough()) break;
    }
  }
  return Buffer.from(`${[...words].join(" ")} `, "latin1");
}
