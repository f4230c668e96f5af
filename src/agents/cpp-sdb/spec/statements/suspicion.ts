import { parseAmount } from "../notation/numbers.ts";
import { quantitiesOf, type Shape } from "../shape.ts";
import type { Unread } from "./statement.ts";
import { hasLabel, type Token } from "./tokens.ts";

const OBJECTS =
  /\b(?:(?:should|must)(?: not|n't)? be|instead|wrong|incorrect|typo|swap(?:ped)?|remove|drop|delete|rename)\b|아니|오타|잘못|삭제|제외|대신|바뀌/i;
const AMENDS =
  /\b(?:should|must|correction|actually|mistake|change[ds]?|updated?|replace|make|meant|rather|not)\b|→|->|수정|정정|변경|바꿔/i;

/** What is said of text that was not understood: nothing, unless it seems to be about a value. */
export function suspicionOf(text: string, tokens: readonly Token[], shape: Shape): Unread[] {
  const hasName = tokens.some((token) => token.type === "name" && token.known);
  const hasRange = tokens.some((token) => token.type === "range");
  const hasNumber = hasRange || tokens.some((token) => token.type === "number");
  const numbers = tokens.flatMap((token) => plausibleIn(token, shape));
  const givesValue = (hasLabel(tokens, "value", "over") && hasNumber) || ((hasName || hasRange) && numbers.length > 0);
  const hasSubject = hasName || hasLabel(tokens, "value", "field", "over", "units");
  const amends = AMENDS.test(text);

  const corrects = OBJECTS.test(text) ? hasSubject || numbers.length > 0 : amends && (givesValue || numbers.length > 0);
  if (corrects) return [{ kind: "unread", text, seems: "correction", numbers }];
  const chooses = hasName && hasLabel(tokens, "field");
  const remarks = givesValue || chooses || (amends && hasSubject);
  return remarks ? [{ kind: "unread", text, seems: "remark", numbers }] : [];
}

function plausibleIn(token: Token, shape: Shape): string[] {
  if (token.type !== "number" && token.type !== "range") return [];
  const ranges = Object.values(quantitiesOf(shape)).map((quantity) => quantity.range);
  const fits = (value: number): boolean => ranges.some(([least, greatest]) => value >= least && value <= greatest);
  const numbers = token.type === "number" ? [token.text] : (token.text.match(/\d+(?:\.\d+)?/g) ?? []);
  return numbers.filter((text) => parseAmount(text)?.readings.some(({ value }) => fits(value)));
}
