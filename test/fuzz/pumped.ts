import fc from "fast-check";

/** `AEA_FUZZ_RUNS=100000` makes a long run of any fuzz test that uses this. */
export const runs = (usual: number) => ({ seed: 8, numRuns: Number(process.env.AEA_FUZZ_RUNS ?? usual) });

/** Text made of a format's own pieces, with a few strangers among them. */
export function textOf(pieces: readonly string[]) {
  const piece = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...pieces) },
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  return fc.array(piece, { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
}

/** Such text, with a few pieces repeated up to `length`: what makes a careless pattern or a recursion take for ever. */
export function pumpedTextOf(pieces: readonly string[], length: number) {
  const repeated = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
  return fc
    .tuple(fc.oneof(fc.constant(""), textOf(pieces)), repeated, textOf(pieces))
    .map(([start, part, end]) => start + part.repeat(length / part.length) + end);
}
