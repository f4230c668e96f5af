export type Recent<T> = (key: string, make: () => Promise<T>) => Promise<T>;

/** Remembers the values used last, up to a total weight. A failure is not remembered. */
export function recent<T>(limit: number, weigh: (value: T) => number): Recent<T> {
  const making = new Map<string, Promise<T>>();
  const held = new Map<string, T>();
  let weight = 0;

  function hold(key: string, value: T): T {
    held.set(key, value);
    weight += weigh(value);
    for (const [oldKey, oldValue] of held) {
      if (weight <= limit) break;
      held.delete(oldKey);
      weight -= weigh(oldValue);
    }
    return value;
  }

  return async (key, make) => {
    const known = held.get(key);
    if (known !== undefined) {
      held.delete(key);
      held.set(key, known);
      return known;
    }
    const value =
      making.get(key) ??
      make()
        .then((made) => hold(key, made))
        .finally(() => making.delete(key));
    making.set(key, value);
    return value;
  };
}
