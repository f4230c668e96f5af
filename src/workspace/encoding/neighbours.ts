import { posix } from "node:path";
import { memoizeAsync } from "../../base/memoize.ts";
import type { RawFiles, SourceText } from "../../domain/workspace.ts";
import { parentFolders } from "../repo-config/glob.ts";
import { detectLineEnds } from "../text/lines.ts";
import { readBytesUpTo } from "../text/size-limits.ts";
import { decode } from "./codec.ts";
import { type EncodingCosts, rarityAmong } from "./guess.ts";
import { nonAsciiWords, type SniffedEncoding, sniffEncoding } from "./sniff.ts";

/** The encoding and line ends of one sampled file. */
export interface FileSample {
  readonly path: string;
  readonly sniffed: SniffedEncoding;
  readonly lineEnds: SourceText["lineEnds"];
  /** Its words beyond ASCII. Only a file in a legacy encoding has these. */
  readonly words: Buffer | undefined;
}

export interface NeighbourSampler {
  /** Gives the closest files of the same kind that pass `isUseful`, or none. */
  nearest(path: string, isUseful: (sample: FileSample) => boolean): Promise<FileSample[]>;
  /** How rare each encoding is among the nearest legacy files of the same kind and those all over the repository. */
  rarity(path: string): Promise<EncodingCosts>;
}

const FILES_PER_FOLDER = 24;
const FILES_PER_REPOSITORY = 200;
const ENOUGH_SAMPLES = 7;
const MAX_SAMPLE_BYTES = 2 * 1024 * 1024;

const ANY_KIND = "*";
const C_FAMILY = /^\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inl|ipp|idl)$/;
/**
 * Formats that are UTF-8 by their own rules, so legacy sources beside them say nothing of them, nor they of the
 * sources.
 */
const UTF8_FORMATS = /^\.(md|json|ya?ml|toml|xml|svg|py|[cm]?[jt]sx?|go|rs|rb|kt|swift|sh|\w+proj|sln|filters)$/;
const NOT_TEXT = /^\.(png|jpe?g|gif|bmp|ico|cur|pdf|zip|gz|7z|jar|exe|dll|lib|obj|pdb|so|a|o|ttf|wav|docx?|xlsx?)$/;

/**
 * Samples a repository's files to learn its usual encodings and line ends. The sample is bounded, and each file is read
 * at most once and only when needed.
 */
export function createNeighbourSampler(files: RawFiles): NeighbourSampler {
  const index = memoizeAsync(async () => indexByKindAndFolder(sortByHash(await files.list())));
  const inspect = memoizeAsync((path) => inspectFile(files, path));

  async function sampleOf(kind: string, folder: string): Promise<readonly (readonly string[])[]> {
    const place = (await index()).get(`${kind}:${folder}`);
    const count = folder === "" ? FILES_PER_REPOSITORY : FILES_PER_FOLDER;
    return place ? [place.inside.slice(0, count), place.below.slice(0, count)] : [];
  }

  async function ask(paths: readonly string[], isUseful: (sample: FileSample) => boolean): Promise<FileSample[]> {
    const found: FileSample[] = [];
    for (let start = 0; start < paths.length && found.length < ENOUGH_SAMPLES; start += FILES_PER_FOLDER) {
      const batch = await Promise.all(paths.slice(start, start + FILES_PER_FOLDER).map((path) => inspect(path)));
      found.push(...batch.filter((one) => one !== undefined).filter(isUseful));
    }
    return found;
  }

  /**
   * Picks the kinds of file to sample. A kind with files enough of its own is not judged by others, such as an
   * installer's translations.
   */
  async function kindsToAsk(path: string): Promise<string[]> {
    const kinds = kindsOf(path);
    const own = (await sampleOf(kinds[0] ?? ANY_KIND, "")).flat();
    return own.length > FILES_PER_FOLDER ? kinds.slice(0, 1) : kinds;
  }

  async function nearest(path: string, isUseful: (sample: FileSample) => boolean): Promise<FileSample[]> {
    for (const kind of await kindsToAsk(path))
      for (const folder of parentFolders(path).reverse())
        for (const paths of await sampleOf(kind, folder)) {
          const found = await ask(paths, (one) => one.path !== path && isUseful(one));
          if (found.length > 0) return found;
        }
    return [];
  }

  const poolOfKind = memoizeAsync(async (kind) =>
    (await Promise.all((await sampleOf(kind, "")).map((paths) => ask(paths, isLegacy)))).flat(),
  );

  async function rarity(path: string): Promise<EncodingCosts> {
    const pool = await poolOfKind((await kindsToAsk(path)).at(-1));
    const others = [...new Set([...pool, ...(await nearest(path, isLegacy))])].filter((one) => one.path !== path);
    // Files with the same words, such as one licence header, are one witness.
    const distinct = new Map(
      others.flatMap(({ words }) => (words ? [[words.toString("latin1"), words] as const] : [])),
    );
    return rarityAmong([...distinct.values()]);
  }

  return { nearest, rarity };
}

function isLegacy({ sniffed }: FileSample): boolean {
  return sniffed.kind === "legacy";
}

export function extensionOf(path: string): string {
  return posix.extname(path).toLowerCase();
}

function kindsOf(path: string): string[] {
  const extension = extensionOf(path);
  if (extension === "") return [posix.basename(path)];
  if (extension === ".rc") return [extension, ".c"];
  if (UTF8_FORMATS.test(extension) || NOT_TEXT.test(extension)) return [extension];
  return [C_FAMILY.test(extension) ? ".c" : extension, ANY_KIND];
}

function indexByKindAndFolder(paths: readonly string[]): Map<string, { inside: string[]; below: string[] }> {
  const index = new Map<string, { inside: string[]; below: string[] }>();
  for (const path of paths) {
    const folders = parentFolders(path);
    for (const kind of kindsOf(path))
      for (const folder of folders) {
        const place = index.get(`${kind}:${folder}`) ?? { inside: [], below: [] };
        index.set(`${kind}:${folder}`, place);
        place[folder === folders.at(-1) ? "inside" : "below"].push(path);
      }
  }
  return index;
}

/** Sorts paths by their hashes, so that any first few come from all over, and adding a file hardly changes which. */
function sortByHash(paths: readonly string[]): string[] {
  return paths
    .map((path) => ({ path, hash: hashOf(path) }))
    .sort((one, other) => one.hash - other.hash)
    .map(({ path }) => path);
}

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return Math.imul(hash, 0x9e3779b1);
}

async function inspectFile(files: RawFiles, path: string): Promise<FileSample | undefined> {
  const bytes = await readBytesUpTo(MAX_SAMPLE_BYTES, files, path);
  if (!bytes || bytes === "too-big") return undefined;
  const sniffed = sniffEncoding(bytes);
  if (sniffed.kind === "binary") return undefined;
  const head = decode(bytes.subarray(0, 4096), sniffed.kind === "marked" ? sniffed.encoding : "utf-8");
  const words = sniffed.kind === "legacy" ? nonAsciiWords(bytes) : undefined;
  return { path, sniffed, lineEnds: detectLineEnds(head.replace(/\r$/, "")), words };
}
