import { groupBy } from "../../../base/collections.ts";
import { bulletList, inlineCode, joinBlocks, type Markdown, markdownTable } from "../../../base/markdown/markdown.ts";
import { shortId } from "./example-commit.ts";
import { UNKNOWN_KIND } from "./kind-words.ts";
import { type LearnFindings, SAMPLE_TICKET } from "./learn.ts";

/** Renders the report on a learned recipe for its author. `folder` is where the recipe was written. */
export function renderLearnReport(findings: LearnFindings, folder: string): Markdown {
  const { commit, item, kind, sites, unnamed, leftOut } = findings;
  const count = (some: typeof sites, wanted: string): string =>
    String(some.filter(({ state }) => state === wanted).length);
  const rows = [...groupBy(sites, ({ path }) => path)].map(([path, own]) => [
    inlineCode(path) + (own[0]?.line === null ? " (new)" : ""),
    count(own, "written"),
    count(own, "open"),
  ]);
  return joinBlocks(
    `Wrote a recipe to ${inlineCode(folder)}, from the commit ${shortId(commit)}, which adds ${inlineCode(item)}.`,
    findings.isMerge && "The commit is a merge, and was compared with its first parent.",
    `It takes tickets that ask for a new ${kind.map((words) => `"${words}"`).join(" or ")}. ` +
      `Tried on that commit, it writes ${count(sites, "written")} sites and leaves ${count(sites, "open")} open:`,
    markdownTable(["File", "Written", "Open"], rows),
    kind[0] === UNKNOWN_KIND &&
      "The commit does not say what kind of thing it adds. Learn again with `--name`, as in `--name protocol`.",
    unnamed.length > 0 &&
      joinBlocks(
        "These lists gained a row that does not name the item, so they are always left open. Take out any that is unrelated:",
        bulletList(unnamed.map(({ file, under }) => `${inlineCode(under)} in ${inlineCode(file)}`)),
      ),
    leftOut.length > 0 &&
      `Left out, as unrelated, generated, translated or a changelog: ${leftOut.map(inlineCode).join(", ")}.`,
    `Next: check ${inlineCode("kind")} in the recipe, commit it, and give ${inlineCode("aea run")} a ticket like ${inlineCode(SAMPLE_TICKET)}.`,
  );
}
