import { Refusal } from "../../../domain/errors.ts";
import { code } from "../../../domain/markdown.ts";
import type { RawFiles, Snapshot } from "../../../domain/workspace.ts";
import { maskCode } from "../../../workspace/syntax/mask.ts";
import { endOfLine, withoutLineEnd } from "../../../workspace/text/lines.ts";
import { dialectOf } from "../recipe/dialect.ts";

/** One file in three views of the same length, so that an offset means the same in each. */
export interface Source {
  readonly path: string;
  readonly text: string;
  /** With comments blanked. */
  readonly code: string;
  /** With the insides of strings blanked too. */
  readonly masked: string;
  /** Every identifier in its code. */
  words(): ReadonlySet<string>;
}

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Finds a recipe's file by its path or the end of its path, and reads it once. */
export type Sources = (file: string) => Promise<Source>;

export const IDENTIFIERS = /\b[A-Za-z_]\w*/g;

/** `listed` may be an earlier tree with the same files, whose listing costs less. */
export function sourcesOf(files: Snapshot, listed: RawFiles = files): Sources {
  const opened = new Map<string, Promise<Source>>();
  let paths: Promise<readonly string[]> | undefined;

  async function open(file: string): Promise<Source> {
    paths ??= listed.list();
    const [path = file, ...others] = pathsEndingIn(file, await paths);
    const read = await files.read(path);
    if (!read) throw new Refusal(`there is no file ${code(file)}`);
    if (others.length > 0) throw new Refusal(`${others.length + 1} files are named ${code(file)}`);
    return sourceOf(path, read.text);
  }

  return (file) => {
    const source = opened.get(file) ?? open(file);
    opened.set(file, source);
    return source;
  };
}

export function pathsEndingIn(file: string, paths: readonly string[]): string[] {
  return paths.includes(file) ? [file] : paths.filter((path) => path.endsWith(`/${file}`));
}

export function sourceOf(path: string, text: string): Source {
  const masked = mask(path, text);
  const withStrings = masked.replace(/"[^"\n]*"|'[^'\n]*'/g, (blank, at: number) => text.slice(at, at + blank.length));
  let words: Set<string> | undefined;
  return { path, text, masked, code: withStrings, words: () => (words ??= new Set(masked.match(IDENTIFIERS))) };
}

function mask(path: string, text: string): string {
  const dialect = dialectOf(path);
  if (dialect === "c" || dialect === "rc") return maskCode(text);
  if (dialect === "xml") return text.replace(/<!--[\s\S]*?(?:-->|$)/g, (comment) => comment.replace(/[^\r\n]/g, " "));
  return text;
}

export interface Line extends Range {
  /** Without its line end. */
  readonly text: string;
}

export function linesIn(text: string, range: Range): Line[] {
  const lines: Line[] = [];
  for (let start = range.start; start < range.end; ) {
    const end = Math.min(endOfLine(text, start), range.end);
    lines.push({ start, end, text: withoutLineEnd(text.slice(start, end)) });
    start = end;
  }
  return lines;
}

export function whole(source: Source): Range {
  return { start: 0, end: source.text.length };
}

/** Matches of a global pattern inside `range`, with their offsets in the whole text. */
export function* matchesIn(text: string, range: Range, pattern: RegExp): Generator<Range & { text: string }> {
  for (const match of text.slice(range.start, range.end).matchAll(pattern)) {
    const start = range.start + match.index;
    yield { start, end: start + match[0].length, text: match[0] };
  }
}
