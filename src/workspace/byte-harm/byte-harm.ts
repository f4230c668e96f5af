import { groupBy } from "../../base/collections.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { compareFileVersions, type HarmFinding, type TextDifference } from "../diff/file-comparison.ts";
import { decode } from "../encoding/codec.ts";
import { wasConverted } from "../encoding/conversion.ts";
import { findUnencodable } from "../encoding/repertoire.ts";
import { workingTreeEncodingOf } from "../repo-config/declared-format.ts";
import { gitAttributesReader } from "../repo-config/gitattributes.ts";
import { lineNumber } from "../text/lines.ts";
import { fileTooBigError, MAX_SOURCE_BYTES } from "../text/size-limits.ts";
import { classifyFile, type DecodedFile, decodedFileFrom } from "../text/snapshot.ts";
import { findCharacterHarm } from "./characters.ts";
import type { ReplacementTest } from "./second-bytes.ts";
import { findLayoutHarm } from "./whitespace.ts";

export interface ByteHarm {
  /** A sentence that starts with the path. */
  readonly message: string;
  /** Whether a formatter or a person may mean it. */
  readonly mayBeMeant: boolean;
}

export interface ByteHarmOptions {
  /** The diff of the texts that the two snapshots read, if the caller has it. */
  readonly known?: TextDifference;
  /** Where a moved file was. */
  readonly oldPath?: string | undefined;
  /** What the whole change replaced, if it has more files than this one. */
  readonly isReplaced?: ReplacementTest;
}

/** Finds what a change did to a file's bytes beyond changing its text, and gives a sentence for each kind of harm. */
export async function findByteHarm(
  path: string,
  before: Snapshot,
  after: Snapshot,
  options: ByteHarmOptions = {},
): Promise<ByteHarm[]> {
  const { oldPath = path } = options;
  const [was, is] = await Promise.all([classifyFile(before, oldPath), classifyFile(after, path)]);
  if (was === "text" && is === "binary") return grave(`${path} was text and is now binary: it has NUL bytes.`);
  if (was === "text" && is === "too-big") return grave(fileTooBigError(path, MAX_SOURCE_BYTES).message);
  if (was === "binary" || was === "too-big" || is !== "text") return [];

  const [old, now] = await Promise.all([decodedFileFrom(before, oldPath), decodedFileFrom(after, path)]);
  if (!now) return [];
  if (old && wasConverted(old, now))
    return grave(`${path} changed its encoding from ${old.encoding} to ${now.encoding}.`);

  const findings = [...changeHarm(old, now, options), ...(await checkoutHarm(path, old, now, after))];
  const bomHarm =
    old && old.bom !== now.bom ? grave(`${path} ${old.bom ? "lost its" : "gained a"} byte order mark (BOM).`) : [];
  return [...bomHarm, ...describeHarm(path, findings)];
}

function grave(message: string): ByteHarm[] {
  return [{ message, mayBeMeant: false }];
}

/** Compares the two versions. Both are read in the encoding that the file had, which the change itself cannot sway. */
function changeHarm(
  old: DecodedFile | undefined,
  now: DecodedFile,
  { known, isReplaced }: ByteHarmOptions,
): HarmFinding[] {
  const { encoding } = old?.text ? old : now;
  const reread = encoding === now.encoding ? now : { bytes: now.bytes, text: decode(now.bytes, encoding) };
  const revision = compareFileVersions(
    old ?? { text: "", bytes: Buffer.alloc(0) },
    reread,
    encoding,
    reread === now ? known : undefined,
  );
  return [...findCharacterHarm(revision, isReplaced), ...findLayoutHarm(revision)];
}

/** Finds a new character that git could not convert to the file's `working-tree-encoding`. */
async function checkoutHarm(
  path: string,
  old: DecodedFile | undefined,
  now: DecodedFile,
  after: Snapshot,
): Promise<HarmFinding[]> {
  const workingTreeEncoding = workingTreeEncodingOf(await gitAttributesReader(after)(path));
  const misfit =
    workingTreeEncoding && findUnencodable(now.text, { encoding: now.encoding, workingTreeEncoding }, old?.text ?? "");
  return misfit ? [{ line: lineNumber(now.text, misfit.offset), complaint: `has ${misfit.complaint}` }] : [];
}

/** Gives one sentence for each kind of finding. */
export function describeHarm(path: string, findings: readonly HarmFinding[]): ByteHarm[] {
  return [...groupBy(findings, ({ complaint }) => complaint)].map(([complaint, alike]) => {
    const first = alike.reduce((least, { line }) => Math.min(least, line), Number.POSITIVE_INFINITY);
    const others = alike.length - 1;
    const more = others === 0 ? "" : ` (and ${others} more ${others === 1 ? "line" : "lines"})`;
    return {
      message: `${path}, line ${first}${more}, ${complaint}.`,
      mayBeMeant: alike.every(({ mayBeMeant }) => mayBeMeant),
    };
  });
}
