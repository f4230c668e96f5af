import { PermanentError } from "../../base/errors.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { type EncodedText, joinEncodedTexts } from "../encoding/codec.ts";
import { convertToCommonEncoding } from "../encoding/conversion.ts";
import { copiedLineFinder, encodeLines } from "../encoding/encode-lines.ts";
import type { Repertoire } from "../encoding/repertoire.ts";
import { bytesKey, splitEncodedLines, stripEncodedLineEnd } from "../encoding/slices.ts";
import { workingTreeEncodingOf } from "../repo-config/declared-format.ts";
import { gitAttributesReader } from "../repo-config/gitattributes.ts";
import { applyLineEnds } from "../text/line-ends.ts";
import { lineBodies, withoutLineEnd } from "../text/lines.ts";
import { type DecodedFile, decodedFileFrom, fileBytes } from "../text/snapshot.ts";
import { fromWholeLines, lineEndBefore, toWholeLines } from "../text/whole-lines.ts";
import { type ConflictRegion, type MergeSides, mergeThreeWay } from "./three-way.ts";

export interface LineConflict {
  readonly path: string;
  /** Where `ours` starts in our file. */
  readonly line: number;
  readonly ancestor: string;
  readonly ours: string;
  readonly theirs: string;
  /** A few lines of our file on either side. */
  readonly before: string;
  readonly after: string;
  /** If the changes only touch: the text with both, and the 0-based range of their lines in the ancestor's file. */
  readonly touching?: { readonly combined: string; readonly start: number; readonly end: number } | undefined;
}

const CONTEXT_LINES = 3;

/**
 * Merges a file's lines three ways, copying each line's own bytes. `choose` gives the text that resolves a conflict, or
 * undefined to leave it.
 */
export async function mergeFile(
  path: string,
  snapshots: MergeSides<Snapshot>,
  choose?: (conflict: LineConflict) => Promise<string | undefined>,
): Promise<{ bytes: Uint8Array } | { conflicts: LineConflict[] }> {
  const agreed = await changedOnOneSide(path, snapshots);
  if (agreed) return { bytes: agreed };

  const sources = convertToCommonEncoding(path, await sourcesOf(path, snapshots));
  const { encoding } = sources.ours;
  const files = mapSides(sources, (source) => toWholeLines(source, encoding));
  const lines = mapSides(files, (file) => splitEncodedLines(file, encoding));
  const workingTreeEncoding = workingTreeEncodingOf(await gitAttributesReader(snapshots.theirs)(path));
  const usualLineEnd = lineEndBefore(files.ours.text, files.ours.text.length) ?? "\n";

  const merged: (readonly EncodedText[])[] = [];
  const conflicts: LineConflict[] = [];
  for (const region of mergeThreeWay(lines, bytesKey)) {
    if ("lines" in region) {
      merged.push(region.lines);
      continue;
    }
    const conflict = conflictAt(path, region, lines.ours);
    const text = await choose?.(conflict);
    const above = lineEndBefore(conflict.before, conflict.before.length) ?? usualLineEnd;
    if (text === undefined) conflicts.push(conflict);
    else if (region.combined && text === conflict.touching?.combined) merged.push(region.combined);
    else merged.push([resolution(text, region, { path, above, repertoire: { encoding, workingTreeEncoding } })]);
  }
  if (conflicts.length > 0) return { conflicts };

  const lacksFinalNewline = whicheverChanged(mapSides(files, (file) => file.lacksFinalNewline));
  const crOnly = whicheverChanged(mapSides(files, (file) => file.crOnly));
  const { bytes } = fromWholeLines({ ...joinEncodedTexts(merged.flat()), lacksFinalNewline, crOnly }, encoding);
  return { bytes: fileBytes({ bytes, encoding, bom: whicheverChanged(mapSides(sources, ({ bom }) => bom)) }) };
}

/**
 * Gives the merged bytes if only one side changed the file, or both alike. This needs no decoding, so it serves binary
 * files too.
 */
async function changedOnOneSide(path: string, snapshots: MergeSides<Snapshot>): Promise<Uint8Array | undefined> {
  const { ancestor, ours, theirs } = await allSides(snapshots, (snapshot) => snapshot.bytes(path));
  const same = (one?: Uint8Array, other?: Uint8Array): boolean =>
    one && other ? Buffer.compare(one, other) === 0 : one === other;
  if (same(ancestor, ours)) return theirs;
  return same(ancestor, theirs) || same(ours, theirs) ? ours : undefined;
}

async function sourcesOf(path: string, snapshots: MergeSides<Snapshot>): Promise<MergeSides<DecodedFile>> {
  const { ancestor, ours, theirs } = await allSides(snapshots, (snapshot) => decodedFileFrom(snapshot, path));
  if (!ours || !theirs) throw new PermanentError(`${path} is deleted on one side, so its lines cannot be merged.`);
  return { ancestor: ancestor ?? { ...ours, text: "", bytes: Buffer.alloc(0) }, ours, theirs };
}

function conflictAt(path: string, region: ConflictRegion<EncodedText>, ourLines: readonly EncodedText[]): LineConflict {
  const textOf = (lines: readonly EncodedText[]): string => lines.map(({ text }) => text).join("");
  const [start, end] = [region.ourStart, region.ourStart + region.ours.length];
  const { combined, ancestorStart, ancestor } = region;
  return {
    path,
    touching: combined && { combined: textOf(combined), start: ancestorStart, end: ancestorStart + ancestor.length },
    line: start + 1,
    ...mapSides(region, textOf),
    before: textOf(ourLines.slice(Math.max(0, start - CONTEXT_LINES), start)),
    after: textOf(ourLines.slice(end, end + CONTEXT_LINES)),
  };
}

function resolution(
  text: string,
  region: ConflictRegion<EncodedText>,
  { path, above, repertoire }: { path: string; above: string; repertoire: Repertoire },
): EncodedText {
  const { encoding } = repertoire;
  const known = [...region.ancestor, ...region.theirs, ...region.ours];
  const byBody = new Map(known.map((line) => [withoutLineEnd(line.text), line]));
  const old = joinEncodedTexts([...region.ours, ...region.theirs]);
  const copyOf = copiedLineFinder(joinEncodedTexts(known), encoding);
  const spelt = encodeLines(text, { path, line: region.ourStart + 1, repertoire, old, copyOf });
  if (lineBodies(text).at(-1) === "") spelt.pop();
  const bodies = spelt.map((body) => stripEncodedLineEnd(byBody.get(body.text) ?? body, encoding));
  const sides = [...region.ours, ...region.theirs].map((line) => line.text);
  return applyLineEnds(bodies, sides, above, encoding);
}

function whicheverChanged<T>({ ancestor, ours, theirs }: MergeSides<T>): T {
  return ours === ancestor ? theirs : ours;
}

function mapSides<T, R>({ ancestor, ours, theirs }: MergeSides<T>, map: (side: T) => R): MergeSides<R> {
  return { ancestor: map(ancestor), ours: map(ours), theirs: map(theirs) };
}

async function allSides<T, R>(sides: MergeSides<T>, map: (side: T) => Promise<R>): Promise<MergeSides<R>> {
  const [ancestor, ours, theirs] = await Promise.all([map(sides.ancestor), map(sides.ours), map(sides.theirs)]);
  return { ancestor, ours, theirs };
}
