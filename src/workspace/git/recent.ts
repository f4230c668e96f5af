import { lastUsed } from "../text/last-used.ts";

export type Recent<T> = (key: string, make: () => Promise<T>) => Promise<T>;

/** Remembers the values used last, up to a total weight. A failure is not remembered. */
export function recent<T>(limit: number, weigh: (value: T) => number): Recent<T> {
  const making = new Map<string, Promise<T>>();
  const held = lastUsed(limit, weigh);

  return async (key, make) => {
    const known = held.get(key);
    if (known !== undefined) return known;
    const value =
      making.get(key) ??
      make()
        .then((made) => held.add(key, made))
        .finally(() => making.delete(key));
    making.set(key, value);
    return value;
  };
}
