import { encode } from "../../workspace/encoding/codec.ts";
import { addedLines, type FileDifference } from "../difference.ts";
import type { GateCheck } from "../result.ts";
import { checkFromAlerts, listFirstItems } from "../result.ts";

/**
 * Points out rare Korean syllables that a change adds, and never fails. A model that spells Korean in escapes can
 * miscount, and land on a valid syllable that nobody writes.
 */
export function noteRareHangul(files: readonly FileDifference[]): GateCheck | undefined {
  const places = files.flatMap((file) => {
    const firstLines = new Map<string, number>();
    for (const { number, text } of addedLines(file)) {
      for (const [syllable] of text.matchAll(/[가-힣]/g)) firstLines.set(syllable, firstLines.get(syllable) ?? number);
    }
    return [...firstLines]
      .filter(([syllable]) => isRare(syllable) && !file.oldText?.text.includes(syllable))
      .map(([syllable, line]) => `${syllable} (${file.path}, line ${line})`);
  });
  return checkFromAlerts("Rare Hangul", places.length > 0 ? [`Check the spelling of ${listFirstItems(places)}.`] : []);
}

/**
 * Whether a syllable is outside KS X 1001, which holds the 2,350 in common use. CP949 gives each of the others a byte
 * below A1.
 */
function isRare(syllable: string): boolean {
  return encode(syllable, "cp949").some((byte) => byte < 0xa1);
}
