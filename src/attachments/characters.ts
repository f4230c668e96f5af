import { normalizeUnicode } from "../base/unicode.ts";

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺";

/**
 * Normalizes Unicode variants of digits, signs and spaces to one form each. Plain NFKC would turn 10⁵ into 105 and 1½
 * into 11/2.
 */
export function normalizeCharacters(text: string): string {
  return normalizeUnicode(text.replace(/\p{Cf}/gu, ""))
    .replace(
      /[⁰¹²³⁴-⁹⁻⁺]+/g,
      (run) => `^${[...run].map((sign) => "0123456789-+"[SUPERSCRIPTS.indexOf(sign)]).join("")}`,
    )
    .replace(/ ?[¼-¾⅐-⅞]/g, (fraction) => ` ${fraction.trim().normalize("NFKC")}`)
    .replace(/[\uff01-\uff5e\u3380-\u33df\u2080-\u209c℃℉]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[⁄∕]/g, "/")
    .replace(/[−‐‑‒–]/g, "-")
    .replace(/[∼〜]/g, "~")
    .replaceAll("⁾", ")")
    .replace(/[≦⩽]/g, "≤")
    .replace(/[≧⩾]/g, "≥")
    .replace(/[‘’′ʼ]/g, "'")
    .replace(/\p{Zs}/gu, " ");
}
