import { groupBy } from "../../base/collections.ts";
import { keyOf, NUMBER, negated, wordsIn } from "./number-tokens.ts";

/** The numbers that people wrote, and what they said of each. */
export interface GivenNumbers {
  /** For each key, the last of the sources that gives it. */
  readonly lastSource: ReadonlyMap<string, number>;
  /** Such as "from 240 to 245". */
  readonly changes: readonly GivenChange[];
  /** For each word, the keys of the numbers that it leads up to, as "Fy" does in "Fy is 245". */
  readonly labelled: ReadonlyMap<string, ReadonlySet<string>>;
}

interface GivenChange {
  readonly from: Mention;
  readonly to: Mention;
}

export interface Mention {
  readonly text: string;
  /** Where a number can be read in two ways, as `1,500` can, both count. */
  readonly keys: readonly string[];
  /** The index of its text among the sources, which come oldest first. */
  readonly source: number;
  readonly start: number;
  readonly end: number;
}

const WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
/** Each way to write a number, and how to read it. People also write `245MPa`, `v2`, `py3.14` and `100x200`. */
const READINGS: readonly (readonly [RegExp, (found: RegExpMatchArray) => string[]])[] = [
  [
    new RegExp(String.raw`(?:(?<![A-Za-z\d])|(?<=\bv|\dx)|(?<=[a-z])(?=\d+\.\d))(?:${NUMBER})`, "g"),
    // A version such as 4.17 may be written out as 4.17.0.
    ([number]) =>
      /^\d+(?:\.\d+)?$/.test(number) ? [number, number + (number.includes(".") ? ".0" : ".0.0")] : [number],
  ],
  [
    /\b\d{1,3}(?:[, .\u00a0\u202f]\d{3}){1,6}(?:[.,]\d+)?(?!\d)/g,
    ([number]) => [number.replace(/[^\d.]/g, ""), number.replace(/[^\d,]/g, "").replace(",", ".")],
  ],
  [/\b\d+,\d+/g, ([number]) => [number.replace(",", ".")]],
  [/(?<!\d)(\d+(?:\.\d+)?) ?(?:%|per ?cent)/g, ([, number]) => [`${number}e-2`]],
  [/(?<!\d)(\d+(?:\.\d+)?) ?[x×*·] ?10\^([-+]?\d+)/g, ([, number, exponent]) => [`${number}e${exponent}`]],
  [new RegExp(String.raw`\b(?:${WORDS.join("|")})\b`, "gi"), ([word]) => [`${WORDS.indexOf(word.toLowerCase())}`]],
];
/** A dash after a word or a number is a hyphen or a range, and one before a space is a bullet. */
const MINUS = /(?:(?<![A-Za-z\d)\]%-])[-–]|− ?|(?:\bminus|\bnegative|마이너스) )$/i;
const EITHER_SIGN = /(?:±|\+\/?-) ?$/;
const UNIT = String.raw`^ ?[^\s\d]{0,8}?[,.;]? ?`;
/** What stands between an old value and its new one, and between a new value and its old one. */
const BECOMES = new RegExp(
  `${UNIT}(?:[-=]+>|[→⇒]|에서|대신|[을를]|[이가] 아니라|(?:wrong[,.:;]? )?(?:but |and )?(?:it )?(?:should|must) be|becomes|now) ?[-−v]?$`,
  "i",
);
const TO = new RegExp(`${UNIT}(?:to|with|by) [-−v]?$`, "i");
const FROM = /\b(?:from|change|replace) [-−v]?$/i;
const REPLACES = new RegExp(String.raw`${UNIT}\(?(?:instead of|rather than|not|was|from|currently|기존) [-−v]?$`, "i");
/** In "t ≤ 16 → 245" and "16 mm should be 245", the first number says where the second holds. */
const BOUND = /(?:[<>≤≥~]=?|\d ?-|\b(?:up to|over|under|above|below)) ?$/i;
const CONDITION_UNIT = /^ ?(?:[mc]?m\b|°|℃)/;
const OLD_HEADING = /\b(?:old|before|current|from|was)\b|기존|현재|변경 ?전/i;
const NEW_HEADING = /\b(?:new|after|correct(?:ed)?|to)\b|신규|변경 ?후/i;
const CLAUSE_END = /[,;\n]|\. |\band\b/;
const LONGEST_LABEL = 60;

