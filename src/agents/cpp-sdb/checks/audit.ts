import { extname } from "node:path";
import { escapeMarkdown, inlineCode, type Markdown } from "../../../base/markdown/markdown.ts";
import type { Deviation, ExpertVerdict } from "../../../domain/expert.ts";
import type { Translate } from "../../../domain/language.ts";
import type { Snapshot } from "../../../domain/workspace.ts";
import { loadSiteFiles, newFilePath } from "../add/plan-sites.ts";
import { catchReason } from "../catch-reason.ts";
import { newNameVariables } from "../names/choose-names.ts";
import { findNameClashes } from "../names/clashes.ts";
import { loadFamilyMembers } from "../names/family.ts";
import { buildLexicon, withNewNames } from "../names/lexicon.ts";
import type { Recipe } from "../recipe/load.ts";
import type { RecipeSite } from "../recipe/schema.ts";
import {
  type ChosenNames,
  type RecipeVariables,
  recipeVariablesOf,
  splitVariable,
  type VariableValues,
  variableTexts,
} from "../recipe/variables.ts";
import { parseElementList } from "../sites/lists.ts";
import { findSiteScope } from "../sites/scope.ts";
import type { MaskedSource, SourceLoader } from "../source/masked-source.ts";
import { searchSources } from "../source/search-sources.ts";
import type { Specification } from "../ticket/values/specification.ts";
import { findLabelCollisions, findNumberCollisions } from "./collisions.ts";
import { findDroppedValues, unheldValuesIn } from "./dropped-values.ts";
import { findUncheckedParts } from "./handwritten.ts";
import { findLogicChanges, findMovedNumbers } from "./logic-changes.ts";
import { type ChangedList, findMisalignment } from "./parallel-lists.ts";
import { notFoundText, readValuesBack } from "./read-back.ts";
import {
  entryLocationOf,
  entryWordsOf,
  findSiteEntry,
  guessSiteEntry,
  type OtherNames,
  type SiteEntry,
} from "./site-entries.ts";
import { siblingFunctionsOf, unusualCallsIn } from "./unrun-calls.ts";

export interface AdditionAudit extends Pick<ExpertVerdict, "problems" | "deviations"> {
  readonly entries: readonly SiteEntry[];
  /** By site, the values that are there and whose place could not be checked. */
  readonly unplaced: ReadonlyMap<string, readonly string[]>;
  /** By site, the functions that could change its values, and that not every sibling calls. */
  readonly unusualCalls: ReadonlyMap<string, readonly string[]>;
}

export interface TreeLoaders {
  readonly base: SourceLoader;
  readonly revised: SourceLoader;
}

/** What was added, as far as the audit needs to know. */
export interface RecordedAddition {
  readonly specification: Specification;
  readonly chosen: ChosenNames;
  /** The sites that were left to a person. One that is still unwritten has no entry, and is no problem. */
  readonly open: readonly { readonly site: string; readonly wasFound: boolean }[];
  /** By site, the code as it was first written. */
  readonly code: Readonly<Record<string, string>>;
}

/**
 * Checks an addition by reading the tree: names, values, collisions, parallel lists and logic. It trusts neither the
 * engine, nor a model, nor a later revision.
 */
export async function auditAddition(
  recipe: Recipe,
  added: RecordedAddition,
  trees: TreeLoaders & { readonly files: Snapshot },
  others: ReadonlySet<string>,
  t: Translate,
): Promise<AdditionAudit> {
  const { specification, chosen } = added;
  const asChosen = recipeVariablesOf(specification, chosen);
  const [baseFiles, lexicon] = [await loadSiteFiles(recipe, trees.base), await buildLexicon(recipe, trees.base)];
  const [before, after] = [await loadFamilyMembers(recipe, trees.base), await loadFamilyMembers(recipe, trees.revised)];
  const family = [...new Set([...before, ...after].map(({ name }) => name))];
  const found = await findEntries(recipe, asChosen, trees, { family, others }, t);

  const renamed = followRenames(asChosen, found.entries, baseFiles);
  const isOpen = (site: string): boolean => added.open.some((each) => each.site === site);
  const entries = found.entries.filter(
    (entry) => !isOpen(entry.site.name) || findMissingNames(entry, renamed, t).length === 0,
  );
  const lost = [...found.lost].filter(([site]) => !isOpen(site)).map(([, reason]) => reason);
  const written = { ...recipe, sites: entries.map(({ site }) => site) };
  const { variables, removed } = withoutRemovedItems(renamed, entries, t);
  const unfound = recipe.sites.filter(
    (site) => !written.sites.includes(site) && added.open.some((each) => each.site === site.name && !each.wasFound),
  );
  const all = [...entries, ...(await guessEntries(recipe, unfound, variables, entries, trees))];

  const deviations = [...removed];
  const [unplaced, unusualCalls] = [new Map<string, readonly string[]>(), new Map<string, readonly string[]>()];
  for (const entry of all) {
    const { site, source, start } = entry;
    const read = readValuesBack(entry, variables, lexicon, t);
    const text = added.code[site.name];
    deviations.push(...read.deviations.filter(({ subject }) => !removed.some((each) => each.subject === subject)));
    unplaced.set(site.name, read.unplaced);
    if (isOpen(site.name)) {
      const unheld = unheldValuesIn(entry, { recipe, specification, variables, t });
      const known = { ...read, unplaced: [...read.unplaced, ...unheld] };
      deviations.push(...(await findUncheckedParts(entry, known, variables, withNewNames(lexicon, variables), t)));
    } else if (text !== undefined)
      deviations.push(
        ...findLogicChanges(entry, variables, { text, variables: asChosen }, lexicon, t),
        ...(read.unplaced.length > 0 ? findMovedNumbers(entry, text, t) : []),
      );
    else if (read.reading)
      unusualCalls.set(site.name, unusualCallsIn(read.reading, await siblingFunctionsOf(site, source, start)));
  }
  if (all.length === recipe.sites.length)
    deviations.push(...findDroppedValues(recipe, specification, variables, all, t));
  const identifiers = newNameVariables(recipe).flatMap((variable) => variableTexts(variables, variable));
  return {
    problems: [
      ...lost,
      ...entries.flatMap((entry) => findMissingNames(entry, variables, t)),
      ...findNameClashes(identifiers, baseFiles, t),
      ...findLabelCollisions(before, after, t),
      ...[await catchReason(collisions(written, trees, t))].flat(),
      ...[await catchReason(misalignments(written, trees, t))].flat(),
    ],
    deviations,
    entries: all,
    unplaced,
    unusualCalls,
  };
}

