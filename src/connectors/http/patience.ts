import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, Refusal, rootCause, Unavailable } from "../../domain/errors.ts";
import { count } from "../../telemetry/metrics.ts";
import { inRequestSpan } from "../../telemetry/trace.ts";
import { withoutEcho } from "./echo.ts";
import type { Fetch } from "./transport.ts";

export interface Patience {
  readonly timeoutMs: number;
  readonly tries: number;
  readonly firstPauseMs: number;
  /** A longer wait is left to the bus, so that it holds no worker. */
  readonly longestPauseMs: number;
}

const USUAL: Patience = { timeoutMs: 30_000, tries: 3, firstPauseMs: 500, longestPauseMs: 10_000 };
const UNSTATED_LIMIT_MS = 60_000;
const REPEATABLE = new Set(["GET", "HEAD", "PUT", "DELETE"]);

type Attempt = { response: Response } | { failure: Unavailable; rationed: boolean };

/**
 * Adds time-outs, retries, rate limits and spans to `fetch`, for one credential on one service. It throws `Unavailable`
 * for whatever may work later. A POST that failed may still have been carried out, so only a rate limit repeats it.
 */
export function patient(fetch: Fetch, service: string, patience: Partial<Patience> = {}): Fetch {
  const { timeoutMs, tries, firstPauseMs, longestPauseMs } = { ...USUAL, ...patience };
  let quietUntil = 0;

  async function attempt(url: URL, init: RequestInit & { method: string }): Promise<Attempt> {
    // Node 20 may collect an `AbortSignal.timeout` that only `AbortSignal.any` holds, and then it never fires.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(new Error(`nothing came in ${timeoutMs / 1000} s`)), timeoutMs);
    try {
      const signal = AbortSignal.any([deadline.signal, ...(init.signal ? [init.signal] : [])]);
      const response = await inRequestSpan(service, init.method, url, async () =>
        whole(await fetch(url, { ...init, signal })),
      );
      count("aea_service_calls", { service, status: response.status });
      const rationed = await isRationed(response);
      if (!rationed && response.status < 500 && response.status !== 408)
        return { response: await withoutEcho(response, init.headers) };
      const retryAfterMs = statedWait(response.headers) ?? (rationed ? UNSTATED_LIMIT_MS : undefined);
      const problem = rationed ? "is limiting our requests" : `answered ${response.status}`;
      return { rationed, failure: new Unavailable(`${service} ${problem}.`, { retryAfterMs }) };
    } catch (cause) {
      init.signal?.throwIfAborted();
      count("aea_service_calls", { service, status: "none" });
      return { rationed: false, failure: noAnswer(service, cause) };
    } finally {
      clearTimeout(timer);
    }
  }

  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const method = init?.method?.toUpperCase() ?? "GET";
    // A redirect would take a write's body elsewhere, or turn it into a read, which then looks like success.
    const redirect = method === "GET" || method === "HEAD" ? init?.redirect : "manual";
    for (let tried = 1; ; tried++) {
      const quiet = quietUntil - Date.now();
      if (quiet > longestPauseMs)
        throw new Unavailable(`${service} is limiting our requests.`, { retryAfterMs: quiet });
      if (quiet > 0) await sleep(quiet);

      const result = await attempt(url, { ...init, method, redirect });
      if ("response" in result) return result.response;
      // A stated wait of nothing is no reason to hammer: Data Center states it on every answer.
      const pause = result.failure.retryAfterMs || firstPauseMs * 2 ** (tried - 1);
      if (result.rationed) quietUntil = Date.now() + pause;
      const repeatable = result.rationed || REPEATABLE.has(method);
      if (!repeatable || tried >= tries || pause > longestPauseMs) throw result.failure;
      await sleep(pause);
    }
  };
}

function noAnswer(service: string, error: unknown): Unavailable {
  if (error instanceof Refusal) throw new Refusal(`${service} sent too much. ${error.message}`);
  const reason = rootCause(error);
  const code = codeOf(reason);
  const advice = /CERT|UNABLE_TO_VERIFY/.test(code)
    ? ". If a private authority signs its certificate, trust that authority."
    : "";
  return new Unavailable(`${service} did not answer: ${messageOf(reason) || code}${advice}`, { cause: error });
}

/** Waits for the body too, so that an answer that breaks off counts as no answer. */
async function whole(response: Response): Promise<Response> {
  await response.clone().arrayBuffer();
  return response;
}

/** GitHub says so with 403 as well as 429, and for a secondary limit sometimes only in the body. */
async function isRationed(response: Response): Promise<boolean> {
  if (response.status !== 403) return response.status === 429;
  // Data Center puts `retry-after: 0` on every answer.
  if (Number(response.headers.get("retry-after")) > 0) return true;
  if (response.headers.get("x-ratelimit-remaining") === "0") return true;
  return /secondary rate limit/i.test(await response.clone().text());
}

function statedWait(headers: Headers): number | undefined {
  const after = headers.get("retry-after");
  const reset = headers.get("x-ratelimit-remaining") === "0" ? headers.get("x-ratelimit-reset") : null;
  const isNumber = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);
  let wait = Number.NaN;
  if (after) wait = isNumber(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  // GitHub gives the reset in epoch seconds, Jira as a date.
  else if (reset) wait = (isNumber(reset) ? Number(reset) * 1000 : Date.parse(reset)) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
