import { escapeRegExp } from "../../../../../base/escape-regexp.ts";
import { itemNameKey, toLatinLookAlikes } from "../../notation/characters.ts";
import { createRangeParser, matchStickyAt, type RangeParser } from "../../notation/ranges.ts";
import { quantitiesOf, type ValuesShape } from "../shape.ts";

/** What a label stands for. `over` is the quantity that bands are over; an `aside` holds nothing to read. */
export type LabelMeaning =
  | { readonly role: "value" | "field"; readonly key: string }
  | { readonly role: "item" | "list" | "over" | "units" | "aside" };

/** Recognizes the labels of one recipe and the items' names of one ticket. */
export interface LabelVocabulary {
  readonly shape: ValuesShape;
  readonly ranges: RangeParser;
  /** The meaning of a whole label, which may be misspelt. */
  meaningOf(label: string): LabelMeaning | undefined;
  labelAt(text: string, start: number): { meaning: LabelMeaning; end: number } | undefined;
  /** Whether the text has a label that the recipe lists as unused, and beside it none of a value. */
  isUnused(text: string): boolean;
  isName(text: string): boolean;
  nameAt(text: string, start: number): string | undefined;
}

const UNITS = ["Data unit", "Data units", "Unit", "Units", "Unit system", "단위", "단위계", "데이터 단위", "입력 단위"];
const ASIDES = ["Note", "Notes", "Remark", "Remarks", "Comment", "Description", "Source", "Labels", "비고", "설명"];
const COUNTERS = ["No", "Nr", "#", "Id", "Page", "번호", "순번"];
const LONGEST_LABEL = 60;
const LONGEST_SYMBOL = 5;
export const MAX_ITEM_NAME_LENGTH = 64;

export function buildLabelVocabulary(shape: ValuesShape, names: readonly string[] = []): LabelVocabulary {
  const labels = labelsOf(shape);
  const meanings = new Map(labels.map(([label, meaning]) => [normalizeLabel(label), meaning]));
  const spelt = labels.map(([label]) => label).sort((one, other) => other.length - one.length);
  const anyLabel = new RegExp(`(?:${spelt.map(labelPattern).join("|")})(?:(?<=[a-z]{4})e?s)?(?![a-z]|'[a-z])`, "iy");
  const unused = [...COUNTERS, ...(shape.unused ?? [])];
  const unusedLabels = new Set(unused.map(normalizeLabel));
  const unusedWords = unused.filter(
    (label) => normalizeLabel(label).length >= LONGEST_SYMBOL || /^[A-Z]{3}$/.test(label),
  );
  const anyUnused = new RegExp(`(?<![a-z])(?:${unusedWords.map(labelPattern).join("|") || "(?!)"})s?(?![a-z])`, "gi");
  const valueLabels = labels.flatMap(([label, { role }]) => (role === "value" && label.length > 1 ? [label] : []));
  const anyValue = new RegExp(`(?<![a-z])(?:${valueLabels.map(labelPattern).join("|") || "(?!)"})(?![a-z])`, "i");
  // A capital makes another symbol: `v` is a ratio, and `V` is vanadium. People do type a value's own name in any case.
  const letters = Object.values(quantitiesOf(shape)).flatMap(({ labels }) => labels);
  const inCase = (label: string, meaning: LabelMeaning | undefined): LabelMeaning | undefined => {
    const letter = /^\W*([A-Za-z])\W*$/.exec(toLatinLookAlikes(label))?.[1];
    if (meaning?.role !== "value" || !letter || letter.toLowerCase() === meaning.key.toLowerCase()) return meaning;
    return letters.includes(letter) ? meaning : undefined;
  };
  const keys = new Set(names.map(itemNameKey));
  const longestName = Math.min(
    MAX_ITEM_NAME_LENGTH,
    names.reduce((most, name) => Math.max(most, name.length + 3), 0),
  );
  return {
    shape,
    ranges: createRangeParser(shape.bands?.over.labels ?? []),
    meaningOf: (label) =>
      label.length > LONGEST_LABEL
        ? undefined
        : inCase(label, meanings.get(normalizeLabel(label)) ?? fuzzyFindLabel(normalizeLabel(label), meanings)),
    labelAt(text, start) {
      const label = matchStickyAt(anyLabel, toLatinLookAlikes(text.slice(start, start + LONGEST_LABEL)), 0);
      const forms = [/$/, /s$/, /es$/].map((plural) => normalizeLabel(label ?? "").replace(plural, ""));
      const meaning = label && inCase(label, forms.map((form) => meanings.get(form)).find(Boolean));
      return meaning ? { meaning, end: start + label.length } : undefined;
    },
    isUnused(text) {
      const bare = text.replace(/\([^()]*\)|\[[^[\]]*\]|%|\b(?:max|min)\b/gi, "").replace(/,\s*$/, "");
      if (unusedLabels.has(normalizeLabel(bare))) return true;
      const rest = toLatinLookAlikes(text).replace(anyUnused, " ");
      return rest.length < text.length && !anyValue.test(rest);
    },
    isName: (text) => keys.has(itemNameKey(text)),
    nameAt(text, start) {
      for (let end = Math.min(text.length, start + longestName); end > start; end--) {
        if (/^(?:[^\P{L}\p{sc=Hangul}]|[-+_.]?\d|[-+_][A-Z]|\+)/u.test(text.slice(end, end + 2))) continue;
        const name = text.slice(start, end);
        if (!/^[ _.-]|[ _.-]$/.test(name) && keys.has(itemNameKey(name))) return name;
      }
      return undefined;
    },
  };
}

