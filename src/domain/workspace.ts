import { z } from "zod";

/** A repository's files as bytes. Paths are relative to the repository's top, with forward slashes. */
export interface RawFiles {
  /** Regular files only: no symlinks, no submodules. */
  list(): Promise<readonly string[]>;
  bytes(path: string): Promise<Uint8Array | undefined>;
  /** Gives the size in bytes without reading the file, so that an oversized one is refused quickly. */
  size?(path: string): Promise<number | undefined>;
}

export interface SourceText {
  /** Without the BOM, with its line ends as they are. */
  readonly text: string;
  readonly encoding: string;
  readonly bom: boolean;
  readonly lineEnds: "crlf" | "lf" | "cr" | "mixed" | "none";
}

/** A repository's files, each read in its own encoding. */
export interface Snapshot extends RawFiles {
  /** Decodes a file, or gives undefined if there is none. A binary or oversized one is a `PermanentError`. */
  read(path: string): Promise<SourceText | undefined>;
}

/** An edit as a model writes it: its place is found by the text in `old_content`. */
export const modificationSchema = z.object({
  path: z.string().min(1),
  action: z.enum(["replace", "insert", "delete", "create"]),
  old_content: z.string().nullish(),
  new_content: z.string().nullish(),
  line_start: z.int().nullish(),
  line_end: z.int().nullish(),
  description: z.string().nullish(),
});
export type Modification = z.infer<typeof modificationSchema>;

/** An edit whose place is known already. Offsets count characters of `SourceText.text`. */
export interface Splice {
  readonly path: string;
  readonly start: number;
  readonly end: number;
  /** Written as it is, except that each `\n` becomes the line end of the neighbouring lines. */
  readonly text: string;
}

/**
 * Edits files, and is the only way to write. A batch is matched against the files as they were before it, and is
 * applied whole or refused.
 */
export interface Editor {
  apply(modifications: readonly Modification[]): Promise<void>;
  /** Splices at the same offset keep their order. */
  splice(splices: readonly Splice[]): Promise<void>;
  /** Removes a whole file, which no modification can. */
  remove(path: string): Promise<void>;
}

/** A commit's files with private edits, which are held in memory. Reads see the edits made so far. */
export interface Workspace extends Snapshot, Editor {
  /** The files before any edit. */
  readonly original: Snapshot;
  /** Moves a file or a folder, with its bytes and modes. Nothing may be at `to` yet. */
  move(from: string, to: string): Promise<void>;
  setExecutable(path: string, executable: boolean): Promise<void>;
  /** Drops the edits made so far, and takes the files that `change` leads to. */
  reset(change: Change): Promise<void>;
  change(): Promise<Change>;
}

/** A patch and the commit that it applies to, which is enough to make the same tree in another process. */
export interface Change {
  readonly base: string;
  /** The output of `git diff --binary`, in base64 because it holds the sources' own bytes. Empty if nothing changed. */
  readonly patch: string;
}
