import type { Source } from "../sites/source.ts";
import { textsOf, type Values, type Variables } from "../variables.ts";
import { type Entry, wordsOf } from "./entries.ts";

/**
 * The variables with the names that the code has now. A name that has left every site was renamed to the first new
 * identifier that all of its sites share.
 */
export function followRenames(variables: Variables, entries: readonly Entry[], base: readonly Source[]): Variables {
  const sites = entries.map((entry) => ({ mentions: entry.site.mentions, words: wordsOf(entry) }));
  const mentioned = [...new Set(sites.flatMap((site) => site.mentions))];
  const spoken = new Set(mentioned.flatMap((variable) => textsOf(variables, variable)));
  const isFree = (word: string): boolean =>
    /^\D/.test(word) && !spoken.has(word) && !base.some((file) => file.words().has(word));

  const renames = new Map<string, string>();
  const surestFirst = mentioned
    .map((variable) => ({ variable, users: sites.filter((site) => site.mentions.includes(variable)) }))
    .sort((one, other) => other.users.length - one.users.length);
  for (const { variable, users } of surestFirst) {
    for (const name of textsOf(variables, variable)) {
      if (users.some((site) => site.words.has(name))) continue;
      const renamed = [...(users[0]?.words ?? [])].find(
        (word) => isFree(word) && users.every((site) => site.words.has(word)),
      );
      if (renamed === undefined) continue;
      renames.set(name, renamed);
      spoken.add(renamed);
    }
  }

  const renamedIn = (values: Values): Values =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, renames.get(String(value)) ?? value]));
  return {
    top: renamedIn(variables.top),
    items: variables.items.map((item) => ({ ...item, values: renamedIn(item.values) })),
  };
}
