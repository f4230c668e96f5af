/** Each is loaded only if it is run. */
const BENCHMARKS = new Map<string, () => Promise<void>>([
  ["material", async () => (await import("./material/index.ts")).benchMaterial()],
  ["locate-accuracy", async () => (await import("./locate/index.ts")).benchAccuracy()],
  ["locate-related", async () => (await import("./locate/index.ts")).benchRelated()],
  ["locate-speed", async () => (await import("./locate/index.ts")).benchSpeed()],
  ["locate-memory", async () => (await import("./locate/index.ts")).benchMemory()],
  ["add", async () => (await import("./add.ts")).benchAdd()],
  ["webhooks", async () => (await import("./service/webhooks.ts")).benchWebhooks()],
  ["latency", async () => (await import("./service/latency.ts")).benchLatency()],
  ["workers", async () => (await import("./service/workers.ts")).benchWorkers()],
  ["backlog", async () => (await import("./service/backlog.ts")).benchBacklog()],
  ["idle", async () => (await import("./service/idle.ts")).benchIdle()],
]);

/** `locate` stands for all that start with `locate-`. */
const named = (name: string): string[] => [...BENCHMARKS.keys()].filter((key) => `${key}-`.startsWith(`${name}-`));

const names = process.argv.slice(2);
const unknown = names.filter((name) => named(name).length === 0);
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(" or ")}. These exist: ${[...BENCHMARKS.keys()].join(", ")}.`);
  process.exitCode = 2;
} else {
  for (const name of names.length > 0 ? names.flatMap(named) : BENCHMARKS.keys()) await BENCHMARKS.get(name)?.();
}
