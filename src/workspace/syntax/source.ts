import { lineFinder } from "../text/lines.ts";
import type { NamedSpan } from "./definition.ts";
import type { Language, Piece, Scan } from "./language.ts";

/** A scanned text, with the pieces that have been parsed so far. */
export interface Source extends Scan {
  readonly language: Language;
  readonly text: string;
  lineAt(offset: number): number;
  readonly parsed: Map<Piece, readonly NamedSpan[]>;
}

const KEPT_SOURCES = 16;
const KEPT_CHARACTERS = 16_000_000;

/** Newest first. A job asks about the same few texts many times: once for each site, and again at the gate. */
const recent: Source[] = [];

export function sourceOf(language: Language, text: string): Source {
  const known = recent.find((source) => source.language === language && source.text === text);
  if (known) return known;
  const source = { ...language.scan(text), language, text, lineAt: lineFinder(text), parsed: new Map() };
  recent.unshift(source);
  while (recent.length > 1 && (recent.length > KEPT_SOURCES || keptCharacters() > KEPT_CHARACTERS)) recent.pop();
  return source;
}

function keptCharacters(): number {
  return recent.reduce((sum, source) => sum + source.text.length, 0);
}
