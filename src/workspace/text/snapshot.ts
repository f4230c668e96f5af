import { Refusal } from "../../domain/errors.ts";
import type { RawFiles, Snapshot, SourceText } from "../../domain/workspace.ts";
import { bomOf, decode, type Passage } from "./codec.ts";
import { detectEncoding, type Form, type Setting } from "./detect.ts";
import { byContent } from "./last-used.ts";
import { bytesOrRefusal, bytesUpTo, MAX_SOURCE_BYTES } from "./limits.ts";
import { lineEndsOf } from "./lines.ts";
import { neighboursIn } from "./neighbours.ts";
import { sniff } from "./sniff.ts";
import { statementsIn } from "./stated.ts";

/** A text file. Its bytes, like its text, are without the BOM. */
export interface Source extends Passage {
  readonly encoding: string;
  readonly bom: boolean;
}

/** Files, with what tells their encodings. */
export interface Sources {
  readonly files: RawFiles;
  settingOf(path: string): Promise<Setting>;
}

const KEPT_BYTES = 4 * 2 ** 20;
const decoded = byContent<string>(KEPT_BYTES);

/** What the repository states, and its habits, are learnt once. */
export function sourcesIn(files: RawFiles, form: Form): Sources {
  const statedOf = statementsIn(files);
  const neighbours = neighboursIn(files);
  return { files, settingOf: async (path) => ({ path, form, neighbours, stated: await statedOf(path) }) };
}

/** A file is read afresh each time. */
export function snapshotOf(files: RawFiles, form: Form): Snapshot {
  const sources = sourcesIn(files, form);
  return {
    list: () => files.list(),
    bytes: (path) => files.bytes(path),
    size: files.size?.bind(files),
    read: (path) => readText(sources, path),
  };
}

export async function readText(sources: Sources, path: string): Promise<SourceText | undefined> {
  const source = await openSource(sources, path);
  if (!source) return undefined;
  const { text, encoding, bom } = source;
  return { text, encoding, bom, lineEnds: lineEndsOf(text) };
}

export async function openSource({ files, settingOf }: Sources, path: string): Promise<Source | undefined> {
  const whole = await bytesOrRefusal(MAX_SOURCE_BYTES, files, path);
  if (!whole) return undefined;
  const sniffed = sniff(whole);
  if (sniffed.kind === "binary") throw new Refusal(`${path} is a binary file, so it is neither read nor edited.`);
  const encoding = await detectEncoding(whole, sniffed, await settingOf(path));
  const bom = sniffed.kind === "marked" && sniffed.bom;
  const bytes = whole.subarray(bom ? bomOf(encoding).length : 0);
  return { text: textOf(bytes, encoding), bytes, encoding, bom };
}

/** Node decodes UTF-8 itself. Any other encoding takes far longer to decode than to recognise. */
function textOf(bytes: Buffer, encoding: string): string {
  if (encoding === "utf-8" || bytes.length > KEPT_BYTES) return decode(bytes, encoding);
  return decoded(`${encoding} ${bytes.toString("latin1")}`, () => decode(bytes, encoding));
}

/** Whether `read` would give a file's text, and if not, why. */
export async function kindOfFile(files: RawFiles, path: string): Promise<"absent" | "too-big" | "binary" | "text"> {
  const bytes = await bytesUpTo(MAX_SOURCE_BYTES, files, path);
  if (!bytes || bytes === "too-big") return bytes ?? "absent";
  return bytes.includes(0) && sniff(bytes).kind === "binary" ? "binary" : "text";
}

/** For code that is handed a `Snapshot` and needs the bytes behind the text. */
export async function sourceFrom(snapshot: Snapshot, path: string): Promise<Source | undefined> {
  const read = await snapshot.read(path);
  const whole = read && (await bytesOrRefusal(MAX_SOURCE_BYTES, snapshot, path));
  return whole && read && { ...read, bytes: whole.subarray(read.bom ? bomOf(read.encoding).length : 0) };
}

export function fileBytes({ bytes, encoding, bom }: Omit<Source, "text">): Buffer {
  return bom ? Buffer.concat([bomOf(encoding), bytes]) : bytes;
}
