import { PermanentError } from "../base/errors.ts";
import type { Translate } from "../domain/language.ts";
import type { Picture } from "../domain/model.ts";

type Size = readonly [width: number, height: number];

interface PictureFormat {
  readonly mediaType: Picture["mediaType"];
  /** Matches the file's first bytes, in hexadecimal. */
  readonly signature: RegExp;
  size(bytes: Buffer): Size;
  isComplete(bytes: Buffer): boolean;
}

/** The strictest limits among the providers: 5 MB as base64, and 8,000 pixels a side. */
const MAX_MEGABYTES = 3.5;
const MAX_PIXELS_A_SIDE = 8000;

const FORMATS: readonly PictureFormat[] = [
  {
    mediaType: "image/png",
    signature: /^89504e470d0a1a0a/,
    size: (bytes) => [bytes.readUInt32BE(16), bytes.readUInt32BE(20)],
    isComplete: (bytes) => bytes.includes("IEND"),
  },
  {
    mediaType: "image/jpeg",
    signature: /^ffd8ff/,
    size: jpegSize,
    isComplete: (bytes) => bytes.lastIndexOf("ffd9", undefined, "hex") > bytes.indexOf("ffda", 0, "hex"),
  },
  {
    mediaType: "image/gif",
    signature: /^474946383[79]61/,
    size: (bytes) => [bytes.readUInt16LE(6), bytes.readUInt16LE(8)],
    isComplete: (bytes) => bytes.at(-1) === 0x3b,
  },
  {
    mediaType: "image/webp",
    signature: /^52494646.{8}57454250/,
    size: webpSize,
    isComplete: (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8,
  },
];

/**
 * Recognizes a picture by its bytes, or returns undefined for any other file. It throws for a picture that a provider
 * would refuse, because that would fail the whole request.
 */
export function parsePicture(bytes: Buffer, t: Translate): Picture | undefined {
  const format = FORMATS.find(({ signature }) => signature.test(bytes.toString("hex", 0, 12)));
  if (!format) return undefined;
  if (!format.isComplete(bytes)) throw new Error("the picture is cut short");
  const [width, height] = format.size(bytes);
  if (width * height === 0) throw new Error("the picture has no pixels");
  if (bytes.length > MAX_MEGABYTES * 2 ** 20 || Math.max(width, height) > MAX_PIXELS_A_SIDE)
    throw new PermanentError(
      t({
        en: `a picture may have ${MAX_MEGABYTES} MB and ${MAX_PIXELS_A_SIDE} pixels a side; attach a smaller one`,
        ko: `그림은 ${MAX_MEGABYTES} MB, 한 변 ${MAX_PIXELS_A_SIDE}픽셀까지만 읽습니다. 더 작은 그림을 첨부해 주세요`,
      }),
    );
  if (format.mediaType === "image/gif" && bytes.includes("NETSCAPE2.0"))
    throw new PermanentError(
      t({ en: "it is an animation; attach a still picture", ko: "움직이는 그림입니다. 정지 화면을 첨부해 주세요" }),
    );
  return { mediaType: format.mediaType, base64: bytes.toString("base64"), width, height };
}

/** Walks the segments to the frame header: a marker from C0 to CF, other than the tables C4, C8 and CC. */
function jpegSize(bytes: Buffer): Size {
  for (let at = 2; ; at += 2 + bytes.readUInt16BE(at + 2)) {
    while (bytes[at + 1] === 0xff) at++;
    const marker = bytes.readUInt8(at + 1);
    if (marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker))
      return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
  }
}

/** WebP has three layouts: extended, lossless and lossy. */
function webpSize(bytes: Buffer): Size {
  const layout = bytes.toString("latin1", 12, 16);
  if (layout === "VP8X") return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (layout === "VP8L") return [(bytes.readUInt32LE(21) & 0x3fff) + 1, ((bytes.readUInt32LE(21) >> 14) & 0x3fff) + 1];
  return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
}
