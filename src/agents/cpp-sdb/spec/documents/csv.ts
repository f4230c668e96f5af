import { parse } from "csv-parse/sync";
import type { Words } from "../../../../domain/language.ts";
import { plainCharacters } from "../notation/characters.ts";
import type { Block } from "./block.ts";
import { limitCells } from "./limits.ts";

/** The comma is last because it also stands in numbers, so it loses a tie. */
const SEPARATORS = ["\t", ";", "|", ","];

export function csvBlocks(text: string, t: Words): Block[] {
  const [hint = "", declared] = /^"?sep=(.)"?\r?\n/i.exec(text) ?? [];
  const body = text.slice(hint.length);
  let width = 0;
  const rows = parse(body, {
    delimiter: declared ?? separatorOf(body),
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    on_record(row, { records }) {
      width = Math.max(width, row.length);
      limitCells(records * width, t);
      return row;
    },
  });
  return [{ kind: "table", rows: rows.map((row) => row.map((cell) => plainCharacters(unguarded(cell)))) }];
}

/** The one on the most lines, not counting quoted text or commas that may be decimal. */
function separatorOf(text: string): string {
  const lines = text.replace(/"[^"]*"/g, "").split(/[\r\n]+/);
  const counts = SEPARATORS.map((separator) => lines.filter((line) => line.includes(separator)).length);
  const most = Math.max(...counts);
  return SEPARATORS.find((_, at) => (counts[at] ?? 0) > most * 0.7) ?? ",";
}

/** Spreadsheets write `="0.30"` or `'0.30` to keep a cell as text. */
function unguarded(cell: string): string {
  return cell.trim().replace(/^="(.*)"$|^'(?=[^']*$)/, "$1");
}
