import type { Deviation } from "../../../domain/expert.ts";
import type { Words } from "../../../domain/language.ts";
import { endOfLine, lineNumber, startOfLine } from "../../../workspace/text/lines.ts";
import { departure } from "../sites/fit.ts";
import type { Entry } from "./entries.ts";

const LONGEST_QUOTE = 160;

/** The sites whose new code has the shape of their template. */
export function shapedSites(entries: readonly Entry[]): string[] {
  return entries
    .filter((entry) => entry.site.template !== undefined && departureOf(entry) === undefined)
    .map(({ site }) => site.name);
}

/** Reading values back does not see what the code does with them. A site that has lost its shape may do anything. */
export function changedLogic(entries: readonly Entry[], shaped: readonly string[], t: Words): Deviation[] {
  return entries.flatMap((entry) => {
    const { site, source } = entry;
    const offset = shaped.includes(site.name) ? departureOf(entry) : undefined;
    if (offset === undefined) return [];
    const written = source.code.slice(startOfLine(source.code, offset), endOfLine(source.code, offset));
    const quoted = written.replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE);
    return {
      subject: t({ en: `The logic of ${site.name}`, ko: `${site.name}의 로직` }),
      inCode: t({ en: `changed at "${quoted}"`, ko: `"${quoted}"에서 변경됨` }),
      path: source.path,
      line: lineNumber(source.text, offset),
    };
  });
}

function departureOf({ site, source, code }: Entry): number | undefined {
  return departure(site, source.path, code);
}
