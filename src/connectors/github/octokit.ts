import type { Probot, ProbotOctokit } from "probot";
import { type ZodType, z } from "zod";
import { Unavailable } from "../../domain/errors.ts";
import { Rejection } from "../http/client.ts";
import type { Fetch } from "../http/transport.ts";

export type Octokit = ProbotOctokit;
export type Identity = Pick<
  NonNullable<ConstructorParameters<typeof Probot>[0]>,
  "githubToken" | "appId" | "privateKey"
>;

/** Where the REST API is, given the address that people browse. */
export function restUrl(webUrl: string): string {
  const { hostname, origin } = new URL(webUrl);
  const isHosted = /^(www\.)?github\.com$|\.ghe\.com$/.test(hostname);
  return isHosted ? `https://api.${hostname.replace(/^www\./, "")}` : `${origin}/api/v3`;
}

/** Probot's client, silent and with its own retries and throttle off: `fetch` has ours. It throws our errors. */
export async function connectOctokit(webUrl: string, identity: Identity, fetch: Fetch): Promise<Octokit> {
  const [{ Probot, ProbotOctokit }, { pino }] = await Promise.all([import("probot"), import("pino")]);
  const log = pino({ enabled: false });
  const off = { enabled: false };
  const probot = new Probot({
    ...identity,
    baseUrl: restUrl(webUrl),
    log,
    request: { fetch, log },
    Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, retry: off, throttle: off })),
  });
  const octokit = await probot.auth();
  octokit.hook.error("request", (error, options) => {
    // Octokit's own errors hold the request's headers and body, so none is passed on.
    if (error.cause instanceof Unavailable) throw error.cause;
    if (!("response" in error) || !error.response) throw new Unavailable(`GitHub did not answer: ${error.message}`);
    const { method, url } = octokit.request.endpoint.parse(options);
    throw new Rejection("GitHub", `${method} ${new URL(url).pathname}`, error.response.status, error.message);
  });
  return octokit;
}

/** A partial answer in an outage is no ground to act on. */
export function checked<T>(schema: ZodType<T>, answer: unknown, request: string): T {
  const result = schema.safeParse(answer);
  if (result.success) return result.data;
  throw new Unavailable(`GitHub gave an odd answer to ${request}: ${z.prettifyError(result.error)}`);
}
