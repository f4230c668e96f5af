import { chunkWhile } from "../base/chunks.ts";
import { groupBy } from "../base/collections.ts";
import type { LineBlock } from "./block.ts";
import { normalizeCharacters } from "./characters.ts";
import { findBorders, type PdfBorders } from "./pdf-borders.ts";
import type { PdfTextRun } from "./pdf-cells.ts";
import { type PdfGlyph, type PdfPage, readPdfDrawing } from "./pdf-drawing.ts";
import { comparable, markStruckText, type PdfAnnotation, type PdfTextItem } from "./pdf-strikes.ts";

export interface PdfPageText {
  /** In the order of drawing. */
  readonly runs: readonly PdfTextRun[];
  readonly borders: PdfBorders;
  /** Its notes, and its text under pictures. */
  readonly asides: readonly LineBlock[];
  /** It has no text, or only what a program made of a picture. */
  readonly isScan: boolean;
}

/** In font sizes: more than kerning, and less than the padding of two cells. */
export const NARROWEST_GAP = 0.1;

/** Finds a page's text, with what is struck out marked, and its borders. */
export async function readPdfPage(
  page: PdfPage,
  { items, styles }: Awaited<ReturnType<PdfPage["getTextContent"]>>,
): Promise<PdfPageText> {
  const drawing = await readPdfDrawing(page);
  const written = items.flatMap((item) => ("str" in item && item.str.trim() !== "" ? [item] : []));
  const annotations: PdfAnnotation[] = await page.getAnnotations({ intent: "any" });
  const marked = markStruckText(annotations, drawing, splitAtGaps(written, drawing.glyphs));
  const runs = marked.map(({ str, transform, width, height: size, fontName, isWordStart }): PdfTextRun => {
    const [, , , , left, baseline] = transform;
    const text = normalizeCharacters(str);
    const isMonospace = styles[fontName]?.fontFamily === "monospace";
    return { text, isMonospace, isWordStart, left, right: left + width, baseline, bottom: baseline, size };
  });
  const notes = annotations.filter(({ subtype }) => subtype !== "Popup" && subtype !== "Link");
  const words = chunkWhile(drawing.covered, (glyph, next) => Math.abs(next.from[0] - glyph.to[0]) < 1);
  const asides = [
    ...notes.map(({ contentsObj }) => ({ text: contentsObj?.str ?? "", doubt: "note" as const })),
    { text: words.map((word) => word.map(({ text }) => text).join("")).join(" "), doubt: "covered" as const },
  ].flatMap(({ text, doubt }): LineBlock[] =>
    text.trim() ? [{ kind: "line", text: normalizeCharacters(text), doubt }] : [],
  );
  return { runs, borders: findBorders(drawing.lines), asides, isScan: drawing.isScan || runs.length === 0 };
}

/**
 * Splits the library's runs wherever the pen jumps, since it joins the texts of two cells that nearly touch.
 * `isWordStart` says that the gap before a run may be a space: one is drawn there, or the page draws none at all.
 */
function splitAtGaps<Item extends PdfTextItem>(
  items: readonly Item[],
  glyphs: readonly PdfGlyph[],
): (Item & { isWordStart: boolean })[] {
  const lines = groupBy(glyphs, ({ from }) => Math.round(from[1]));
  const spaces = groupBy(glyphs.filter(isSpace), ({ from }) => Math.round(from[1]));
  const split = (item: Item): Item[] => {
    const [a = 0, b = 0, c = 0, d = 0, left = 0, baseline = 0] = item.transform;
    const own = (lines.get(Math.round(baseline)) ?? []).filter(
      ({ from, to }) => left < (from[0] + to[0]) / 2 && (from[0] + to[0]) / 2 < left + item.width,
    );
    const parts = chunkWhile(own, (glyph, next) => next.from[0] - glyph.to[0] < NARROWEST_GAP * item.height)
      .map((part) => part.filter((glyph) => !isSpace(glyph)))
      .filter((part) => part.length > 0);
    if (parts.length < 2 || lettersOf(own) !== comparable(item.str)) return [item];
    const characters = [...item.str];
    return parts.map((part) => {
      let str = "";
      for (let missing = lettersOf(part).length; missing > 0 && characters.length > 0; str += characters.shift())
        missing -= comparable(characters[0] ?? "").length;
      const [start = 0, end = 0] = [part[0]?.from[0], part.at(-1)?.to[0]];
      return { ...item, str: str.trim(), transform: [a, b, c, d, start, baseline], width: end - start };
    });
  };
  return items.flatMap(split).map((item) => {
    const [, , , , left = 0, baseline = 0] = item.transform;
    // The space may belong to a subscript or a superscript.
    const near = [0, 1, -1, 2, -2, 3, -3, 4, -4].flatMap((rise) => spaces.get(Math.round(baseline) + rise) ?? []);
    const isWordStart = spaces.size === 0 || near.some(({ from: [x] }) => left - 0.8 * item.height < x && x <= left);
    return { ...item, isWordStart };
  });
}

function isSpace({ text }: PdfGlyph): boolean {
  return text.trim() === "";
}

function lettersOf(glyphs: readonly PdfGlyph[]): string {
  return comparable(glyphs.map(({ text }) => text).join(""));
}
