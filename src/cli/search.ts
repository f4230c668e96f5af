import type { Embedder } from "../domain/embedder.ts";
import type { CodeSearch } from "../workspace/search/search.ts";

export interface LazySearch {
  search(): Promise<CodeSearch>;
  close(): Promise<void>;
}

/** Its threads and libraries start on first use, which a material ticket never comes to. */
export function lazySearch(cacheDir: string, embedder: () => Promise<Embedder | undefined>): LazySearch {
  let opened: Promise<CodeSearch> | undefined;
  async function open(): Promise<CodeSearch> {
    const { openSearch } = await import("../workspace/search/search.ts");
    return openSearch({ cacheDir, embedder: await embedder() });
  }
  return {
    search() {
      opened ??= open();
      return opened;
    },
    close: async () => (await opened?.catch(() => undefined))?.close(),
  };
}
