import { code, literal, type Markdown } from "../../../../domain/markdown.ts";
import { type Fact, newest, only } from "../facts.ts";
import { nameKey } from "../notation/characters.ts";
import { type Field, type Shape, titleOf } from "../shape.ts";
import { type Finding, quote } from "./findings.ts";
import { cited, weightOfOverride } from "./value.ts";

const LONGEST_TEXT = 200;

type Report = (finding: Finding) => void;

/** An optional field that is not given is its default, or empty. */
export function settleFields(
  shape: Shape,
  facts: readonly Fact[],
  names: readonly string[],
  report: Report,
): Record<string, string> {
  const choices = Object.values(shape.fields).filter((field) => field.type === "item").length;
  return Object.fromEntries(
    Object.entries(shape.fields).map(([key, field]) => {
      const given = only("field", facts).filter((fact) => fact.key === key);
      const answers = field.type === "item" && choices === 1 ? bareAnswer(key, given, facts, names) : [];
      return [key, settleField(field, [...given, ...answers], names, report)];
    }),
  );
}

/** A comment that is only a name answers a choice that was still open. */
function bareAnswer(
  key: string,
  given: readonly Fact<"field">[],
  facts: readonly Fact[],
  names: readonly string[],
): Fact<"field">[] {
  const latest = newest(given);
  const chosen = new Set(latest.map((fact) => itemNamed(fact.text, names)));
  if (chosen.size === 1 && !chosen.has(undefined)) return [];
  return only("name", facts)
    .filter((fact) => itemNamed(fact.name, names) !== undefined)
    .map(({ name, source, at }) => ({ kind: "field", key, text: name, source, at }));
}

function settleField(field: Field, given: readonly Fact<"field">[], names: readonly string[], report: Report): string {
  const label = literal(titleOf(field));
  const answer = `${titleOf(field)}: …`;
  const meant = (fact: Fact<"field">): string => (field.type === "item" && itemNamed(fact.text, names)) || fact.text;
  const [winner, ...others] = newest(given);
  if (!winner) {
    if (field.default !== undefined || field.optional) return field.default ?? "";
    report({ weight: "missing", text: `${label} is missing.${hintFor(field, names)}`, answer });
    return "";
  }
  const rival = others.find((fact) => meant(fact) !== meant(winner));
  const problem = rival
    ? `is both ${cited(winner)} and ${cited(rival)}. Which is right?`
    : problemWith(winner.text, field, names);
  if (problem) report({ weight: "question", text: `${label} ${problem}`, answer });
  const older = given.findLast((fact) => fact.at < winner.at && meant(fact) !== meant(winner));
  if (older)
    report({
      weight: weightOfOverride(winner, older),
      text: `${label} is ${cited(winner)}, which overrides ${cited(older)}.`,
    });
  return meant(winner);
}

function problemWith(text: string, field: Field, names: readonly string[]): Markdown | undefined {
  if (/[\p{C}\p{Zl}\p{Zp}\ufffd]/u.test(text)) return "holds a control character or a damaged one. Type it again.";
  if (text.length > LONGEST_TEXT) return `is longer than ${LONGEST_TEXT} characters.`;
  const unfit = `is ${quote(text)}, which`;
  if (text.includes("…")) return `${unfit} is not filled in.`;
  if (field.type === "item" && names.length > 0 && !itemNamed(text, names))
    return `${unfit} is not being added.${hintFor(field, names)}`;
  if (field.type === "number" && !/^-?(?:0|[1-9]\d*)(?:\.\d+)?$|^0x[\da-f]+$/i.test(text)) {
    return `${unfit} is not a plain number such as 1250 or 0.5.`;
  }
  if (field.pattern !== undefined && !new RegExp(`^(?:${field.pattern})$`, "u").test(text)) {
    return `${unfit} does not have the form ${code(field.pattern)}.${hintFor(field, names)}`;
  }
  return undefined;
}

function hintFor(field: Field, names: readonly string[]): Markdown {
  if (field.type === "item" && names.length > 0) return ` Which of ${names.map(literal).join(", ")} is it?`;
  return field.example === undefined ? "" : ` An example is ${code(field.example)}.`;
}

function itemNamed(text: string, names: readonly string[]): string | undefined {
  return names.find((name) => nameKey(name) === nameKey(text));
}
