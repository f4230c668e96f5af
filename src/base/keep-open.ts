export interface OpenResource<T> {
  readonly resource: T;
  close(): Promise<void>;
}

/** Opens a resource that is only offered to a callback, and keeps it open until `close` is called. */
export function keepOpen<T>(
  withResource: (use: (resource: T) => Promise<void>) => Promise<void>,
): Promise<OpenResource<T>> {
  return new Promise((resolve, reject) => {
    const closed: Promise<void> = withResource(
      (resource) =>
        new Promise((release) => {
          resolve({
            resource,
            close() {
              release();
              return closed;
            },
          });
        }),
    );
    closed.catch(reject);
  });
}
