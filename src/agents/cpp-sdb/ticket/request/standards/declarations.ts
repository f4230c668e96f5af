import { escapeRegExp } from "../../../../../base/escape-regexp.ts";
import { isSameFoldedName } from "../../../recipe/spelling.ts";
import { trimValue } from "../../notation/characters.ts";
import type { FieldDeclaration, ValuesShape } from "../../values/shape.ts";
import type { TicketPassage } from "../text/passages.ts";

/** A line such as `Standard: KS22`, `Existing standard: KS22` or `New standard: KS 2022`. */
export interface StandardDeclaration {
  readonly passage: TicketPassage;
  readonly label: string;
  readonly name: string;
  readonly says: "existing" | "new" | undefined;
  /** What else the line holds. */
  readonly rest: string;
}

/** Returns the field that names what a recipe adds, such as "Standard". It is the first that does not name an item. */
export function namingField(shape: ValuesShape): [key: string, field: FieldDeclaration] | undefined {
  return Object.entries(shape.fields).find(([, field]) => field.type !== "item");
}

export function findStandardDeclarations(
  passages: readonly TicketPassage[],
  { labels }: FieldDeclaration,
): StandardDeclaration[] {
  const pattern = new RegExp(
    `^(?:(existing|기존)|(new|신규|새))? ?(${labels.map(escapeRegExp).join("|")}) ?[:=] ?(.+?)((?:[;|]|, (?=[^,:]+:)).*)?$`,
    "i",
  );
  return passages.flatMap((passage): StandardDeclaration[] => {
    const isLine = passage.block.kind === "line" && passage.origin !== "summary" && passage.text.length < 1000;
    const [, existing, fresh, label = "", written = "", rest = ""] = (isLine && pattern.exec(passage.text)) || [];
    const name = trimValue(written.replace(/\.$/, ""));
    if (!/[\p{L}\d]/u.test(name)) return [];
    const says = existing ? "existing" : fresh ? "new" : undefined;
    return [{ passage, label: label.toLowerCase(), name, says, rest: trimValue(rest.slice(1)) }];
  });
}

/**
 * Returns the newest declaration. If a text declares both a new and an existing standard, the existing one only says
 * what the new one follows.
 */
export function newestDeclaration(declarations: readonly StandardDeclaration[]): StandardDeclaration | undefined {
  const at = declarations.reduce((latest, { passage }) => Math.max(latest, passage.at), 0);
  const newest = declarations.filter(({ passage }) => passage.at === at);
  const isAnswer = typeof newest[0]?.passage.origin === "number";
  return (isAnswer ? newest.findLast(({ says }) => says) : newest.find(({ says }) => says !== "existing")) ?? newest[0];
}

const NAME = String.raw`\p{Lu}[^\s,;&()]*(?: \p{Lu}[^\s,;&()]*){0,3}? ?\d[^\s,;&()\p{sc=Hangul}]*`;
const LIST = new RegExp(`(?<![\\p{L}\\d])${NAME}(?:(?:,? (?:and|&|및|/|\\+)|,|[과와]) ${NAME})+`, "u");

/** Parses the names in a text such as "VEGA 2026 and LYRA 2026". Returns none if it has no such list. */
export function parseStandardList(text: string): string[] {
  const [list] = LIST.exec(text.slice(0, 300)) ?? [];
  return list?.split(/(?:,? (?:and|&|및|\/|\+)|,|[과와]) /) ?? [];
}

/** Deduplicates names of standards, keeping the first spelling of each. */
export function distinctStandardNames(names: readonly string[]): string[] {
  const distinct: string[] = [];
  for (const name of names)
    if (distinct.length <= MAX_STANDARDS && !distinct.some((other) => isSameFoldedName(name, other)))
      distinct.push(name);
  return distinct;
}

export const MAX_STANDARDS = 20;
