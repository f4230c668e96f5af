import { canEncode, describeCharacter, encode } from "./codec.ts";
import { canonicalEncoding, normalizeEncodingLabel } from "./names.ts";

/** The characters that a file may gain. */
export interface Repertoire {
  readonly encoding: string;
  /** Other encodings that the file may well be in. A new character must have the same bytes in all of them. */
  readonly rivals?: readonly string[] | undefined;
  /** Git converts the file to this on checkout, and fails on a character that it lacks. */
  readonly workingTreeEncoding?: string | undefined;
}

const isEuc = (bytes: Buffer): boolean => bytes.length === 2 && bytes.every((byte) => byte >= 0xa1);
const isJis = ([lead = 0]: Buffer): boolean => lead !== 0x87 && lead < 0xed;

/**
 * The encodings that git's iconv reads strictly, without the Windows extensions, each with a test of a character's
 * bytes.
 */
const SUBSETS = new Map([
  ["euckr", isEuc],
  ["gb2312", isEuc],
  ["euccn", isEuc],
  ["shiftjis", isJis],
  ["sjis", isJis],
]);

const STATE_IT = 'Keep to ASCII, or name the encoding under "encodings" in .aea.yaml.';
const BEYOND_ASCII = /[\u0080-\u{10ffff}]/gu;

/**
 * Finds the first character of `text` that the file's encoding lacks, or whose bytes would be a guess. Those in `has`
 * are in the file already, and pass.
 */
export function findUnencodable(
  text: string,
  repertoire: Repertoire,
  has: string,
): { offset: number; complaint: string; advice: string } | undefined {
  const seen = new Set<string>(has.match(BEYOND_ASCII));
  for (const { 0: character, index } of text.matchAll(BEYOND_ASCII)) {
    if (seen.has(character)) continue;
    seen.add(character);
    const doubt = doubtAbout(character, repertoire);
    if (doubt) return { offset: index, complaint: `${describeCharacter(character)}, and ${doubt}`, advice: STATE_IT };
    const lacking = encodingLacking(character, repertoire);
    if (lacking)
      return {
        offset: index,
        complaint: `${describeCharacter(character)}, which ${lacking} cannot hold`,
        advice: "Write it with other characters.",
      };
  }
  return undefined;
}

function doubtAbout(character: string, { encoding, rivals = [] }: Repertoire): string | undefined {
  const spelling = (page: string): string =>
    canEncode(character, page) ? encode(character, page).toString("hex") : "";
  const rival = rivals.find((page) => spelling(page) !== spelling(encoding));
  return rival && `the file's encoding is in doubt: it may be ${encoding} or ${rival}`;
}

function encodingLacking(character: string, { encoding, workingTreeEncoding }: Repertoire): string | undefined {
  if (!canEncode(character, encoding)) return `the file's encoding, ${encoding},`;
  if (!workingTreeEncoding || gitCanConvert(character, workingTreeEncoding)) return undefined;
  return `its working-tree-encoding, ${workingTreeEncoding},`;
}

function gitCanConvert(character: string, label: string): boolean {
  const encoding = canonicalEncoding(label);
  if (!encoding) return normalizeEncodingLabel(label).startsWith("utf");
  const inSubset = SUBSETS.get(normalizeEncodingLabel(label));
  return canEncode(character, encoding) && (inSubset?.(encode(character, encoding)) ?? true);
}
