/*
 * The workbook library reads a cell's text and not its look, but two looks change the meaning: struck-out text is
 * withdrawn, and raised digits are an exponent. Both are settled in the XML before the library sees it.
 */

const STRUCK = /<strike(?: val="(?:1|true)")? ?\/>/;

/** The positions of the cell styles whose font is struck out. */
export function struckStyles(styles: string): Set<string> {
  const fonts = inside(styles, "fonts")
    .split(/<font\b/)
    .slice(1);
  const formats = inside(styles, "cellXfs").split(/<xf\b/).slice(1);
  const isStruck = (format: string): boolean => STRUCK.test(fonts[Number(/fontId="(\d+)"/.exec(format)?.[1])] ?? "");
  return new Set(formats.flatMap((format, at) => (isStruck(format) ? [String(at)] : [])));
}

/** For a sheet or for the shared strings. */
export function withMarksApplied(xml: string, struck: ReadonlySet<string>): string {
  const isStruckCell = (cell: string): boolean =>
    struck.has(/^<c\b[^<>]* s="(\d+)"[^<>]*(?<!\/)>/.exec(cell)?.[1] ?? "");
  const cells = struck.size === 0 ? xml : edited(xml, "c", (cell) => (isStruckCell(cell) ? "" : cell));
  return edited(cells, "r", (run) => {
    if (STRUCK.test(run)) return "<r><t></t></r>";
    return run.includes('"superscript"') ? run.replace(/<t\b[^<>]*>/, "$&^") : run;
  });
}

function inside(xml: string, name: string): string {
  return xml.slice(xml.indexOf(`<${name}`), xml.indexOf(`</${name}>`));
}

function edited(xml: string, name: string, edit: (element: string) => string): string {
  const close = `</${name}>`;
  return xml
    .split(new RegExp(`(?=<${name}[ >])`))
    .map((piece) => {
      const end = piece.indexOf(close) + close.length;
      return end < close.length ? piece : edit(piece.slice(0, end)) + piece.slice(end);
    })
    .join("");
}
