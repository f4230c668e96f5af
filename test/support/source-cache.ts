import type { SourceCache } from "../../src/domain/context-source.ts";

/** Nothing in it expires. */
export function memoryCache(): SourceCache {
  const kept = new Map<string, unknown>();
  return {
    async remember(name, _lifeMs, schema, make) {
      if (!kept.has(name)) kept.set(name, await make());
      return schema.parse(kept.get(name));
    },
  };
}
