import { escapeRegExp } from "../../../../../base/escape-regexp.ts";
import type { FamilyMember } from "../../../names/family.ts";
import type { Recipe } from "../../../recipe/load.ts";
import { type Amount, NUMBER_PATTERN, parseAmount } from "../../notation/numbers.ts";
import { createRangeParser, matchStickyAt, type NumberRange } from "../../notation/ranges.ts";
import { isLengthUnit, type PhysicalUnit, parseUnit } from "../../notation/units.ts";
import { quantitiesOf, type ValuesShape } from "../../values/shape.ts";
import { fitsAnyQuantity } from "./amounts.ts";
import { type KeywordSense, keywordAt, keywordPattern, REQUEST_KEYWORDS } from "./keywords.ts";
import { createItemFinder, type NameFinder } from "./name-finders.ts";

export type RequestTokenMeaning =
  /** A standard that the repository has. */
  | { readonly kind: "member"; readonly member: FamilyMember }
  /** An item that the standard has, or a word that only looks like an item's name. */
  | { readonly kind: "item" | "name"; readonly name: string }
  /** The label of a value, or of a field that names an item. */
  | { readonly kind: "quantity" | "field"; readonly key: string }
  | { readonly kind: "number"; readonly amount: Amount }
  | { readonly kind: "range"; readonly range: NumberRange }
  /** A band by its place, from 0. The last is -1. */
  | { readonly kind: "ordinal"; readonly index: number }
  | { readonly kind: "unit"; readonly unit: PhysicalUnit }
  /** `over` names what bands are over and `noun` what items are. A `citation` is such as "Table 3". */
  | { readonly kind: KeywordSense | "over" | "noun" | "allItems" | "allBands" | "citation" | "unknown" };

export type RequestToken = RequestTokenMeaning & {
  readonly text: string;
  readonly start: number;
  readonly end: number;
};
export type RequestTokenKind = RequestToken["kind"];
export type RequestTokenOf<Wanted extends RequestTokenKind> = RequestToken & { readonly kind: Wanted };

export type RequestTokenizer = (sentence: string) => RequestToken[];

type Found = RequestTokenMeaning & { readonly end: number };

