/** The labels that tools write for each encoding. They mean its Windows superset: files that say EUC-KR hold CP949. */
const LABELS: Readonly<Record<string, RegExp>> = {
  "utf-8": /^(utf8(bom|sig)?|cp65001)$/,
  "utf-16le": /^(utf16(le)?(bom)?|ucs2(le)?|cp1200)$/,
  "utf-16be": /^(utf16be(bom)?|ucs2be|cp1201)$/,
  cp949: /^(cp949|euckr|uhc|ksc56011987)$/,
  cp932: /^(cp932|shiftjis|sjis|windows31j)$/,
  gbk: /^(cp936|gbk|gb2312|euccn)$/,
  gb18030: /^(cp54936|gb18030)$/,
  cp950: /^(cp950|big5)$/,
  "euc-jp": /^eucjp$/,
  "iso-8859-1": /^latin1$/,
  "koi8-r": /^koi8r$/,
  "koi8-u": /^koi8u$/,
  "mac-roman": /^mac(roman|intosh)$/,
  "mac-cyrillic": /^maccyrillic$/,
};

export const KNOWN_ENCODINGS = "utf-8, utf-16le, utf-16be, cp949, cp932, gbk, big5, windows-1250 to windows-1258";

/** Gives the canonical name of an encoding, or undefined for a label that is not supported. */
export function canonicalEncoding(label: string): string | undefined {
  const plain = normalizeEncodingLabel(label).replace(/^(?:windows|win|ms|ibm)?(?=\d+$)/, "cp");
  if (/^cp(874|125[0-8])$/.test(plain)) return `windows-${plain.slice(2)}`;
  if (/^cp(437|850|852|857|866|1125)$/.test(plain)) return plain;
  if (/^iso8859([1-9]|1[013-6])$/.test(plain)) return `iso-8859-${plain.slice("iso8859".length)}`;
  return Object.entries(LABELS).find(([, labels]) => labels.test(plain))?.[0];
}

export function normalizeEncodingLabel(label: string): string {
  return label.toLowerCase().replace(/[^a-z0-9]/g, "");
}

export function isUtf16(encoding: string): boolean {
  return encoding.startsWith("utf-16");
}

export function isUnicode(encoding: string): boolean {
  return encoding.startsWith("utf-");
}

export function isDoubleByte(encoding: string): boolean {
  return ["cp949", "cp932", "cp950", "gbk", "gb18030", "euc-jp"].includes(encoding);
}

export interface CodePageSection {
  readonly offset: number;
  readonly encoding: string;
}

/** Finds the `#pragma code_page(949)` lines that a resource script has at the top of each language's section. */
export function codePageSections(text: string): CodePageSection[] {
  return [...text.matchAll(/^[ \t]*#[ \t]*pragma[ \t]+code_page[ \t]*\([ \t]*(\d+)/gm)].flatMap((found) => {
    const encoding = canonicalEncoding(found[1] ?? "");
    return encoding ? [{ offset: found.index, encoding }] : [];
  });
}

/**
 * Gives the code page that a resource script declares. Of several, it is the one in force at the first byte beyond
 * ASCII.
 */
export function pragmaEncoding(bytes: Buffer): string | undefined {
  if (!bytes.includes("code_page")) return undefined;
  const text = bytes.toString("latin1");
  const sections = codePageSections(text);
  const firstNonAscii = text.search(/[\x80-\xff]/);
  return (sections.findLast(({ offset }) => offset < firstNonAscii) ?? sections[0])?.encoding;
}
