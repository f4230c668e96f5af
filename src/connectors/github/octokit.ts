import type { Probot, ProbotOctokit } from "probot";
import type { ZodType } from "zod";
import { Refusal, Unavailable } from "../../domain/errors.ts";
import { answerOf } from "../http/answer.ts";
import { Rejection, redirection } from "../http/client.ts";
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

  function rejection(request: { method: string; url: string }, status: number, reason: string): Rejection {
    return new Rejection("GitHub", `${request.method} ${new URL(request.url).pathname}`, status, reason);
  }
  octokit.hook.error("request", (error, options) => {
    // Octokit's own errors hold the request's headers and body, so none is passed on.
    if (error.cause instanceof Unavailable || error.cause instanceof Refusal) throw error.cause;
    if (!("response" in error) || !error.response) throw new Unavailable(`GitHub did not answer: ${error.message}`);
    throw rejection(octokit.request.endpoint.parse(options), error.response.status, error.message);
  });
  // A write follows no redirect, and Octokit takes whatever is below 400 for success.
  octokit.hook.after("request", ({ status, headers }, options) => {
    if (status < 300) return;
    throw rejection(octokit.request.endpoint.parse(options), status, redirection(status, headers.location) ?? "");
  });
  return octokit;
}

export function checked<T>(schema: ZodType<T>, answer: unknown, request: string): T {
  return answerOf("GitHub", request, schema, answer);
}
