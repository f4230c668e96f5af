import { parseAmount } from "../notation/numbers.ts";
import { convert, NO_UNIT, parseUnit, sameDimension } from "../notation/units.ts";
import { quantitiesOf, type Shape } from "../shape.ts";
import type { Unread } from "./statement.ts";
import { hasLabel, keysIn, type Token, textsOf, unbracketed } from "./tokens.ts";

const OBJECTS =
  /\b(?:(?:should|must)(?: not|n't)? be|instead|wrong|incorrect|typo|swap(?:ped)?|remove|drop|delete|rename|withdraw|omit|exclude|skip|(?:leave|take) .{0,40}out)\b|아니|오타|잘못|삭제|제외|대신|바뀌|빼|제거|취소/i;
const AMENDS =
  /\b(?:should|must|correction|actually|mistake|change[ds]?|updated?|replace|make|meant|rather|not)\b|→|->|수정|정정|변경|바꿔/i;

/** Takes back what stands near it, with no need to name it. */
export const RETRACTS =
  /\b(?:hold (?:on|off)|on hold|(?:do not|don't) (?:use|add|enter)|withdrawn|superseded|obsolete)\b|보류|폐지|(?:사용|추가|반영)하지 (?:마|말)/i;
/** Takes back what was said before, which code cannot tell from the rest. */
const UNSAYS =
  /\b(?:never ?mind|(?:ignore|disregard|scratch|undo|revert) (?:(?:it|that|this)(?! \w)|(?:my|the) (?:\w+ )?(?:above|comments?|corrections?|tables?|values?|files?|attachments?)))\b|(?:댓글|수정|정정|내용|값|표|파일)[은는을를]? ?(?:무시|취소)/i;
/** Introduces values that may not be the ones to enter. */
export const OTHER_VALUES =
  /\b(?:(?:previous|old|earlier|former|superseded) (?:edition|version|revision|standard|values|table)|for comparison|^for reference)\b|(?:이전|기존|개정 전) ?(?:판|버전|규격|값)|비교용/i;
const LIKENS = /\b(?:same|identical)\b|동일|같(?:습|은|다|음)/i;
const ALSO_ADD = /\balso add\b|\badd\b.{1,80}\b(?:too|as well)\b|도 추가/i;
/** Tells a band from a date or from "over 20 users". */
const SIGN_OR_UNIT = /[<≤>≥~]|\d ?\D{1,2}$/;

/** What is said of text that was not understood: nothing, unless it seems to be about a value. */
export function suspicionOf(text: string, tokens: readonly Token[], shape: Shape): Unread[] {
  const hasName = tokens.some((token) => token.type === "name" && token.known);
  const hasRange = tokens.some((token) => token.type === "range");
  const hasNumber = hasRange || tokens.some((token) => token.type === "number");
  const measures = tokens.filter((token, at) => isMeasure(token, tokens[at + 1], shape)).map((token) => token.text);
  const numbers = [...measures, ...tokens.flatMap((token) => plausibleIn(token, shape))];
  const givesValue =
    (hasLabel(tokens, "value", "over") && hasNumber) ||
    ((hasName || hasRange) && numbers.length > 0) ||
    measures.length > 0;
  const hasSubject = hasName || hasLabel(tokens, "value", "field", "over", "units");
  const amends = AMENDS.test(text);
  const chooses = hasName && hasLabel(tokens, "field");
  const bounds = hasName && textsOf(tokens, "range").some((range) => SIGN_OR_UNIT.test(range));
  const adds = ALSO_ADD.test(text) && tokens.some((token) => token.type === "name");

  if (givesBand(tokens, shape)) return [{ kind: "unread", text, seems: "band", numbers }];
  const objects =
    RETRACTS.test(text) || UNSAYS.test(text) || (OBJECTS.test(text) && (hasSubject || numbers.length > 0));
  if (objects || bounds || adds || (amends && (givesValue || chooses || numbers.length > 0))) {
    return [{ kind: "unread", text, seems: "correction", numbers }];
  }
  const statesField = tokens.some(
    (token, at) => hasLabel([token], "field") && /^(?:is|은|는)$/.test(tokens[at + 1]?.text ?? ""),
  );
  const likens = hasName && LIKENS.test(text) && textsOf(tokens, "name").length > 1;
  const remarks = likens || givesValue || chooses || (statesField && /\d/.test(text)) || (amends && hasSubject);
  if (remarks || namesOtherBandUnit(tokens, shape)) return [{ kind: "unread", text, seems: "remark", numbers }];
  return hasName ? [{ kind: "unread", text, seems: "mention" }] : [];
}

/** A value's label, a bound and another number. To pass over them would leave a band out, or too strong. */
function givesBand(tokens: readonly Token[], { bands }: Shape): boolean {
  const over = parseUnit(bands?.over.unit ?? "");
  const isBound = ({ type, text }: Token, at: number): boolean => {
    if (type === "range") return SIGN_OR_UNIT.test(text);
    const unit = type === "number" && parseUnit(tokens[at + 1]?.text ?? "");
    return Boolean(unit && over && sameDimension(unit, over));
  };
  const hasValue = tokens.some((token, at) => token.type === "number" && !isBound(token, at));
  return hasValue && tokens.some(isBound) && keysIn(tokens).some((key) => bands?.values[key]);
}

/** Bounds stay plausible in the wrong unit, so nothing else would catch "this table is in inches". */
function namesOtherBandUnit(tokens: readonly Token[], { bands }: Shape): boolean {
  const over = parseUnit(bands?.over.unit ?? "");
  return textsOf(tokens, "unit").some((text) => {
    const unit = /^(?:.|in)$/i.test(text) ? undefined : parseUnit(unbracketed(text));
    return unit && over && sameDimension(unit, over) && unit.factor !== over.factor;
  });
}

/** A number whose unit makes it one of the recipe's values, with no need of a label. */
function isMeasure(token: Token, next: Token | undefined, shape: Shape): boolean {
  const unit = token.type === "number" && next?.type === "unit" && parseUnit(unbracketed(next.text));
  if (!unit) return false;
  return Object.values(quantitiesOf(shape)).some(({ unit: name = "", range: [least, greatest] }) => {
    const wanted = parseUnit(name) ?? NO_UNIT;
    const values = (parseAmount(token.text)?.readings ?? []).map(({ value }) => convert(value, unit, wanted));
    return sameDimension(unit, wanted) && values.some((value) => value >= least && value <= greatest);
  });
}

function plausibleIn(token: Token, shape: Shape): string[] {
  if (token.type !== "number" && token.type !== "range") return [];
  const ranges = Object.values(quantitiesOf(shape)).map((quantity) => quantity.range);
  const fits = (value: number): boolean => ranges.some(([least, greatest]) => value >= least && value <= greatest);
  const numbers = token.type === "number" ? [token.text] : (token.text.match(/\d+(?:\.\d+)?/g) ?? []);
  return numbers.filter((text) => parseAmount(text)?.readings.some(({ value }) => fits(value)));
}