const NUMBER_HERE = new RegExp(`[-+]?${NUMBER_PATTERN}(?![\\d^])`, "y");
const UNIT_HERE = / ?\(?(?:1?\/ ?)?[°A-Za-zА-яµμ][°A-Za-zА-я\d^/·-]{0,20}\)?| ?["″]/y;
const NAME_HERE = /[A-Za-zА-я]{1,8}[-.]?\d(?:[A-Za-zА-я\d+]|[-./](?=\d)|-(?=[A-Z])){0,40}|[A-Z]{1,4} \d{2,4}[A-Z]*/y;
const INDEX_HERE = /(?:10|[1-9])(?![\dA-Za-z]|[.,]\d)/y;
const BETWEEN = /between [\d.]+(?: ?mm)? and \d+(?:\.\d+)?(?: ?mm)?/iy;
const UNKNOWN_HERE = /(?:[^\P{L}\p{sc=Hangul}]|')+|./suy;
const PART = "[A-Z]{0,2}[.-]?\\d+(?:[.:-]\\d+)*[a-z]?";
const YEAR = "(?:19|20)\\d\\d";
const CITATION = keywordPattern(
  [
    "https?://\\S+|\\d{4}-\\d\\d-\\d\\d",
    `(?:table|tab\\.|clause|cl\\.|section|annex|page|p\\.|rev\\.?|revision|amendment|amd\\.?|edition|version|release|build|ticket|issue|§|표|부록) ?#?${PART}`,
    `${YEAR}(?= (?:edition|amendment|revision|erratum|corrigendum|version|print))|(?<=\\b(?:in|since|of) )${YEAR}(?![\\d.,]\\d|\\d| ?[a-z]+/| ?MPa)`,
    `제? ?${PART} ?(?:년판?|월|절|항(?!복)|장|쪽|페이지|차|종|건|개(?!정)|판(?!두께))`,
    "(?:KS|JIS) [A-Z] ?\\d{4}(?::\\d+)?",
    "(?<=\\b(?:per|according to|see|cf\\.) )(?:EN|ISO|KS|JIS|ASTM|GB|BS|DIN|GOST)(?: [A-Z])? ?[A-Z]?\\d{3,}(?:[:.-]\\d+)*",
  ].join("|"),
  "y",
);
const ORDINALS = ["first|1st|첫|1", "second|2nd|두|2", "third|3rd|세|3", "fourth|4th|네|4", "fifth|5th|다섯|5"];
const LIMIT = keywordPattern(`${REQUEST_KEYWORDS.upper}|${REQUEST_KEYWORDS.lower}`, "");
/** Where a range that was read too far may really end. */
const JOINT = / (?<!up )to |(?<![eE])-|,| and /gi;

/** Creates a tokenizer for the sentences of a request. `items` are the names of the items that the standard has. */
export function createRequestTokenizer(
  { shape, match }: Pick<Recipe, "shape" | "match">,
  members: NameFinder<FamilyMember>,
  items: readonly string[],
): RequestTokenizer {
  const known = createItemFinder(items);
  const ranges = createRangeParser(shape.bands?.over.labels ?? []);
  const labels = labelsOf(shape, match.words[0] ?? []);

  function nameAt(text: string, start: number, before: RequestToken | undefined): Found | undefined {
    const item = known.at(text, start);
    const member = members.at(text, start);
    if (member && member.end >= (item?.end ?? 0)) return { kind: "member", member: member.named, end: member.end };
    // A name of digits alone is a number, unless it is called an item or heads the line.
    const isNumber = item && /^[\d.]+$/.test(item.named) && before?.kind !== "noun" && text[item.end] !== ":";
    if (!item || isNumber) return undefined;
    // A few capitals after a known name make another name.
    const [suffix] = /^ (?!DB)[A-Z][A-Z\d]{0,2}(?![A-Za-z\d])/.exec(text.slice(item.end, item.end + 6)) ?? [];
    const next = item.end + 1;
    if (
      !suffix ||
      known.at(text, next) ||
      members.at(text, next) ||
      labelAt(text, next) ||
      keywordAt(text, next)?.sense === "pause"
    )
      return { kind: "item", name: item.named, end: item.end };
    return { kind: "name", name: text.slice(start, item.end) + suffix, end: item.end + suffix.length };
  }

  function labelAt(text: string, start: number): Found | undefined {
    const found = labels.flatMap(([pattern, meaning]): Found[] => {
      const written = matchStickyAt(pattern, text, start);
      return written ? [{ ...meaning, end: start + written.length }] : [];
    });
    return longest(found);
  }

  /**
   * Finds a range of a band. "From 240 to 245" and "t > 40 to 245" parse as ranges too, but their last number is a new
   * value.
   */
  function rangeAt(text: string, start: number): Found | undefined {
    const between = matchStickyAt(BETWEEN, text, start);
    const spanned = between && ranges.whole(between.replace(/^between (.*) and /i, "$1 ~ "));
    const isOfBands = spanned && !(spanned.lower && fitsAnyQuantity(spanned.lower.amount, shape));
    if (between && isOfBands) return { kind: "range", range: spanned, end: start + between.length };
    const found = /^(?:from|to|and|[-,&+])/i.test(text.slice(start, start + 4)) ? undefined : ranges.at(text, start);
    if (!found) return undefined;
    const { lower, upper } = found.range;
    const written = text.slice(start, found.end);
    const isValue = upper && fitsAnyQuantity(upper.amount, shape);
    const isReversed = lower && upper && firstReading(lower.amount) >= firstReading(upper.amount);
    const isSpanOfValues = isValue && lower && fitsAnyQuantity(lower.amount, shape) && /^[\d.,]+ ?[-~]/.test(written);
    const isPair = /(?<!up) to /i.test(written) && (isValue || (/^\d/.test(written) && LIMIT.test(text)));
    const isOfValues = [lower, upper].some((bound) => bound?.amount.unit && !isLengthUnit(bound.amount.unit.name));
    if (!isReversed && !isPair && !isSpanOfValues && !isOfValues) return { kind: "range", ...found };
    const joint = [...written.matchAll(JOINT)].at(-1);
    return joint && rangeAt(text.slice(0, start + joint.index), start);
  }

  function foundAt(text: string, start: number, before: RequestToken | undefined): Found {
    const citation = matchStickyAt(CITATION, text, start);
    const word = keywordAt(text, start);
    const name = matchStickyAt(NAME_HERE, text, start);
    const label = labelAt(text, start);
    // `Fy2` is Fy in the second band.
    const index =
      before?.kind === "quantity" && before.end === start ? matchStickyAt(INDEX_HERE, text, start) : undefined;
    if (index) return { kind: "ordinal", index: Number(index) - 1, end: start + index.length };
    const isLabel = label && (text[label.end] === " " || matchStickyAt(INDEX_HERE, text, label.end));
    return (
      nameAt(text, start, before) ??
      (citation ? { kind: "citation", end: start + citation.length } : undefined) ??
      (word?.sense === "arrow"
        ? undefined
        : longest([rangeAt(text, start), label?.kind === "ordinal" ? label : undefined])) ??
      numberAt(text, start) ??
      longest([
        label,
        word && { kind: word.sense, end: word.end },
        unitAt(text, start),
        name && !isLabel ? { kind: "name", name, end: start + name.length } : undefined,
      ]) ?? { kind: "unknown", end: start + (matchStickyAt(UNKNOWN_HERE, text, start)?.length ?? 1) }
    );
  }

  return (sentence) => {
    const tokens: RequestToken[] = [];
    for (let start = 0; start < sentence.length; ) {
      if (sentence[start] === " ") {
        start++;
        continue;
      }
      const found = foundAt(sentence, start, tokens.at(-1));
      tokens.push({ ...found, start, text: sentence.slice(start, found.end) });
      start = found.end;
    }
    return tokens;
  };
}

export function tokensOfKind<Wanted extends RequestTokenKind>(
  tokens: readonly RequestToken[],
  ...kinds: Wanted[]
): RequestTokenOf<Wanted>[] {
  return tokens.filter((token): token is RequestTokenOf<Wanted> => (kinds as RequestTokenKind[]).includes(token.kind));
}

export function hasToken(tokens: readonly RequestToken[], ...kinds: RequestTokenKind[]): boolean {
  return tokens.some(({ kind }) => kinds.includes(kind));
}

/** Builds the patterns for the recipe's labels, each with its meaning. `subjects` are the words for the material. */
function labelsOf(shape: ValuesShape, subjects: readonly string[]): [RegExp, RequestTokenMeaning][] {
  const anyOf = (labels: readonly string[]): string =>
    labels
      .toSorted((one, other) => other.length - one.length)
      .map((label) => escapeRegExp(label).replaceAll(" ", "[ _-]?").replaceAll("'", "'?"))
      .join("|") || "(?!)";
  const noun = `(?:${anyOf([...(shape.items?.labels ?? []), ...subjects])})(?:e?s)?`;
  const over = `(?:${anyOf(shape.bands?.over.labels ?? [])})(?:e?s)?`;
  const band = `(?:${over} ?)?(?:bands?|ranges?|구간)`;
  const all = `(?:${REQUEST_KEYWORDS.all}|any) ?(?:(?:of )?(?:the|its) )?`;
  const sources: [string, RequestTokenMeaning][] = [
    ...Object.entries(quantitiesOf(shape)).map(([key, { labels }]): [string, RequestTokenMeaning] => [
      anyOf([key, ...labels]),
      { kind: "quantity", key },
    ]),
    ...Object.entries(shape.fields)
      .filter(([, field]) => field.type === "item")
      .map(([key, { labels }]): [string, RequestTokenMeaning] => [
        anyOf(labels) + (key === "default" ? "|defaults|(?:start|open)s? with|pre-?select(?:ed)?" : ""),
        { kind: "field", key },
      ]),
    [over, { kind: "over" }],
    [noun, { kind: "noun" }],
    [`${all}${noun}(?: ${noun})?|${noun} ?(?:전체|모두|전부)`, { kind: "allItems" }],
    [`${all}(?:${band}|${over})`, { kind: "allBands" }],
    [`(?:last|마지막) ?${band}`, { kind: "ordinal", index: -1 }],
    ...ORDINALS.map((words, index): [string, RequestTokenMeaning] => [
      `(?:${words}) ?(?:번째 ?)?${band}|band ${index + 1}(?![\\d.,]?\\d| ?[<≤~])`,
      { kind: "ordinal", index },
    ]),
  ];
  return sources.map(([source, meaning]) => [keywordPattern(source, "y"), meaning]);
}

function numberAt(text: string, start: number): Found | undefined {
  const digits = matchStickyAt(NUMBER_HERE, text, start);
  const amount = digits && parseAmount(digits);
  if (!digits || !amount) return undefined;
  const unit = unitAt(text, start + digits.length);
  return { kind: "number", amount: { ...amount, unit: unit?.unit }, end: unit?.end ?? start + digits.length };
}

function unitAt(text: string, start: number): (Found & { kind: "unit" }) | undefined {
  const found = matchStickyAt(UNIT_HERE, text, start) ?? "";
  const written = found.includes("(") ? found : found.replace(/\)$/, "");
  const name = written.replace(/^ ?\((.*)\)$/, "$1").trim();
  // "in" is far more often a word, and a lone letter a label.
  const isWord =
    /^[A-Za-z]$/.test(name) ||
    (/^in$/i.test(written.trim()) && /^ \S/.test(text.slice(start + written.length, start + written.length + 2)));
  const isQuote = name === '"' && !/\d/.test(text.charAt(start - 1));
  const unit = isWord || isQuote || name.includes("(") ? undefined : parseUnit(name);
  return unit && { kind: "unit", unit, end: start + written.length };
}

function firstReading({ readings }: Amount): number {
  return readings[0]?.value ?? 0;
}

/** Returns the longest match, or the first of equally long ones. */
function longest(found: readonly (Found | undefined)[]): Found | undefined {
  return found.reduce((best, each) => (each && each.end > (best?.end ?? 0) ? each : best), undefined);
}
