import type { FileDifference } from "../../src/gate/difference.ts";
import { diffTexts } from "../../src/workspace/diff/file-comparison.ts";

/** A changed text file as the gate's checks take it, made without git. */
export function changed(path: string, old: string | undefined, now: string, movedFrom?: string): FileDifference {
  const side = (text: string) => ({ text, encoding: "utf-8", bom: false, lineEnds: "lf" }) as const;
  const entry = (text: string) => ({ mode: "100644", blob: text, size: text.length });
  return {
    path,
    movedFrom,
    before: old === undefined ? undefined : entry(old),
    after: entry(now),
    oldText: old === undefined ? undefined : side(old),
    newText: side(now),
    ...diffTexts(old ?? "", now),
  };
}
