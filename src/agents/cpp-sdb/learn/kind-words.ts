import { findName, replaceSpans } from "../../../family/names.ts";
import type { ExampleCommit } from "./example-commit.ts";
import { OTHER_WORK, splitSummary } from "./read-ticket.ts";

export const UNKNOWN_KIND = "item";

const PLAIN_WORDS = /^\p{L}[\p{Ll}\p{Lo} ]{2,}$/u;
const NO_KIND = /^(?:src|source|lib|include|test|unit|doc|man|example|pkg|internal|merge|branch|request|entry)$/;

/**
 * Finds what people call the kind: the name that the user gave the recipe and the last plain words of the commit's
 * subject, or else the folders of the item's own files. Words from identifiers are never used.
 */
export function findKindWords({ subject, created }: ExampleCommit, item: string, given: string | undefined): string[] {
  const unnamed = replaceSpans(subject, findName(subject, item), () => " ");
  const { rest } = splitSummary(unnamed, []);
  const end = rest.findIndex((word) => OTHER_WORK.test(word));
  const tail = (end < 0 ? rest : rest.slice(0, end)).slice(-2);
  const said = [tail.join(" "), ...tail.slice(1)].filter((words) => PLAIN_WORDS.test(words));
  const folders = created.flatMap((path) => {
    const names = path.split("/");
    return names[names.findIndex((name) => findName(name, item).length > 0) - 1] ?? [];
  });
  const choices = [given ? [given, ...said] : said, folders.filter((name) => /^[A-Za-z_-]{3,}$/.test(name))];
  return choices.map(asKinds).find(({ length }) => length > 0) ?? [UNKNOWN_KIND];
}

function asKinds(phrases: readonly string[]): string[] {
  const singular = phrases.map((words) =>
    words
      .toLowerCase()
      .replace(/[-_]/g, " ")
      .replace(/(?<![sui])s$/, ""),
  );
  return [...new Set(singular)].filter((words) => !NO_KIND.test(words)).slice(0, 3);
}