export function findMissingNames(entry: SiteEntry, variables: RecipeVariables, t: Translate): Markdown[] {
  const words = entryWordsOf(entry);
  const missing = entry.site.mentions
    .flatMap((variable) => variableTexts(variables, variable))
    .filter((name) => !words.has(name));
  if (missing.length === 0) return [];
  const [site, path, names] = [
    inlineCode(entry.site.name),
    inlineCode(entry.source.path),
    missing.map(inlineCode).join(", "),
  ];
  return [
    t({
      en: `The new code of ${site} in ${path} does not name ${names}.`,
      ko: `${path}의 ${site} 위치에 넣은 코드에 다음 이름이 없습니다: ${names}.`,
    }),
  ];
}

export function describeSiteDeviation({ subject, inTicket, inCode, path, line }: Deviation, t: Translate): Markdown {
  if (inTicket === undefined)
    return `${escapeMarkdown(subject)}: ${escapeMarkdown(inCode)} (${inlineCode(`${path}:${line}`)}).`;
  return t({
    en: `${escapeMarkdown(subject)} should be ${escapeMarkdown(inTicket)}, and is ${escapeMarkdown(inCode)} in ${inlineCode(`${path}:${line}`)}.`,
    ko: `${escapeMarkdown(subject)}: 티켓에서는 ${escapeMarkdown(inTicket)}, ${inlineCode(`${path}:${line}`)}에서는 ${escapeMarkdown(inCode)}입니다.`,
  });
}

async function findEntries(
  recipe: Recipe,
  variables: RecipeVariables,
  trees: TreeLoaders,
  otherNames: OtherNames,
  t: Translate,
): Promise<{ entries: SiteEntry[]; lost: Map<string, Markdown> }> {
  const entries: SiteEntry[] = [];
  const lost = new Map<string, Markdown>();
  for (const site of recipe.sites) {
    const file = site.create ? newFilePath(site, variables) : site.file;
    const find = async (): Promise<SiteEntry> =>
      findSiteEntry(site, site.create ? undefined : await trees.base(file), await trees.revised(file), otherNames);
    const entry = await catchReason(find());
    if (typeof entry === "object") entries.push(entry);
    else
      lost.set(
        site.name,
        t({
          en: `The site ${inlineCode(site.name)} in ${inlineCode(file)} cannot be checked: ${entry}.`,
          ko: `${inlineCode(file)}의 ${inlineCode(site.name)} 위치를 검사할 수 없습니다: ${entry}.`,
        }),
      );
  }
  return { entries, lost };
}

