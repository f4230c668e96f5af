/**
 * For processes that live no longer than a few tests. V8 would spend a quarter of their processor time on optimising code
 * that is about to be thrown away, so these leave it only the hottest JavaScript. The demo, the chaos run, the benchmarks
 * and the installed package run without them.
 */
export const SHORT_LIVED = [
  "--liftoff-only",
  // Later versions of V8 refuse this flag, and have a cheaper compiler for code that is only warm.
  ...(process.version.startsWith("v20.") ? ["--interrupt-budget=1500000"] : []),
];
