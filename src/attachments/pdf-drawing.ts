import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";

export type PdfPage = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;
export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];
export type Point = readonly [x: number, y: number];

/** A straight piece of a stroked path, or a filled box by its long axis. `order` is its place in the painting. */
export interface PdfLine {
  readonly from: Point;
  readonly to: Point;
  readonly thickness: number;
  readonly order: number;
  /** Someone drew it on the finished document. */
  readonly isAnnotation: boolean;
}

export interface PdfGlyph {
  readonly text: string;
  /** The ends of its baseline. */
  readonly from: Point;
  readonly to: Point;
  readonly order: number;
}

/** What a page paints, in the coordinates of its text. */
export interface PdfDrawing {
  readonly lines: readonly PdfLine[];
  readonly glyphs: readonly PdfGlyph[];
  /** The glyphs that a picture is painted over. */
  readonly covered: readonly PdfGlyph[];
  /** It has invisible text, which is what a program made of a scan. */
  readonly isScan: boolean;
}

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];
const INITIAL_STATE = {
  matrix: IDENTITY,
  lineWidth: 1,
  fontSize: 0,
  /** The unit of the font's widths, in font sizes. */
  fontUnit: 0.001,
  characterSpacing: 0,
  wordSpacing: 0,
  /** In percent. */
  horizontalScale: 100,
  leading: 0,
  rise: 0,
  renderingMode: 0,
};

/** How many numbers follow each of pdf.js's path commands: move, line, cubic curve, quadratic curve and close. */
const PATH_OPERANDS = [2, 2, 6, 4, 0];
const [MOVE, CLOSE] = [0, 4];
const INVISIBLE_TEXT = 3;
/** In points. A picture that is no thicker is a line. */
const THIN_PICTURE = 3;
// biome-ignore format: the corners of a square
const UNIT_SQUARE: readonly Point[] = [[0, 0], [1, 0], [1, 1], [0, 1]];

/** A glyph, or a step back in thousandths of the font size. */
type ShownGlyph = number | { readonly unicode: string; readonly width: number; readonly isSpace: boolean };

/**
 * Replays a page's operators to find its lines and the place of each glyph. The library's text has neither: it joins
 * glyphs into runs, across the end of a line that strikes some of them out.
 */
