import { Refusal } from "../../../../domain/errors.ts";
import { literal } from "../../../../domain/markdown.ts";
import { type Fact, grouped, newest, only } from "../facts.ts";
import { latinised, nameKey } from "../notation/characters.ts";
import { type Shape, titleOf } from "../shape.ts";
import { LONGEST_NAME } from "../statements/vocabulary.ts";
import { type Finding, quote } from "./findings.ts";

const MOST_ITEMS = 500;

/** The items to add, in the ticket's order and spelling: its newest list or, with no list, those that have values. */
export function settleNames(
  facts: readonly Fact[],
  items: NonNullable<Shape["items"]>,
  report: (finding: Finding) => void,
): string[] {
  const listLabel = items.listLabels[0] ?? "";
  const form = `${listLabel}: …, …`;
  const mentions = grouped(
    only("value", facts).filter((fact) => fact.item !== undefined),
    (fact) => nameKey(fact.item ?? ""),
  );
  const [list, ...rivals] = newest(only("list", facts));
  const written = list?.names ?? [...mentions.values()].map(([first]) => first?.item ?? "");
  const byKey = grouped(written, nameKey);
  const names = [...byKey.values()].map(([name = ""]) => name);
  const ask = (text: string, item?: string): void => report({ weight: "question", text, item, answer: form });

  if (names.length === 0)
    report({ weight: "missing", text: `${literal(listLabel)} is missing: what should be added?`, answer: form });
  if (written.length > MOST_ITEMS)
    throw new Refusal(`One ticket can add ${MOST_ITEMS} entries, and this one has more. Split it.`);
  const rival = rivals.find((other) => other.names.map(nameKey).sort().join() !== written.map(nameKey).sort().join());
  if (rival)
    ask(`There are two lists: ${quote(written.join(", "))} and ${quote(rival.names.join(", "))}. Which is right?`);
  for (const [name = "", ...twins] of byKey.values()) {
    if (twins.length > 0)
      ask(`It stands twice in the ${literal(listLabel)}. Is one of them meant to be another?`, name);
    if (name.length > LONGEST_NAME || /[\p{C}\ufffd]/u.test(name))
      ask(`${quote(name.replace(/\p{C}/gu, "?"))} is too long for a name, or holds a control character.`);
  }
  for (const [key, own] of mentions) {
    const [name] = byKey.get(key) ?? [];
    const last = own.at(-1);
    if (name !== undefined)
      reportLookAlikes(
        name,
        own.map((fact) => fact.item ?? ""),
        report,
      );
    else if (last && list && isWithdrawn(last, list, facts)) {
      report({
        weight: "note",
        item: last.item,
        text: `Not added, because the ${literal(listLabel)} in ${list.source.title} does not have it.`,
      });
    } else
      ask(
        `It has values, but the ${literal(listLabel)} does not have it. Is it misspelt, or should this ${literal(titleOf(items).toLowerCase())} be added?`,
        last?.item,
      );
  }
  return names;
}

/** Left out by a later list, or a slip in a comment that a later comment made good. */
function isWithdrawn(mention: Fact<"value">, list: Fact<"list">, facts: readonly Fact[]): boolean {
  if (list.at > mention.at) return true;
  const isRestated = (fact: Fact<"value">): boolean =>
    fact.at > mention.at && fact.key === mention.key && fact.text === mention.text;
  return mention.source.kind === "comment" && only("value", facts).some(isRestated);
}

function reportLookAlikes(name: string, spellings: readonly string[], report: (finding: Finding) => void): void {
  const pattern = (text: string): string => text.replace(/[\p{ASCII}]/gu, "");
  if (spellings.some((spelling) => pattern(spelling) !== pattern(name))) {
    report({
      weight: "note",
      item: name,
      text: "Also written with Cyrillic or Greek letters that look like Latin ones. The spellings were taken as one name.",
    });
  } else if (latinised(name) !== name) {
    report({
      weight: "note",
      item: name,
      text: "The name has Cyrillic or Greek letters that look like Latin ones. They were kept.",
    });
  }
}
