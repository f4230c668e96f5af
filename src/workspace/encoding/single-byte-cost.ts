import { decode } from "./codec.ts";

// The letters beyond ASCII of each language, the commonest first. How often each occurs follows from its place.
const WESTERN = ["üäöß", "éèàêçôîùâûïëœ", "óáíéñúü¿¡", "ãçáéíóõêúàâô", "èàùòéì", "åäöøæé", "ðáíþóæéúöý", "ëïéç"];
const CENTRAL = ["łęążśóćńź", "íářéěčžýšůúňťďľôäĺŕ", "áéóöőíüúű", "čšžćđ", "ăîşţâ"];
const CYRILLIC = [
  "оеаинтсрвлкмдпуяыьзгбчйхжшюцщэфъё",
  "оаніивтрекслудмпязьбгчйхцжюшєїщфґ",
  "аиоенрстјвдукмплзгбчшцњћжљфхђџъ",
];

const TURKISH = ["ıüşçğöİâî", "êîûşç"];
const BALTIC = ["ėšųįžūąčę", "āēīšūņļžķģč", "äõüöšž"];

const PAGES: readonly (readonly [pages: string, languages: readonly string[]])[] = [
  ["windows-1252 iso-8859-1 iso-8859-15 cp437 cp850 mac-roman", WESTERN],
  ["windows-1250 iso-8859-2 cp852", CENTRAL],
  ["iso-8859-16", ["ăîșțâ"]],
  ["windows-1254 iso-8859-9 cp857", TURKISH],
  ["windows-1257 iso-8859-13 iso-8859-4", BALTIC],
  ["iso-8859-3", ["ĉŭĝŝĵĥ", "ħżġċà", ...TURKISH]],
  ["iso-8859-10", ["áčšđžŋŧ"]],
  ["iso-8859-14", ["âŵôêŷîûï"]],
  // Most Vietnamese tones are combining marks.
  ["windows-1258", ["\u0323\u0301\u0309ê\u0300ôđươàáâ\u0303ăíóúùéè"]],
  ["windows-1251 iso-8859-5 mac-cyrillic", CYRILLIC],
  ["cp866 koi8-r", CYRILLIC.slice(0, 1)],
  ["koi8-u cp1125", CYRILLIC.slice(0, 2)],
  ["windows-1253 iso-8859-7", ["αοτεινσρπκηςυμλίόάέδγήωύχθφώβξζψϊ"]],
  ["windows-1255 iso-8859-8", ["יוהלתאמרבנשעםדקחכפסןגצטזךףץ"]],
  ["windows-1256 iso-8859-6", ["اليمنورتبةعدسفهكقحأجشطصخإىضزذثغئءظؤآ"]],
  ["windows-874 iso-8859-11", ["านรอกเ่ง้มยลวัดทีสติะปบคหแพขจไใชืู็โุำ์ึถณผศซธญษภฟฐฉๆ๊ฝฮ"]],
];

export const LANGUAGES: ReadonlyMap<string, readonly string[]> = new Map(
  PAGES.flatMap(([pages, languages]) => pages.split(" ").map((page) => [page, languages] as const)),
);

/** `other` is a letter of another alphabet than Latin, and `gap` is ASCII that is no letter. */
type Kind = "gap" | "ascii" | "accented" | "other" | "symbol" | "quote" | "box";

interface Character {
  readonly kind: Kind;
  readonly isUpper: boolean;
  readonly bits: number;
}

/** What it costs, in bits, for one kind to stand next to another. Pairs that are not listed cost nothing. */
const NEIGHBOUR_BITS: Readonly<Partial<Record<Kind, Partial<Record<Kind, number>>>>> = {
  ascii: { other: 7, symbol: 4, box: 5 },
  accented: { accented: 4, gap: 1.5, other: 7, symbol: 6, quote: 3, box: 8 },
  other: { symbol: 6, quote: 3, box: 8 },
  symbol: { symbol: 3, quote: 3, box: 5 },
  quote: { quote: 3, box: 5 },
  box: { gap: 1 },
};

export const INVALID_BITS = 24;
const FOREIGN_LETTER_BITS = 11;
const CAPITAL_BITS = 3;
const CAPITAL_INSIDE_WORD_BITS = 7;
const LONE_LETTER_BITS = 9;
const REPEATED_SIGN_BITS = 1;
const GAP: Character = { kind: "gap", isUpper: false, bits: 0 };

