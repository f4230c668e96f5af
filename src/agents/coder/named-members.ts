import { unescapeMarkdown } from "../../base/markdown/unescape.ts";
import type { MemberNames } from "../../domain/change-tester.ts";
import type { Ticket } from "../../domain/ticket.ts";

/** A name in backticks or quotes, a run of words that start with a capital or a digit, or one word. */
const NAME = /[`"“']([^`"”'\n]{1,80})[`"”']|((?:[A-Z\d][\w+#.-]{0,40} ){0,3}[A-Z\d][\w+#.-]{0,40})|(\w[\w+#.-]{0,79})/y;

/** Each pattern ends where a name begins. */
const NEW = [
  /^\W{0,9}(?:add|support|register) (?:(?:a )?support (?:for|of) )?(?:(?:the|an?) )?(?:new \w{1,30}[:,]? )?/gi,
  /(?<![\w+#.-])(?=[\w+#.-]{1,80} ?(?:[가-힣]{1,10} ){0,2}추가)/g,
];
const SIBLING = [
  /\b(?:like|similar to|modell?ed (?:on|after)|same (?:way )?as|as for|sibling):? (?:the )?(?:existing )?/gi,
  /(?<![\w+#.-])(?=[\w+#.-]{1,80} ?(?:[가-힣]{1,10} ?)?(?:처럼|[와과] ?(?:같이|같은|동일)))/g,
];

/**
 * Finds the new member in a ticket's summary and its possible siblings anywhere in it, as in "Add TOML, like YAML".
 * The newest comment comes first. Whether a sibling is one is for the code to tell.
 */
export function namedMembers({ summary, description, comments }: Ticket): MemberNames[] {
  const [name] = namesAfter(NEW, summary);
  const texts = [...comments.map(({ body }) => body).reverse(), summary, description];
  const siblings = new Set(texts.flatMap((text) => namesAfter(SIBLING, unescapeMarkdown(text))));
  return name ? [...siblings].filter((sibling) => sibling !== name).map((sibling) => ({ name, sibling })) : [];
}

function namesAfter(patterns: readonly RegExp[], text: string): string[] {
  return patterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .flatMap(({ index, 0: lead }) => {
      NAME.lastIndex = index + lead.length;
      const [, quoted, capitalized, word] = NAME.exec(text) ?? [];
      return quoted ?? (capitalized ?? word)?.replace(/\.(?: .*)?$/, "") ?? [];
    });
}
