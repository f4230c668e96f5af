import { readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import { EnvHttpProxyAgent, fetch } from "undici";
import type { Network } from "../../domain/network.ts";

export type Fetch = typeof globalThis.fetch;

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

/** `fetch` through the installation's proxy, trusting its authorities. Time-outs are the caller's to set. */
export function transport(network: Network): Fetch {
  const tls = network.caFile ? { ca: [...rootCertificates, readFileSync(network.caFile, "utf8")] } : {};
  const dispatcher = new EnvHttpProxyAgent({
    // An empty string, unlike undefined, keeps undici from reading the environment.
    httpProxy: network.httpProxy ?? "",
    httpsProxy: network.httpsProxy ?? "",
    noProxy: network.noProxy ?? "",
    connect: tls,
    requestTls: tls,
    proxyTls: tls,
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MAX_RESPONSE_BYTES,
  });
  // undici's own types and Node's copy of them describe the same objects.
  const send = fetch as unknown as (input: unknown, init: unknown) => Promise<Response>;
  return (input, init) => send(input, { ...init, dispatcher });
}
