import { isUtf8 } from "node:buffer";
import { PermanentError } from "../../base/errors.ts";
import { looksLikeUtf8 } from "../byte-harm/characters.ts";
import { decode, type EncodedText, encode, REPLACEMENT_CHARACTER, roundTrips } from "../encoding/codec.ts";
import { isUnicode } from "../encoding/names.ts";
import { findUnencodable, type Repertoire } from "../encoding/repertoire.ts";
import { bytesKey, splitEncodedCharacters } from "../encoding/slices.ts";
import { HIGH_BYTES } from "./garbling.ts";

/** Writes a tool's new text in the file's encoding. Bytes are strings with one character each, and lines count from 1. */
export interface NewTextEncoder {
  encodeText(text: string, line: number): string;
  /** Converts the UTF-8 on a line whose other bytes may be in the file's encoding, as `sed` leaves it. */
  convertUtf8(raw: string, line: number): string;
}

const LONGEST_SPLIT_RUN = 1000;

export function createNewTextEncoder(
  path: string,
  original: readonly EncodedText[],
  repertoire: Repertoire,
): NewTextEncoder {
  const { encoding } = repertoire;
  const oldRuns = new Set(original.flatMap((line) => bytesKey(line).match(HIGH_BYTES) ?? []));
  const oldCharacters = new Set(original.flatMap(({ text }) => text.match(/[^\0-\x7f]/gu) ?? []));
  // If a character has two codes, the file's own is kept.
  const spellings = new Map(
    original
      .filter((line) => !roundTrips(line, encoding))
      .flatMap((line) => splitEncodedCharacters(line, encoding))
      .map((character) => [character.text, bytesKey(character)]),
  );

  function encodeText(text: string, line: number): string {
    if (text.includes(REPLACEMENT_CHARACTER)) throw lostTextError(path, line, "U+FFFD");
    const misfit = findUnencodable(text, repertoire, "");
    if (misfit) throw new PermanentError(`${path}, line ${line}, has ${misfit.complaint}. ${misfit.advice}`);
    const spell = (character: string): string =>
      spellings.get(character) ?? encode(character, encoding).toString("latin1");
    return [...text].map(spell).join("");
  }

  /** Cuts a run into bytes that the file had and new UTF-8, which may have been put right before or after them. */
  function splitRun(run: string): string[] {
    if (oldRuns.has(run) || isValidUtf8(run) || run.length > LONGEST_SPLIT_RUN) return [run];
    const isNew = (part: string): boolean => isValidUtf8(part) && looksLikeUtf8(part, part, encoding);
    for (let at = 1; at < run.length; at++) {
      const [head, tail] = [run.slice(0, at), run.slice(at)];
      if ((oldRuns.has(head) && isNew(tail)) || (oldRuns.has(tail) && isNew(head))) return [head, tail];
    }
    return [run];
  }

  function convertUtf8(raw: string, line: number): string {
    if (isUnicode(encoding)) return raw;
    const fresh = (raw.match(HIGH_BYTES) ?? []).flatMap(splitRun).filter((run) => !oldRuns.has(run));
    const runs = fresh.join(" ");
    if (runs === "" || !isValidUtf8(runs)) return raw;
    const [asUtf8, asLegacy] = [read(runs, "utf-8"), read(runs, encoding)];
    if (!looksLikeUtf8(runs, raw, encoding) && !asLegacy.includes(REPLACEMENT_CHARACTER)) {
      if ([...asLegacy].every((character) => character === " " || oldCharacters.has(character))) return raw;
      throw new PermanentError(
        `${path}, line ${line}, has new bytes that read "${asUtf8}" in UTF-8 and "${asLegacy}" in ${encoding}, the file's encoding. Which is meant cannot be told.`,
      );
    }
    const convert = (run: string): string => (oldRuns.has(run) ? run : encodeText(read(run, "utf-8"), line));
    return raw.replace(HIGH_BYTES, (run) => splitRun(run).map(convert).join(""));
  }

  return { encodeText, convertUtf8 };
}

export function lostTextError(path: string, line: number, mark: string): PermanentError {
  return new PermanentError(
    `${path}, line ${line}, has ${mark} in place of text, and which text it was cannot be told. Make the edit again with a tool that keeps the file's encoding.`,
  );
}

function read(raw: string, encoding: string): string {
  return decode(Buffer.from(raw, "latin1"), encoding);
}

function isValidUtf8(raw: string): boolean {
  return isUtf8(Buffer.from(raw, "latin1"));
}
