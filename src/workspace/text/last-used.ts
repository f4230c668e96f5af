export interface LastUsed<T> {
  get(key: string): T | undefined;
  /** Gives the value back. */
  add(key: string, value: T): T;
}

const ENTRY_OVERHEAD = 500;

/** Holds the values that were used last, up to a total weight. */
export function lastUsed<T>(limit: number, weigh: (value: T, key: string) => number): LastUsed<T> {
  const held = new Map<string, T>();
  let weight = 0;

  function drop(key: string): void {
    const value = held.get(key);
    if (held.delete(key)) weight -= weigh(value as T, key);
  }

  return {
    get(key) {
      const value = held.get(key);
      if (value !== undefined && held.delete(key)) held.set(key, value);
      return value;
    },
    add(key, value) {
      drop(key);
      held.set(key, value);
      weight += weigh(value, key);
      for (const oldest of held.keys()) {
        if (weight <= limit) break;
        drop(oldest);
      }
      return value;
    },
  };
}

/**
 * For what follows from a text alone, with up to `limit` characters of such texts kept.
 * A job meets the same few files many times: when it plans, edits and reads back, and again at the gate.
 */
export function byContent<T>(limit: number): (content: string, compute: () => T) => T {
  const held = lastUsed<T>(limit, (_, content) => content.length + ENTRY_OVERHEAD);
  return (content, compute) => held.get(content) ?? held.add(content, compute());
}
