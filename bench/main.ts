/** Each is loaded only if it is run. */
const BENCHMARKS = new Map<string, () => Promise<void>>([
  ["material", async () => (await import("./material/index.ts")).benchMaterial()],
  ["locate", async () => (await import("./locate/index.ts")).benchLocate()],
]);

const names = process.argv.slice(2);
const unknown = names.filter((name) => !BENCHMARKS.has(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(" or ")}. These exist: ${[...BENCHMARKS.keys()].join(", ")}.`);
  process.exitCode = 2;
} else {
  for (const name of names.length > 0 ? names : BENCHMARKS.keys()) await BENCHMARKS.get(name)?.();
}