export function readGivenNumbers(sources: readonly string[]): GivenNumbers {
  const lastSource = new Map<string, number>();
  const changes: GivenChange[] = [];
  const labelled = new Map<string, Set<string>>();
  for (const [source, written] of sources.entries()) {
    const text = tablesAsProse(normalize(written));
    let previous: Mention | undefined;
    for (const mention of mentionsIn(text, source)) {
      for (const key of mention.keys) lastSource.set(key, source);
      // The `000` of `210,000` is a mention too, but it does not stand between that and the next.
      if (previous && mention.start < previous.end) continue;
      const gap = text.slice(Math.max(previous?.end ?? 0, mention.start - LONGEST_LABEL), mention.start);
      for (const word of wordsIn(gap.split(CLAUSE_END).at(-1) ?? ""))
        for (const key of mention.keys) labelled.set(word, (labelled.get(word) ?? new Set<string>()).add(key));
      const change = previous && changeBetween(previous, gap, mention, text);
      if (change && !isCondition(change, text)) changes.push(change);
      previous = mention;
    }
  }
  return { lastSource, changes, labelled };
}

function changeBetween(first: Mention, gap: string, second: Mention, text: string): GivenChange | undefined {
  if (REPLACES.test(gap)) return { from: second, to: first };
  const isChange = BECOMES.test(gap) || (TO.test(gap) && FROM.test(textBefore(text, first.start)));
  return isChange ? { from: first, to: second } : undefined;
}

function isCondition({ from, to }: GivenChange, text: string): boolean {
  const hasUnit = ({ end }: Mention): boolean => CONDITION_UNIT.test(text.slice(end, end + 4));
  return BOUND.test(textBefore(text, from.start).replace(/[-=]+> ?$/, "")) || (hasUnit(from) && !hasUnit(to));
}

function normalize(written: string): string {
  return written
    .replace(/\\(?=[\p{P}\p{S}])|\*\*|`/gu, "")
    .replace(/[０-９．－]/g, (wide) => wide.normalize("NFKC"))
    .replace(/(?<=[\p{L}.])\.(?=\d)/gu, " ");
}

/** Puts each cell of a Markdown table after the names of its row and column, and an old value before its new one. */
function tablesAsProse(text: string): string {
  return text.replace(/(?:^\|.*\n?){2,}/gm, (table) => {
    const [headings = [], ...rows] = table.split("\n").map((row) => row.split("|").map((cell) => cell.trim()));
    const namesIn = (cell = ""): string => cell.match(/(?<![\d.])\p{L}[\p{L}\d_]*/gu)?.join(" ") ?? "";
    const isOld = (column: number): boolean =>
      OLD_HEADING.test(headings[column] ?? "") && NEW_HEADING.test(headings[column + 1] ?? "");
    const cells = rows.flatMap((row) =>
      row.map((cell, column) =>
        isOld(column - 1) ? ` → ${cell}` : `\n${namesIn(row[1])} ${namesIn(headings[column])}: ${cell}`,
      ),
    );
    return `${headings.join("\n")}${cells.join("")}\n`;
  });
}

/** In the order of the text. Readings that start at one place are one mention. */
function mentionsIn(text: string, source: number): Mention[] {
  const readings = READINGS.flatMap(([pattern, read]) =>
    [...text.matchAll(pattern)].map((found) => ({ start: found.index, length: found[0].length, numbers: read(found) })),
  );
  return [...groupBy(readings, ({ start }) => start)]
    .sort(([one], [other]) => one - other)
    .map(([start, group]) => {
      const end = start + Math.max(...group.map(({ length }) => length));
      const before = textBefore(text, start);
      const plain = group.flatMap(({ numbers }) => numbers.map(keyOf));
      const sign = EITHER_SIGN.test(before) ? "±" : MINUS.test(before) ? "-" : "";
      const keys = [...(sign === "-" ? [] : plain), ...(sign === "" ? [] : plain.map(negated))];
      return { text: sign + text.slice(start, end), keys, source, start, end };
    });
}

function textBefore(text: string, offset: number): string {
  return text.slice(Math.max(0, offset - 12), offset);
}
