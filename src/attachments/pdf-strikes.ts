import type { PdfDrawing, PdfGlyph, PdfLine, Point } from "./pdf-drawing.ts";

/** A run of text as pdf.js gives it. `height` is the font size. */
export interface PdfTextItem {
  readonly str: string;
  readonly transform: readonly number[];
  readonly width: number;
  readonly height: number;
}

/** Stands for a struck-out character until the page is laid out, so that its cell keeps its place. */
const STRUCK = "\ufffc";

/*
 * Distances are in font sizes, from the start of a run's baseline. Programs strike text out at about 0.3. An underline
 * or the rule below a row lies under 0, and the rule above it over 0.7.
 */
const LOWEST = 0.12;
const HIGHEST = 0.6;
/** Anything thicker is a background or a highlighter. */
const THICKEST = 0.3;
/** The strike of one run may reach a hair into the next. */
const SHORTEST = 0.05;
const STEEPEST = 0.5;
/** Where across its width a glyph is tested. */
const PROBES = [0.15, 0.5, 0.85];
const WORD = /[\p{sc=Latin}\d.,+−×^-]+/gu;

/**
 * Replaces the struck-out characters of a page's runs with a mark that `withoutStruckText` removes. A PDF has no such
 * style: text is struck out by a line that is drawn through it, or by an annotation.
 */
export function markStruckText<Item extends PdfTextItem>(
  annotations: readonly PdfAnnotation[],
  drawing: PdfDrawing,
  items: readonly Item[],
): Item[] {
  // After an error the library returns the start of the drawing, and the rest may have held a strike.
  if (
    comparable(drawing.glyphs.map(({ text }) => text).join("")).length <
    comparable(items.map(({ str }) => str).join("")).length
  )
    throw new Error("a page cannot be drawn, so struck-out text cannot be told from the rest");
  const lines = [...drawing.lines, ...strikeOutLines(annotations)];
  let base: Item | undefined;
  return items.map((item) => {
    if (!base || !isScriptOf(item, base)) base = item;
    const strikes = strikesThrough(item, base, lines);
    return strikes.length > 0 ? { ...item, str: markCharacters(item, strikes, drawing) } : item;
  });
}

