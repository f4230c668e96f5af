import { truncateMiddle } from "../../base/truncate-middle.ts";
import type { Baseline, FileDiff } from "../../domain/change-tester.ts";
import { codeQueryOf } from "../../domain/code-index.ts";
import { splitLines } from "../../workspace/text/lines.ts";
import { relevantExcerpt } from "../toolkit/excerpt.ts";
import { pathPrefixFilter, renderFolderListing } from "../toolkit/folder-listing.ts";
import { describeRelated } from "../toolkit/index-tools.ts";
import { readTextIfAny } from "../toolkit/reading-tools.ts";
import type { CoderAssignment } from "./assignment.ts";

// All of this is sent again with every turn, so it shows only what is likely to save one.
const SHORTLISTED = 6;
const EXCERPTED = 2;
const EXCERPT_LINES = 50;
const LAYOUT_ENTRIES = 25;
const LONGEST_DIFF = 24_000;
const LONGEST_COMMAND = 250;
const LONGEST_OLD_FAILURE = 400;

/** Builds the variables that open a conversation: the ticket, and where to start looking in the repository. */
export async function ticketVariables(assignment: CoderAssignment): Promise<Record<string, unknown>> {
  const { task, ticket, attachments, folder } = assignment;
  const paths = (await task.workspace.original.list()).filter(pathPrefixFilter(folder));
  return {
    ticket,
    attachments: attachments.text,
    asked: task.asked ?? [],
    folder,
    layout: renderFolderListing(paths, LAYOUT_ENTRIES),
    likely: await likelyFiles(assignment),
  };
}

/** Describes the files that search ranks first. Of the best, it shows the code that the ticket is about. */
async function likelyFiles({ task, tester, attachments, folder }: CoderAssignment): Promise<string[]> {
  const { title, text } = codeQueryOf(task.ticket);
  const query = { title, text: `${text}\n\n${attachments.text}`.trim() };
  const index = await tester.index();
  const under = folder.slice(0, -1) || undefined;
  const hits = await index.locate(query, { limit: SHORTLISTED, under });
  const paths = hits.map(({ path }) => path);
  const related = await describeRelated(index, paths, { query, under });
  const described = hits.map(async ({ path, lines }, rank) => {
    const source = (await readTextIfAny(task.workspace.original, path)) ?? "";
    const links = related[rank] ? ` (${related[rank]})` : "";
    const heading = `${path} (${splitLines(source).length} lines)${links}`;
    if (rank >= EXCERPTED) return `${path}${lines ? `:${lines.start}-${lines.end}` : ""}${links}`;
    return `${heading}\n${await relevantExcerpt(path, source, `${title}\n${query.text}`, lines, EXCERPT_LINES)}`;
  });
  return Promise.all(described);
}

export function joinDiffs(files: readonly FileDiff[]): string {
  return files.map(({ diff }) => diff).join("");
}

export function diffForPrompt(files: readonly FileDiff[]): string {
  return truncateMiddle(joinDiffs(files), LONGEST_DIFF);
}

export function checksForPrompt(baseline: Baseline): string {
  if ("skipped" in baseline) return "Nothing can be run here. Skip step 3, and check your change by reading.";
  const lines = baseline.checks.map(({ name, command, result }) => {
    const line = `${name}: ${command.length > LONGEST_COMMAND ? "too long to show; finish runs it" : command}`;
    if (!result) return `${line} (not run, since an earlier step fails)`;
    if (result.ok) return line;
    // Test runners and compilers end with their summary.
    const output = result.problem ?? result.output.slice(-LONGEST_OLD_FAILURE);
    return `${line} (fails already, which is not yours to mend)\n${output}`;
  });
  return lines.join("\n");
}