/** Lists every label with its meaning. If two share a spelling, the later one wins. */
function labelsOf(shape: ValuesShape): [string, LabelMeaning][] {
  const { fields, items, bands } = shape;
  const each = (labels: readonly string[] | undefined, meaning: LabelMeaning): [string, LabelMeaning][] =>
    (labels ?? []).map((label) => [label, meaning]);
  const quantities = Object.entries(quantitiesOf(shape));
  return [
    ...each(ASIDES, { role: "aside" }),
    ...each(items && UNITS, { role: "units" }),
    ...each(items?.labels, { role: "item" }),
    ...each(items?.listLabels, { role: "list" }),
    ...each(bands?.over.labels, { role: "over" }),
    ...quantities.flatMap(([key, { labels }]) => each([key, ...labels], { role: "value", key })),
    ...Object.entries(fields).flatMap(([key, { labels }]) => each(labels, { role: "field", key })),
  ];
}

/**
 * Normalizes a label for comparison. Hangul is decomposed, so that one wrong key is one edit. A prime is kept, since
 * `f'c` is not `fc`.
 */
function normalizeLabel(label: string): string {
  return toLatinLookAlikes(label)
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\s_.*:;-]|'(?= ?s)/g, "");
}

/** Builds a pattern for a label that tolerates other separators. A symbol's subscript may be set off, as in `R_eH`. */
function labelPattern(label: string): string {
  const [first = "", ...rest] = toLatinLookAlikes(label);
  if (label.length <= LONGEST_SYMBOL && /^[A-Za-zσ][\w.]+$/.test(label))
    return `${first}[_ ]?${escapeRegExp(rest.join(""))}`;
  const words = toLatinLookAlikes(label).split(/[\s_-]+/);
  return words.map((word) => escapeRegExp(word).replaceAll("'s", "'?s")).join("[ _-]?");
}

/**
 * Finds the one label that the text is a misspelling of. Short labels must be exact, since one letter is all that tells
 * two symbols apart.
 */
function fuzzyFindLabel(label: string, meanings: ReadonlyMap<string, LabelMeaning>): LabelMeaning | undefined {
  if (label.length < 4 || /[\d<>≤≥]/.test(label)) return undefined;
  const slips = label.length >= 12 ? 2 : 1;
  const near = new Set<LabelMeaning>();
  for (const [known, meaning] of meanings) {
    if (known.length >= 5 && known[0] === label[0] && isWithinEditDistance(label, known, slips)) near.add(meaning);
  }
  return near.size === 1 ? [...near][0] : undefined;
}

/**
 * Tells whether two words are within `slips` edits of each other. An edit drops, adds or changes a letter, or swaps
 * two.
 */
function isWithinEditDistance(one: string, other: string, slips: number): boolean {
  if (one === other) return true;
  if (slips === 0 || Math.abs(one.length - other.length) > slips) return false;
  let same = 0;
  while (one[same] === other[same]) same++;
  const skipping = (here: number, there: number): boolean =>
    isWithinEditDistance(one.slice(same + here), other.slice(same + there), slips - 1);
  const swapped = one[same] === other[same + 1] && one[same + 1] === other[same];
  return skipping(1, 0) || skipping(0, 1) || skipping(1, 1) || (swapped && skipping(2, 2));
}