/** Removes the marked characters from a cell, with the joints that the layout put beside them. */
export function withoutStruckText(cell: string): string {
  if (!cell.includes(STRUCK)) return cell;
  const parts = cell
    .replaceAll(STRUCK, "")
    .replace(/\^(?![\w(+-])/g, "")
    .split(" | ");
  return parts
    .map((part) => part.replace(/ +/g, " ").trim())
    .filter(Boolean)
    .join(" | ");
}

export interface PdfAnnotation {
  readonly contentsObj?: { readonly str: string };
  readonly subtype?: string;
  readonly rect: ArrayLike<number>;
  /** Eight numbers for each box: its upper left, upper right, lower left and lower right corner. */
  readonly quadPoints?: ArrayLike<number> | null;
}

/** The line through the middle of each box of each StrikeOut annotation, whether or not the file says how it looks. */
function strikeOutLines(annotations: readonly PdfAnnotation[]): PdfLine[] {
  const lines: PdfLine[] = [];
  for (const { subtype, rect, quadPoints } of annotations) {
    if (subtype !== "StrikeOut") continue;
    const corners = Array.from(quadPoints ?? [0, 3, 2, 3, 0, 1, 2, 1].map((at) => rect[at] ?? 0));
    for (let at = 0; at < corners.length; at += 8) {
      const [left = 0, top = 0, , , , , right = 0, bottom = 0] = corners.slice(at, at + 8);
      const y = (top + bottom) / 2;
      lines.push({
        from: [left, y],
        to: [right, y],
        thickness: 0,
        order: Number.POSITIVE_INFINITY,
        isAnnotation: true,
      });
    }
  }
  return lines;
}

/** Whether a run is a superscript or a subscript that follows `base`. */
function isScriptOf(item: PdfTextItem, base: PdfTextItem): boolean {
  const [along, above] = frameOf(base)([item.transform[4] ?? 0, item.transform[5] ?? 0]);
  return (
    item.height < 0.9 * base.height && Math.abs(above) < HIGHEST && Math.abs(along - base.width / base.height) < 1.5
  );
}

/**
 * Finds the lines that pass through a run. A line that a script shares with its `base` means the same for both: the
 * base's strike passes below an exponent, and its underline right through a subscript.
 */
function strikesThrough(item: PdfTextItem, base: PdfTextItem, lines: readonly PdfLine[]): PdfLine[] {
  const [own, onBase] = [frameOf(item), frameOf(base)];
  const length = item.width / item.height;
  return lines.filter((line) => {
    if (line.thickness > THICKEST * base.height) return false;
    const [[x1, y1], [x2, y2]] = [own(line.from), own(line.to)];
    const [start, end] = [Math.max(0, Math.min(x1, x2)), Math.min(length, Math.max(x1, x2))];
    if (!(end - start > SHORTEST) || Math.abs(y2 - y1) > STEEPEST * Math.abs(x2 - x1)) return false;
    const heights = [start, end].map((x) => y1 + ((y2 - y1) * (x - x1)) / (x2 - x1));
    const isThrough = Math.max(...heights) > LOWEST && Math.min(...heights) < HIGHEST;
    if (item === base) return isThrough;
    const [, aboveBase] = onBase(line.from);
    return hasLineAtEnd(base, aboveBase, lines) ? aboveBase > LOWEST && aboveBase < HIGHEST : isThrough;
  });
}

/** Whether a line at this height passes the last letter of a run. */
function hasLineAtEnd(item: PdfTextItem, height: number, lines: readonly PdfLine[]): boolean {
  const own = frameOf(item);
  const lastLetter = item.width / item.height - 0.15;
  return lines.some(({ from, to }) => {
    const [[x1, y], [x2]] = [own(from), own(to)];
    return Math.abs(y - height) < 0.03 && (lastLetter - x1) * (lastLetter - x2) < 0;
  });
}

/**
 * A program strikes out whole glyphs, so `24`, a struck `0` and `5` are 245. A line that ends within a glyph, or that
 * someone added later, takes the whole word: what is left of 240 must not be read as 0.
 */
function markCharacters(item: PdfTextItem, strikes: readonly PdfLine[], drawing: PdfDrawing): string {
  const own = frameOf(item);
  const glyphs = drawing.glyphs.filter(({ from, to }) => {
    const [along, above] = own([(from[0] + to[0]) / 2, (from[1] + to[1]) / 2]);
    return Math.abs(above) < 0.1 && along > 0 && along < item.width / item.height;
  });
  const letters = glyphs.flatMap((glyph) => [...comparable(glyph.text)].map(() => glyph));
  if (glyphs.map(({ text }) => comparable(text)).join("") !== comparable(item.str))
    return item.str.replace(/\S/gu, STRUCK);

  const doubtful = new Set<number>();
  let next = 0;
  const marked = item.str.replace(/\S/gu, (character, offset: number) => {
    const glyph = letters[next];
    next += [...comparable(character)].length;
    if (!glyph) return character;
    const hits = PROBES.map((share) => strikes.find((line) => crosses(line, glyph, share, item, drawing)));
    if (hits.every((line) => !line)) return character;
    if (hits.some((line) => !line || line.isAnnotation)) doubtful.add(offset);
    return STRUCK.repeat(character.length);
  });
  const characters = marked.split("");
  for (const { 0: word, index } of item.str.matchAll(WORD)) {
    if (word.split("").some((_, at) => doubtful.has(index + at))) characters.fill(STRUCK, index, index + word.length);
  }
  return characters.join("");
}

/** Whether a line can be seen in a glyph, at this share of its width. A merged cell's background may hide a grid line. */
function crosses(line: PdfLine, glyph: PdfGlyph, share: number, item: PdfTextItem, { lines }: PdfDrawing): boolean {
  const own = frameOf(item);
  const along = own(glyph.from)[0] * (1 - share) + own(glyph.to)[0] * share;
  const [[x1, y1], [x2, y2]] = [own(line.from), own(line.to)];
  if ((along - x1) * (along - x2) > 0) return false;
  const above = y1 + ((y2 - y1) * (along - x1)) / (x2 - x1);
  // A line that slopes leaves the run somewhere.
  if (Math.abs(y2 - y1) > 0.1 && (above < 0 || above > 0.7)) return false;
  const hides = ({ from, to, thickness, order }: PdfLine): boolean => {
    if (order <= line.order || order > glyph.order || thickness < item.height / 2) return false;
    const [length, [x, y]] = [Math.hypot(to[0] - from[0], to[1] - from[1]), glyph.from];
    const [cos, sin] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
    const [inside, aside] = [(x - from[0]) * cos + (y - from[1]) * sin, (y - from[1]) * cos - (x - from[0]) * sin];
    return inside >= 0 && inside < length && Math.abs(aside) <= thickness / 2;
  };
  return line.order > glyph.order || !lines.some(hides);
}

/** Returns a function that tells how far along a run a point is, and how far above its baseline, in font sizes. */
function frameOf({
  transform: [a = 1, b = 0, , , left = 0, baseline = 0],
  height,
}: PdfTextItem): (point: Point) => Point {
  const unit = Math.hypot(a, b) * height;
  return ([x, y]) => [((x - left) * a + (y - baseline) * b) / unit, ((y - baseline) * a - (x - left) * b) / unit];
}

/** The library adds spaces to a run's text, and takes its ligatures apart. */
export function comparable(text: string): string {
  return text.normalize("NFKD").replace(/\s/g, "");
}
