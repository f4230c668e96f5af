import { skipSpace } from "../blank.ts";
import type { NamedSpan } from "../definition.ts";
import { pastClosing } from "./brackets.ts";

/** A macro with the word TEST in its name, as in GoogleTest, Catch, doctest, Boost and Visual Studio, or a part of a test. */
const TEST_MACRO = /\b((?:[A-Z]+_)*(?:TEST(?:_[A-Z]+)*|SCENARIO|SECTION|SUBCASE|GIVEN|WHEN|THEN))\s*\(/g;
const SUITE_MACRO = /_(?:SUITE|CLASS|GROUP)$/;
const LONGEST_ARGUMENTS = 2000;

/** Finds the blocks that test macros open. `code` is `text` with its comments and the insides of its strings blanked. */
export function findTestMacros(text: string, code: string): NamedSpan[] {
  return [...code.matchAll(TEST_MACRO)].flatMap(({ 0: head, 1: macro = "", index: start }) => {
    const open = start + head.length;
    const close = pastClosing(code, open - 1, open + LONGEST_ARGUMENTS);
    const body = close === undefined ? -1 : skipSpace(code, close);
    const end = code.charAt(body) === "{" ? pastClosing(code, body) : undefined;
    if (close === undefined || end === undefined) return [];
    const inside = code.slice(open, close - 1);
    const quoted = /"([^"]*)"/.exec(inside);
    const title = quoted && text.slice(open + quoted.index + 1, open + quoted.index + quoted[0].length - 1);
    const names = inside.match(/\w+/g) ?? [macro];
    // GoogleTest names a suite and then a test. Boost names the test and then its fixture.
    const name = title ?? names.slice(0, macro.includes("_CASE") ? 1 : 2).join(".");
    return { name, kind: SUITE_MACRO.test(macro) ? "suite" : "test", start, end };
  });
}
