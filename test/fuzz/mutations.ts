import fc from "fast-check";

/** `AEA_FUZZ_RUNS` asks for a long run. */
export function runs(usual: number) {
  return { seed: 1, numRuns: Number(process.env.AEA_FUZZ_RUNS ?? usual) };
}

export function textOf(pieces: readonly string[], most: number) {
  return fc.array(fc.constantFrom(...pieces), { maxLength: most, size: "max" }).map((parts) => parts.join(""));
}

/** One of the samples after a few edits, each of which puts in pieces, or drops, doubles or moves a stretch. */
export function mutationsOf(samples: readonly string[], pieces: readonly string[]) {
  const place = fc.noBias(fc.nat(99_999));
  const edit = fc.record({
    kind: fc.constantFrom("insert", "replace", "drop", "double", "move"),
    at: place,
    to: place,
    length: fc.constantFrom(1, 1, 2, 5, 30),
    added: textOf(pieces, 2),
  });
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((text, { kind, at, to, length, added }) => {
      const start = at % (text.length + 1);
      const [before, stretch, after] = [
        text.slice(0, start),
        text.slice(start, start + length),
        text.slice(start + length),
      ];
      const rest = before + after;
      const target = to % (rest.length + 1);
      return {
        insert: before + added + stretch + after,
        replace: before + added + after,
        drop: rest,
        double: before + stretch + stretch + after,
        move: rest.slice(0, target) + stretch + rest.slice(target),
      }[kind];
    }, sample),
  );
}
