import type { CodeIndex } from "../../domain/code-index.ts";
import type { Task } from "../../domain/expert.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { numbered } from "../../workspace/syntax/focus.ts";
import { textIfAny } from "../toolkit/reading-tools.ts";

const FILES_NAMED = 8;
const FILES_SHOWN = 3;
const LINES_SHOWN = 40;
/** A file of up to this many characters is shown whole. */
const SHORT_FILE = 5000;

/** The files that search finds for a ticket, the best of them with the lines that match. */
export async function likelyCode({
  ticket,
  folder,
  files,
  index,
}: Pick<Task, "ticket" | "folder"> & { files: Snapshot; index(): Promise<CodeIndex> }): Promise<
  { path: string; excerpt: string }[]
> {
  const text = [ticket.description, ...ticket.comments.map(({ body }) => body)].join("\n");
  const found = await (await index()).locate({ title: ticket.summary, text }, { limit: FILES_NAMED, under: folder });
  return Promise.all(
    found.map(async ({ path, lines }, rank) => {
      const source = rank < FILES_SHOWN ? await textIfAny(files, path) : undefined;
      const { start = 1 } = lines ?? {};
      const part = { startLine: start, endLine: start + LINES_SHOWN - 1 };
      const whole = { startLine: 1, endLine: Number.POSITIVE_INFINITY };
      return { path, excerpt: source ? numbered(source, [source.length <= SHORT_FILE ? whole : part]) : "" };
    }),
  );
}
