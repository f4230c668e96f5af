import { parse } from "csv-parse/sync";
import type { Translate } from "../domain/language.ts";
import type { DocumentBlock } from "./block.ts";
import { normalizeCharacters } from "./characters.ts";
import { enforceCellLimit } from "./limits.ts";

/** The separators to try, in order of preference. The comma is last because it also appears inside numbers. */
const SEPARATORS = ["\t", ";", "|", ","];

/** Parses CSV or TSV into one table. The separator comes from Excel's `sep=` line, or else is detected. */
export function parseCsvDocument(text: string, t: Translate): DocumentBlock[] {
  const [hint = "", declared] = /^"?sep=(.)"?\r?\n/i.exec(text) ?? [];
  const body = text.slice(hint.length);
  let width = 0;
  const rows = parse(body, {
    delimiter: declared ?? detectSeparator(body),
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    on_record(row, { records }) {
      width = Math.max(width, row.length);
      enforceCellLimit(records * width, t);
      return row;
    },
  });
  return [{ kind: "table", rows: rows.map((row) => row.map((cell) => normalizeCharacters(stripTextGuard(cell)))) }];
}

/**
 * Picks the separator that appears on the most lines, ignoring quoted text. A comma must win clearly, since it may be a
 * decimal mark.
 */
function detectSeparator(text: string): string {
  const lines = text.replace(/"[^"]*"/g, "").split(/[\r\n]+/);
  const counts = SEPARATORS.map((separator) => lines.filter((line) => line.includes(separator)).length);
  const most = Math.max(...counts);
  return SEPARATORS.find((_, at) => (counts[at] ?? 0) > most * 0.7) ?? ",";
}

/** Removes the guard that spreadsheets add to keep a cell as text, as in `="0.30"` or `'0.30`. */
function stripTextGuard(cell: string): string {
  return cell.trim().replace(/^="(.*)"$|^'(?=[^']*$)/, "$1");
}
