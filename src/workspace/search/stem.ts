const SHORTEST_STEM = 3;

/** Each step takes off the first ending that fits and leaves a stem. */
const STEPS: readonly (readonly (readonly [RegExp, string])[])[] = [
  [
    [/ie[sd]$/, "y"],
    [/(?<![sui])s$/, ""],
  ],
  [
    [/ification$/, "ify"],
    [/i[sz](?:ation|ing|ed|er|e)$/, "iz"],
    [/(?<=...)at(?:ion|or|ing|ed|e)$/, ""],
    [/(?<=[st])ion$/, ""],
    [/(?<=[aeiouy].*)(?:ing|(?<!e)ed|(?<=....)(?:er|ly|ment|able))$/, ""],
  ],
  [[/e$/, ""]],
  [[/([^aeious])\1$/, "$1"]],
];

/** Gives the English forms of a word one spelling: parse, parses, parsed, parser and parsing are all `pars`. */
export function stem(word: string): string {
  let current = word;
  for (const step of STEPS) {
    const [ending, replacement = ""] = step.find(([pattern]) => pattern.test(current)) ?? [];
    const shorter = ending ? current.replace(ending, replacement) : current;
    if (shorter.length >= SHORTEST_STEM) current = shorter;
  }
  return current;
}
