import type { Standin } from "../standins/server.ts";

/** Reads that go by POST: a fetch, and a GitHub App's token. */
const READS = /\/git-upload-pack$|\/access_tokens$/;

/** The recorded requests that could have changed something. */
export function writesTo({ standin }: { standin?: Standin }) {
  return (standin?.exchanges ?? [])
    .filter(({ method, url }) => method !== "GET" && method !== "HEAD" && !READS.test(url))
    .filter(({ url, body }) => !(url.endsWith("/graphql") && /^\s*query\b/.test((body as { query: string }).query)))
    .map(({ method, url }) => `${method} ${url}`);
}
