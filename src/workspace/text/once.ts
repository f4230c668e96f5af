/** Computes each key's value once. A failure is forgotten, since a read that failed may succeed later. */
export function oncePerKey<T>(compute: (key: string) => Promise<T>): (key?: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (key = "") => {
    let value = known.get(key);
    if (!value) {
      value = compute(key);
      known.set(key, value);
      value.catch(() => known.delete(key));
    }
    return value;
  };
}