export async function readPdfDrawing(page: PdfPage): Promise<PdfDrawing> {
  const { OPS } = await getResolvedPDFJS();
  const settings = new Map<number, Exclude<keyof typeof INITIAL_STATE, "matrix">>([
    [OPS.setLineWidth, "lineWidth"],
    [OPS.setCharSpacing, "characterSpacing"],
    [OPS.setWordSpacing, "wordSpacing"],
    [OPS.setHScale, "horizontalScale"],
    [OPS.setTextRenderingMode, "renderingMode"],
    [OPS.setTextRise, "rise"],
    [OPS.setLeading, "leading"],
  ]);
  const endsPlacing = [
    OPS.save,
    OPS.restore,
    OPS.beginText,
    OPS.constructPath,
    OPS.paintFormXObjectBegin,
    OPS.shadingFill,
  ];
  const { fnArray, argsArray } = await page.getOperatorList();
  const lines: PdfLine[] = [];
  const glyphs: PdfGlyph[] = [];
  const covered = new Set<PdfGlyph>();
  const saved: (typeof INITIAL_STATE)[] = [];
  let state = { ...INITIAL_STATE };
  let [lineMatrix, advance, isAnnotation, isPlaced, isScan] = [IDENTITY, 0, false, false, false];

  function startLine(matrix: Matrix): void {
    [lineMatrix, advance] = [matrix, 0];
  }
  function moveText(x: number, y: number): void {
    startLine(multiply(lineMatrix, [1, 0, 0, 1, x, y]));
  }
  function showText(shown: readonly ShownGlyph[], order: number): void {
    isScan ||= state.renderingMode === INVISIBLE_TEXT && shown.length > 0;
    const matrix = multiply(state.matrix, lineMatrix);
    const scale = state.horizontalScale / 100;
    const here = (): Point => transform(matrix, [advance, state.rise]);
    for (const glyph of shown) {
      if (typeof glyph === "number") {
        advance -= (glyph / 1000) * state.fontSize * scale;
        continue;
      }
      const from = here();
      advance += glyph.width * state.fontUnit * state.fontSize * scale;
      if (!isAnnotation) glyphs.push({ text: glyph.unicode, from, to: here(), order });
      advance += (state.characterSpacing + (glyph.isSpace ? state.wordSpacing : 0)) * scale;
    }
  }
  function paint(points: readonly Point[], isFilled: boolean, order: number): void {
    const placed = points.map((point) => transform(state.matrix, point));
    const [a, b, c, d] = state.matrix;
    const thickness = state.lineWidth * Math.sqrt(Math.abs(a * d - b * c));
    for (const line of isFilled ? boxAsLine(placed) : segmentsOf(placed, thickness))
      lines.push({ ...line, order, isAnnotation });
  }
  function paintPicture(order: number): void {
    const [left, right, bottom, top] = boundsOf(UNIT_SQUARE.map((point) => transform(state.matrix, point)));
    const isUnder = ({ from: [x, y], to }: PdfGlyph): boolean =>
      left < to[0] && x < right && bottom < y + 3 && y + 3 < top;
    const [isWide, isHigh] = [right - left > THIN_PICTURE, top - bottom > THIN_PICTURE];
    if (isWide && isHigh) for (const glyph of glyphs.filter(isUnder)) covered.add(glyph);
    else if (isWide || isHigh) paint(UNIT_SQUARE, true, order);
  }

  for (const [order, operator] of fnArray.entries()) {
    const [first, second, third, fourth] = argsArray[order] ?? [];
    // The library is told to leave pictures out, so each shows as a placing that is undone with nothing drawn.
    if (isPlaced && operator === OPS.restore) paintPicture(order);
    isPlaced = operator === OPS.transform || (isPlaced && !endsPlacing.includes(operator));
    const setting = settings.get(operator);
    if (setting) state[setting] = first;
    switch (operator) {
      case OPS.save:
        saved.push({ ...state });
        break;
      case OPS.paintFormXObjectBegin:
        saved.push({ ...state });
        state.matrix = multiply(state.matrix, first ?? IDENTITY);
        break;
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        state = saved.pop() ?? state;
        break;
      case OPS.transform:
        state.matrix = multiply(state.matrix, argsArray[order]);
        break;
      // Annotations come after all of the page's own content.
      case OPS.beginAnnotation:
        [state, isAnnotation] = [{ ...INITIAL_STATE, matrix: multiply(third, fourth) }, true];
        break;
      case OPS.setGState:
        state.lineWidth = new Map<string, number>(first).get("LW") ?? state.lineWidth;
        break;
      case OPS.constructPath: {
        const isFilled = first !== OPS.stroke && first !== OPS.closeStroke;
        if (first !== OPS.endPath) for (const points of subpathsOf(second[0] ?? [])) paint(points, isFilled, order);
        break;
      }
      case OPS.setFont: {
        const font = await new Promise<{ fontMatrix?: Matrix }>((resolve) => page.commonObjs.get(first, resolve));
        [state.fontSize, state.fontUnit] = [second, font.fontMatrix?.[0] ?? INITIAL_STATE.fontUnit];
        break;
      }
      case OPS.beginText:
      case OPS.setTextMatrix:
        startLine(first ?? IDENTITY);
        break;
      case OPS.setLeadingMoveText:
        state.leading = -second;
        moveText(first, second);
        break;
      case OPS.moveText:
        moveText(first, second);
        break;
      case OPS.nextLine:
        moveText(0, -state.leading);
        break;
      case OPS.showText:
        showText(first, order);
        break;
    }
  }
  return { lines, glyphs, covered: [...covered], isScan };
}

/** Splits a path into its connected parts, each as its corners. A curve counts as the straight line between its ends. */
function subpathsOf(path: ArrayLike<number>): Point[][] {
  const subpaths: Point[][] = [];
  for (let at = 0; at < path.length; ) {
    const command = path[at] ?? CLOSE;
    at += 1 + (PATH_OPERANDS[command] ?? 0);
    if (command === MOVE) subpaths.push([]);
    const points = subpaths.at(-1);
    const point: Point | undefined = command === CLOSE ? points?.[0] : [path[at - 2] ?? 0, path[at - 1] ?? 0];
    if (point) points?.push(point);
  }
  return subpaths;
}

type Stroke = Pick<PdfLine, "from" | "to" | "thickness">;

function segmentsOf(points: readonly Point[], thickness: number): Stroke[] {
  return points.slice(1).map((to, at) => ({ from: points[at] ?? to, to, thickness }));
}

/** Word and browsers draw a line as a thin box. A shape with more corners than a box is no line. */
function boxAsLine(points: readonly Point[]): Stroke[] {
  if (points.length < 4 || points.length > 6) return [];
  const [left, right, bottom, top] = boundsOf(points);
  const [x, y] = [(left + right) / 2, (bottom + top) / 2];
  return right - left >= top - bottom
    ? [{ from: [left, y], to: [right, y], thickness: top - bottom }]
    : [{ from: [x, bottom], to: [x, top], thickness: right - left }];
}

function boundsOf(points: readonly Point[]): [left: number, right: number, bottom: number, top: number] {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
}

function transform([a, b, c, d, e, f]: Matrix, [x, y]: Point): Point {
  return [a * x + c * y + e, b * x + d * y + f];
}

/** The matrix that applies `inner` first, and then `outer`. */
function multiply(outer: Matrix, [a, b, c, d, e, f]: Matrix): Matrix {
  const turn: Matrix = [outer[0], outer[1], outer[2], outer[3], 0, 0];
  return [...transform(turn, [a, b]), ...transform(turn, [c, d]), ...transform(outer, [e, f])];
}
