import { setTimeout as sleep } from "node:timers/promises";
import OpenAI, { APIError } from "openai";
import type { ZodType } from "zod";
import { check } from "../../domain/checked.ts";
import { Refusal, Unavailable } from "../../domain/errors.ts";
import { MAX_DEPTH } from "../json.ts";
import type { Profile } from "../profile.ts";
import { LostAnswer } from "../provider.ts";
import { failureOf } from "./failures.ts";

const TRIES = 3;
const FIRST_PAUSE_MS = 500;
/** A longer wait is left to the bus, so that it holds no worker. */
const LONGEST_PAUSE_MS = 20_000;

type Send = (client: OpenAI, options: { signal: AbortSignal }) => Promise<unknown>;

/** Sends a request, again if it is turned away for the moment, and checks the answer's shape, all within `ms`. */
export type Service = <T>(send: Send, schema: ZodType<T>, ms: number) => Promise<T>;

export function serviceAt(profile: Profile, fetch: typeof globalThis.fetch): Service {
  const headers = { "content-type": "application/json", accept: "application/json", ...accessHeaders(profile) };
  const client = new OpenAI({
    baseURL: profile.url,
    // The SDK adds an organisation, a project and more from the environment, so none of its headers is sent.
    apiKey: "unused",
    fetch: (input, init) => fetch(input, { ...init, headers, redirect: "manual" }),
    logLevel: "off",
    // Its own retries would repeat a spent quota, and a call that may have been billed.
    maxRetries: 0,
    timeout: Math.ceil(profile.timeoutSeconds * 1000),
  });

  return async (send, schema, ms) => {
    const deadline = Date.now() + ms;
    const signal = AbortSignal.timeout(ms);
    for (let tried = 1; ; tried++) {
      try {
        const answer = check(schema, await send(client, { signal }), MAX_DEPTH);
        if ("value" in answer) return answer.value;
        throw new LostAnswer(
          `The model's service gave an answer that cannot be read. Check the model's URL. ${answer.complaint}`,
        );
      } catch (error) {
        if (error instanceof LostAnswer) throw error;
        if (signal.aborted) throw new LostAnswer(`The model had not answered after ${Math.ceil(ms / 1000)} s.`);
        const failure = failureOf(error, profile);
        if (failure instanceof Refusal || failure instanceof LostAnswer || tried === TRIES) throw failure;
        const pause = failure.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** (tried - 1);
        if (pause > LONGEST_PAUSE_MS || Date.now() + pause >= deadline) throw failure;
        await sleep(pause);
      }
    }
  };
}

/** The service's own account of a failure that `Service` threw. */
export function errorBehind(failure: unknown): APIError | undefined {
  const isOurs = failure instanceof Refusal || failure instanceof Unavailable;
  return isOurs && failure.cause instanceof APIError ? failure.cause : undefined;
}

function accessHeaders({ provider, apiKey }: Profile): Record<string, string> {
  if (provider === "anthropic") return { "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) };
  if (!apiKey) return {};
  return provider === "azure" ? { "api-key": apiKey } : { authorization: `Bearer ${apiKey}` };
}
