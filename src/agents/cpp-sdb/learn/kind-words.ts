import { findName, replaceSpans } from "../../../family/names.ts";
import type { ExampleCommit } from "./example-commit.ts";
import { OTHER_WORK, splitSummary } from "./read-ticket.ts";

const NO_KIND = /^(?:src|source|lib|include|test|unit|doc|man|example|pkg|internal|merge|branch|request|entry)$/;

/**
 * Finds what people call the kind, best first: the name that the user gave the recipe, the last plain words of the
 * commit's subject, and the folder of the item's own file. Words from identifiers are never used.
 */
export function findKindWords({ subject, created }: ExampleCommit, item: string, given: string | undefined): string[] {
  const { rest } = splitSummary(
    replaceSpans(subject, findName(subject, item), () => " "),
    [],
  );
  const end = rest.findIndex((word) => OTHER_WORK.test(word));
  const tail = (end < 0 ? rest : rest.slice(0, end)).slice(-2);
  const said = [tail.join(" "), ...tail.slice(1)].filter((words) => /^\p{L}[\p{Ll}\p{Lo} ]{2,}$/u.test(words));
  const folders = created.flatMap((path) => {
    const names = path.split("/");
    return names[names.findIndex((name) => findName(name, item).length > 0) - 1] ?? [];
  });
  const kinds = [
    ...(given ? [given] : []),
    ...said,
    ...folders.filter((name) => /^[A-Za-z_-]{3,}$/.test(name)).slice(0, 2),
  ]
    .map((words) =>
      words
        .toLowerCase()
        .replace(/[-_]/g, " ")
        .replace(/(?<![sui])s$/, ""),
    )
    .filter((words) => !NO_KIND.test(words));
  return kinds.length > 0 ? [...new Set(kinds)] : ["item"];
}
