import { posix } from "node:path";
import { groupBy } from "../base/collections.ts";
import {
  bulletList,
  escapeMarkdown,
  fencedCode,
  inlineCode,
  joinBlocks,
  type Markdown,
  markdownTable,
} from "../base/markdown/markdown.ts";
import { truncate, truncateToLine } from "../base/truncate.ts";
import type { Draft, Site } from "./draft.ts";
import type { Place } from "./family.ts";
import { indentationOf } from "./source.ts";

const EXAMPLE_LINES = 12;
const LONGEST_LINE = 160;
const MOST_NAMED = 12;

/** One line for each open site, with its place, why it is open, and where its example is. */
export function describeOpenSites({ sites }: Draft): Markdown[] {
  return sites
    .filter(({ state }) => state === "open")
    .map(
      (site) =>
        `${placeOf(site)}: ${escapeMarkdown(site.note)}${site.example ? ` The example is ${exampleOf(site)}.` : ""}`,
    );
}

/** The report of a draft: what is open, with examples, then what was written, and what was left alone. */
export function renderDraft(draft: Draft, recipe?: string): Markdown {
  const open = draft.sites.filter(({ state }) => state === "open");
  const written = draft.sites.filter(({ state }) => state === "written");
  const [name, sibling] = [escapeMarkdown(draft.name), escapeMarkdown(draft.sibling)];
  if (draft.sites.length === 0) return `${name} already stands wherever ${sibling} is registered.`;
  return joinBlocks(
    `${name}, like ${sibling}: ${count(written.length, "site")} written, ${open.length} open.`,
    open.length > 0 && joinBlocks("## Open", ...renderOpen(open)),
    written.length > 0 &&
      joinBlocks(
        "## Written",
        markdownTable(
          ["Place", "Code"],
          written.map((site) => [placeOf(site), summaryOf(site)]),
        ),
      ),
    renderLeftAlone(draft.leftAlone, sibling),
    "## Evidence",
    renderEvidence(draft, recipe),
  );
}

/** Sites that begin alike, such as those in twenty themes, share one example. */
function renderOpen(sites: readonly Site[]): Markdown[] {
  const groups = groupBy(sites, (site) =>
    site.line === null ? "" : `${posix.extname(site.path)} ${site.code.trim().split(/[\r\n]/, 1)[0]} ${site.note}`,
  );
  return [...groups.values()].flatMap((group, index) => {
    const [site, ...others] = group;
    if (!site) return [];
    if (site.line === null)
      return [
        `### ${index + 1}. New files`,
        bulletList(group.map((each) => `${placeOf(each)}, like ${exampleOf(each)}`)),
      ];
    return joinBlocks(
      `### ${index + 1}. ${placeOf(site)}`,
      escapeMarkdown(
        site.example ? `${site.note} The example is ${site.example.member}, at line ${site.example.line}:` : site.note,
      ),
      fencedCode(excerpt(site.code), posix.extname(site.path).slice(1)),
      others.length > 0 && joinBlocks("Likewise:", bulletList(others.map(placeOf))),
    );
  });
}

function renderLeftAlone(places: readonly Place[], sibling: Markdown): Markdown | false {
  const reasons = [
    ["apart", "The commits that added members did not change these lists"],
    ["own", `These name ${sibling}, but hardly any other member`],
  ] as const;
  const lines = reasons.flatMap(([role, reason]) => {
    const paths = [...new Set(places.filter((place) => place.role === role).map(({ list }) => list.source.path))];
    const rest = paths.length > MOST_NAMED ? ` and ${count(paths.length - MOST_NAMED, "more file")}` : "";
    return paths.length > 0 ? [`${reason}: ${paths.slice(0, MOST_NAMED).map(inlineCode).join(", ")}${rest}.`] : [];
  });
  return lines.length > 0 && joinBlocks("## Left alone", bulletList(lines));
}

function renderEvidence({ family: { members, witnesses } }: Draft, recipe: string | undefined): Markdown {
  if (recipe)
    return `The sites follow from ${count(members.size, "other member")} and the recipe ${inlineCode(recipe)}.`;
  const commits = witnesses.slice(0, 3).map(({ name, commit }) => `${escapeMarkdown(name)} (${commit.slice(0, 8)})`);
  const rest = witnesses.length > 3 ? ` and ${witnesses.length - 3} more` : "";
  const history =
    witnesses.length > 0
      ? `, and the commits that added ${commits.join(", ")}${rest}.`
      : ". No commit that added one was found, so check that each site is needed.";
  return `The sites follow from ${count(members.size, "other member")}${history}`;
}

function placeOf({ path, line }: Pick<Site, "path" | "line">): Markdown {
  return inlineCode(line === null ? path : `${path}:${line}`);
}

function exampleOf(site: Site): Markdown {
  const { path, line } = site.example ?? site;
  return placeOf({ path, line: site.line === null ? null : line });
}

function summaryOf({ code, note }: Site): Markdown {
  return `${inlineCode(truncateToLine(code, 90))} ${escapeMarkdown(note)}`.trim();
}

function excerpt(code: string): string {
  const lines = code.split(/\r\n?|\n/);
  const margin = Math.min(...lines.filter((line) => /^\s*[^\s#]/.test(line)).map((line) => indentationOf(line).length));
  const shown = lines
    .slice(0, EXAMPLE_LINES)
    .map((line) => truncate(line.slice(Math.min(margin, indentationOf(line).length)), LONGEST_LINE));
  return [
    ...shown,
    ...(lines.length > EXAMPLE_LINES ? [`… ${count(lines.length - EXAMPLE_LINES, "more line")}`] : []),
  ].join("\n");
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
