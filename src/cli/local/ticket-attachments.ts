import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { messageOf, PermanentError } from "../../base/errors.ts";
import { escapeRegExp } from "../../base/escape-regexp.ts";
import type { Markdown } from "../../base/markdown/markdown.ts";
import { normalizeUnicode } from "../../base/unicode.ts";
import { assertAttachmentSize } from "../../connectors/jira/issue.ts";
import type { Attachment } from "../../domain/ticket.ts";

/** A file that a ticket names. `location` is a path or a URL, and only a hint. */
export type NamedFile = Omit<Attachment, "id" | "bytes"> & { readonly location?: string };

const DOCUMENT = /\.(?:xls[xm]?|docx|[ct]sv|txt|pdf|log|gz|zip|png|jpe?g|gif|webp)$/i;
const LINK_TARGET = /\]\((?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,500}))/g;
const WORD = /[\p{L}\p{N}_./:\\%-]+/gu;
const SAYS_ATTACHED = /attach|첨부/i;

/**
 * Finds the attachments that a Markdown ticket links to or names. A document that is only mentioned, and does not
 * exist, is not an attachment.
 */
export async function findNamedFiles(markdown: Markdown, folder: string): Promise<NamedFile[]> {
  const found = new Map<string, NamedFile>();
  for (const [, bracketed, plain] of markdown.matchAll(LINK_TARGET)) {
    const location = bracketed ?? plain ?? "";
    const path = localPath(location, folder);
    if (path && (DOCUMENT.test(path) || (await fileWithin(folder, path)))) {
      found.set(basename(path), { name: basename(path), location });
    }
  }
  const prose = normalizeUnicode(markdown.replace(LINK_TARGET, " ").replace(/\\(?=[_*~[\]])/g, ""));
  const beside = (await readdir(folder)).filter((name) => DOCUMENT.test(name) && mentions(prose, name.normalize()));
  for (const name of beside) found.set(name, found.get(name) ?? { name });
  if (found.size > 0) return [...found.values()];

  const words = prose.split("\n").flatMap((line) => (SAYS_ATTACHED.test(line) && line.match(WORD)) || []);
  const promised = words
    .map((word) => word.replace(/[.:]$/, ""))
    .filter((word) => DOCUMENT.test(word) && !word.includes("://"));
  return [...new Set(promised)].map((location) => ({ name: basename(location), location }));
}

/**
 * Resolves a ticket's attachments to local files. A file given with `--attach` replaces one of the same name that the
 * ticket names. Nothing is fetched from a network.
 */
export async function resolveLocalAttachments(
  folder: string,
  named: readonly NamedFile[],
  attach: readonly string[],
): Promise<{ attachments: Attachment[]; download(attachment: Attachment): Promise<Uint8Array> }> {
  const givenNames = new Set(attach.map((path) => basename(path)));
  const files = await Promise.all([
    ...named.filter(({ name }) => !givenNames.has(name)).map((file) => resolveNamedFile(file, folder)),
    ...attach.map(statAttachedFile),
  ]);
  return {
    attachments: files.map(({ path: _path, ...file }, index) => ({ ...file, id: String(index + 1) })),
    async download({ id, name }) {
      const file = files[Number(id) - 1];
      if (!file?.path) {
        throw new PermanentError(
          `The attachment ${name} is missing. Put it in ${folder}, beside the ticket file, or pass it with --attach.`,
        );
      }
      assertAttachmentSize(name, file.bytes);
      return readFile(file.path).catch((error: unknown) => {
        throw new PermanentError(`Cannot read the attachment ${name}: ${messageOf(error)}`);
      });
    },
  };
}

type LocalFile = Omit<Attachment, "id"> & { readonly path?: string };

async function statAttachedFile(path: string): Promise<LocalFile> {
  const status = await stat(path).catch(() => undefined);
  if (!status?.isFile()) throw new PermanentError(`--attach names ${path}, which is not a file.`);
  return { name: basename(path), bytes: status.size, path: resolve(path) };
}

async function resolveNamedFile({ location, ...file }: NamedFile, folder: string): Promise<LocalFile> {
  for (const candidate of [location && localPath(location, folder), join(folder, file.name)]) {
    const path = candidate && (await fileWithin(folder, candidate));
    if (path) return { ...file, path, bytes: (await stat(path)).size };
  }
  return { ...file, bytes: 0 };
}

function localPath(location: string, folder: string): string | undefined {
  try {
    return fileURLToPath(new URL(location, pathToFileURL(folder + sep)));
  } catch {
    // It is the address of something on a network.
    return undefined;
  }
}

/**
 * Returns the real path of a regular file, if it is inside `folder`. A ticket may be someone else's, so it must reach
 * nothing outside its own folder, not even through a symlink.
 */
async function fileWithin(folder: string, path: string): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  const isInside = real?.startsWith(join(await realpath(folder), sep));
  return real && isInside && (await stat(real)).isFile() ? real : undefined;
}

/** Whether the text mentions the whole file name: `old-spec.csv` does not count as `spec.csv`. */
function mentions(prose: string, name: string): boolean {
  return new RegExp(`(?<![\\p{L}\\p{N}_./-])(?:\\./)?${escapeRegExp(name)}(?![A-Za-z\\d])`, "iu").test(prose);
}
