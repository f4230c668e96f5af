import { encodingNamed } from "./encodings.ts";

export interface CodePageSection {
  readonly offset: number;
  readonly encoding: string;
}

/** A resource script says `#pragma code_page(949)` at the top of each language's section. */
export function codePageSections(text: string): CodePageSection[] {
  return [...text.matchAll(/^[ \t]*#[ \t]*pragma[ \t]+code_page[ \t]*\([ \t]*(\d+)/gm)].flatMap((found) => {
    const encoding = encodingNamed(found[1] ?? "");
    return encoding ? [{ offset: found.index, encoding }] : [];
  });
}

/** Of several code pages, the one in force at the first byte beyond ASCII. */
export function pragmaEncoding(bytes: Buffer): string | undefined {
  if (!bytes.includes("code_page")) return undefined;
  const text = bytes.toString("latin1");
  const sections = codePageSections(text);
  const firstNonAscii = text.search(/[\x80-\xff]/);
  return (sections.findLast(({ offset }) => offset < firstNonAscii) ?? sections[0])?.encoding;
}