const SIGNS: readonly (readonly [RegExp, Kind, number])[] = [
  [/[’“”‘«»„´–—…™]/, "quote", 6],
  [/[©®°±µ²³§·•£€×º\u00a0№]/, "symbol", 6.5],
  [/[─│═║█▀▄░▒▓]/, "box", 3.5],
  [/[┌┐└┘├┤┬┴┼╔╗╚╝]/, "box", 5],
  [/[\u2500-\u25a0]/, "box", 7.5],
  [/[\p{C}\uFFFD]/u, "symbol", INVALID_BITS],
];
const RARE_SIGN_BITS = 11;

const pages = new Map<string, string>();
const models = new Map<string, (Character | undefined)[]>();

/**
 * Estimates how many bits it takes to write `words` as text of one language in a single-byte page: the fewer, the
 * likelier. It stops counting at `limit`.
 */
export function singleByteCost(words: Buffer, encoding: string, language: string, limit: number): number {
  const known = models.get(encoding + language) ?? [];
  models.set(encoding + language, known);
  let [bits, earlier, previous] = [0, GAP, GAP];
  for (let at = 0; at < words.length && bits < limit; at++) {
    const byte = words[at] ?? 0;
    const character = known[byte] ?? describe(byte, encoding, language);
    known[byte] = character;
    const isRepeatedSign = character === previous && (character.kind === "box" || character.kind === "symbol");
    if (isRepeatedSign && character.bits < INVALID_BITS) bits += REPEATED_SIGN_BITS;
    else bits += character.bits + contextBits(earlier, previous, character);
    earlier = previous;
    previous = character;
  }
  return bits;
}

/** What an ASCII byte costs. It counts because a double-byte encoding may read it as half of a character. */
export function asciiBits(byte: number): number {
  const letter = byte | 0x20;
  if (letter >= 0x61 && letter <= 0x7a) return 4.3;
  return byte === 0x20 ? 0 : 7;
}

function contextBits(earlier: Character, previous: Character, character: Character): number {
  const beside =
    NEIGHBOUR_BITS[previous.kind]?.[character.kind] ?? NEIGHBOUR_BITS[character.kind]?.[previous.kind] ?? 0;
  // A letter by itself, as in a table of keys, says nothing of the language: all cost the same.
  if (character.kind === "gap" && earlier.kind === "gap" && isLetter(previous))
    return LONE_LETTER_BITS - previous.bits - (NEIGHBOUR_BITS[previous.kind]?.gap ?? 0);
  if (character.kind === "gap") return beside;
  if (!character.isUpper || previous.isUpper) {
    const endsCapitals = earlier.isUpper && previous.isUpper && isLetter(character) && !character.isUpper;
    return beside + (endsCapitals ? CAPITAL_BITS : 0) + (character.isUpper && !earlier.isUpper ? 1 : 0);
  }
  const isCamelCase = character.kind === "ascii" && previous.kind === "ascii";
  if (isCamelCase || (character.kind === "ascii" && !isLetter(previous))) return beside;
  return beside + (isLetter(previous) ? CAPITAL_INSIDE_WORD_BITS : CAPITAL_BITS);
}

function isLetter({ kind }: Character): boolean {
  return kind === "ascii" || kind === "accented" || kind === "other";
}

function describe(byte: number, encoding: string, language: string): Character {
  if (byte < 0x80) {
    const isAsciiLetter = /[a-z]/i.test(String.fromCharCode(byte));
    return { kind: isAsciiLetter ? "ascii" : "gap", isUpper: isAsciiLetter && byte < 0x60, bits: asciiBits(byte) };
  }
  const character = upperHalfOf(encoding)[byte - 0x80] ?? "";
  const lower = character.toLowerCase();
  const rank = language.indexOf(language.includes(character) ? character : lower);
  const sign = SIGNS.find(([signs]) => signs.test(character));
  if (rank === -1 && (sign || character.toUpperCase() === lower))
    return { kind: sign?.[1] ?? "symbol", isUpper: false, bits: sign?.[2] ?? RARE_SIGN_BITS };
  // The commonest letter is about thirty times as frequent as the rarest.
  const bits = rank === -1 ? FOREIGN_LETTER_BITS : Math.log2(language.length) - 1.7 + (5 * rank) / language.length;
  const kind = character < "\u0370" ? "accented" : "other";
  return { kind, isUpper: lower !== character, bits: bits + (kind === "accented" ? 1.5 : 0) };
}

/** Gives the characters of the bytes 80 to FF. */
export function upperHalfOf(encoding: string): string {
  const half =
    pages.get(encoding) ?? decode(Buffer.from(Array.from({ length: 128 }, (_, byte) => 128 + byte)), encoding);
  pages.set(encoding, half);
  return half;
}