/** Looks for the code of sites that the recipe never found: in their files or, if those are missing, in unknown ones. */
async function guessEntries(
  recipe: Recipe,
  sites: readonly RecipeSite[],
  variables: RecipeVariables,
  found: readonly SiteEntry[],
  trees: TreeLoaders & { readonly files: Snapshot },
): Promise<SiteEntry[]> {
  const guessed: SiteEntry[] = [];
  // A function goes first, since its name stands in its call and its declaration too.
  for (const site of sites.toSorted((one, other) => Number(!one.run) - Number(!other.run))) {
    const names = site.mentions.flatMap((variable) => variableTexts(variables, variable));
    const own = await catchReason(trees.revised(site.file));
    const candidates = typeof own === "object" ? [own] : [];
    if (typeof own === "string") {
      const known = new Set((await loadSiteFiles(recipe, trees.revised)).map(({ path }) => path));
      const paths = (await trees.files.list()).filter((path) => !known.has(path) && path.endsWith(extname(site.file)));
      await searchSources(trees.files, { paths, edited: [], groups: [names], dialects: ["c", "rc"] }, (source) => {
        if (names.every((name) => source.words().has(name))) candidates.push(source);
      });
    }
    const taken = [...found, ...guessed.filter((entry) => entry.site.run && entry.ranges.length === 1)];
    const entries: SiteEntry[] = [];
    for (const after of candidates) {
      const before = await catchReason(trees.base(after.path));
      const entry = await guessSiteEntry(site, names, [typeof before === "object" ? before : undefined, after], taken);
      if (entry) entries.push(entry);
    }
    // Of a function and its call in two files, the longer is the function.
    guessed.push(...entries.sort((one, other) => other.code.text.length - one.code.text.length).slice(0, 1));
  }
  return guessed;
}

/**
 * Drops the items that are gone from every site. One may have been removed on purpose, so it is one deviation and no
 * problem.
 */
function withoutRemovedItems(
  variables: RecipeVariables,
  entries: readonly SiteEntry[],
  t: Translate,
): { variables: RecipeVariables; removed: Deviation[] } {
  const uses = entries.flatMap((entry) => {
    const keys = entry.site.mentions.map(splitVariable).filter(({ owner }) => owner === "item");
    return keys.map(({ key }) => ({ entry, key, words: entryWordsOf(entry) }));
  });
  const [first] = uses;
  if (!first) return { variables, removed: [] };
  const items = variables.items.filter((item) => uses.some(({ key, words }) => words.has(String(item.values[key]))));
  const removed = variables.items
    .filter((item) => !items.includes(item))
    .map(({ name }) => ({
      subject: name,
      inTicket: t({ en: "listed", ko: "목록에 있음" }),
      inCode: notFoundText(t),
      ...entryLocationOf(first.entry),
    }));
  return { variables: { ...variables, items }, removed };
}

async function collisions({ numbers }: Recipe, { base, revised }: TreeLoaders, t: Translate): Promise<Markdown[]> {
  const found: Markdown[] = [];
  for (const numbering of Object.values(numbers)) {
    // A series whose file is missing has left its sites open.
    const before = await catchReason(base(numbering.file));
    if (typeof before === "object")
      found.push(...findNumberCollisions(numbering, before, await revised(numbering.file), t));
  }
  return found;
}

async function misalignments(recipe: Recipe, trees: TreeLoaders, t: Translate): Promise<Markdown[]> {
  const found: (Markdown | undefined)[] = [];
  for (const group of recipe.parallel) {
    const lists: ChangedList[] = [];
    for (const site of group.flatMap((name) => recipe.sites.filter((each) => each.name === name))) {
      const [base, revised] = [await trees.base(site.file), await trees.revised(site.file)];
      const before = parseElementList(base, await findSiteScope(base, site.scope));
      lists.push({
        site: site.name,
        before,
        after: parseElementList(revised, await findSiteScope(revised, site.scope)),
      });
    }
    const [leader, ...followers] = lists;
    if (leader) found.push(...followers.map((follower) => findMisalignment(leader, follower, t)));
  }
  return found.filter((each) => each !== undefined);
}

/**
 * Updates the variables to the names that the code has now. A name that is gone from every site is taken to have been
 * renamed to the first new identifier that all of its sites share.
 */
function followRenames(
  variables: RecipeVariables,
  entries: readonly SiteEntry[],
  base: readonly MaskedSource[],
): RecipeVariables {
  const sites = entries.map((entry) => ({ mentions: entry.site.mentions, words: entryWordsOf(entry) }));
  const mentioned = [...new Set(sites.flatMap((site) => site.mentions))];
  const inUse = new Set(mentioned.flatMap((variable) => variableTexts(variables, variable)));
  const isFree = (word: string): boolean =>
    /^\D/.test(word) && !inUse.has(word) && !base.some((file) => file.words().has(word));

  const renames = new Map<string, string>();
  const surestFirst = mentioned
    .map((variable) => ({ variable, users: sites.filter((site) => site.mentions.includes(variable)) }))
    .sort((one, other) => other.users.length - one.users.length);
  for (const { variable, users } of surestFirst) {
    for (const name of variableTexts(variables, variable)) {
      if (users.some((site) => site.words.has(name))) continue;
      const renamed = [...(users[0]?.words ?? [])].find(
        (word) => isFree(word) && users.every((site) => site.words.has(word)),
      );
      if (renamed === undefined) continue;
      renames.set(name, renamed);
      inUse.add(renamed);
    }
  }

  const renamedIn = (values: VariableValues): VariableValues =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, renames.get(String(value)) ?? value]));
  return {
    top: renamedIn(variables.top),
    items: variables.items.map((item) => ({ ...item, values: renamedIn(item.values) })),
  };
}
