/** Trouble with the machine or the network, which no change to the code would mend. */
const INFRASTRUCTURE = [
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN)\b/,
  /connection (reset by peer|timed out)|TLS handshake timeout|i\/o timeout/i,
  /could not resolve host|temporary failure in name resolution/i,
  /\b(502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out|429 Too Many Requests)\b/i,
  /no space left on device|remote end hung up unexpectedly/i,
  /lost communication with the server|runner has received a shutdown signal/i,
  /agent went offline|ChannelClosedException/,
  // Another process, usually a virus scanner, had the file open.
  /being used by another process|\bLNK1168\b/i,
];

const COMPILER_ERROR = /:\d+(:\d+)?: (fatal )?error\b|\berror (C|CS|TS)\d{4}\b|\bLNK20(01|19)\b|undefined reference to/;

/** A log with a compiler's error in it is never flaky, whatever else went wrong. */
export function looksFlaky(log: string): boolean {
  return !COMPILER_ERROR.test(log) && INFRASTRUCTURE.some((sign) => sign.test(log));
}
