import { type ZodType, z } from "zod";
import { Refusal, Unavailable } from "../../domain/errors.ts";
import type { Fetch } from "./transport.ts";

/** The service understood the request and said no. */
export class Rejection extends Refusal {
  override name = "Rejection";
  readonly status: number;
  readonly body: string;

  constructor(service: string, request: string, status: number, body: string) {
    const advice = status === 401 || status === 403 ? " Check the credential and its permissions." : "";
    super(`${service} answered ${status} to ${request}: ${body.replace(/\s+/g, " ").slice(0, 300)}${advice}`);
    this.status = status;
    this.body = body;
  }
}

export interface Call {
  readonly query?: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;
  /** Bytes are sent as they are, and anything else as JSON. */
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  /** With `manual`, a redirect is a `Rejection`. Otherwise a GET follows it, and the credential stays with its server. */
  readonly redirect?: "manual";
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** `target` is a path below the base URL, or a whole URL on the same server. Any answer but 2xx is a `Rejection`. */
export interface Client {
  send(method: Method, target: string, call?: Call): Promise<Response>;
  json<T>(schema: ZodType<T>, method: Method, target: string, call?: Call): Promise<T>;
}

export interface ClientOptions {
  readonly service: string;
  readonly baseUrl: string;
  /** From `patient`. */
  readonly fetch: Fetch;
  authorization(): string | Promise<string>;
}

export function createClient({ service, baseUrl, fetch, authorization }: ClientOptions): Client {
  function urlOf(target: string, query: Call["query"] = {}): URL {
    const url = new URL(URL.canParse(target) ? target : baseUrl.replace(/\/+$/, "") + target);
    if (url.origin !== new URL(baseUrl).origin) {
      throw new Refusal(`${service} pointed at ${url.origin}, which is not its configured address.`);
    }
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    return url;
  }

  async function send(method: Method, target: string, call: Call = {}): Promise<Response> {
    const url = urlOf(target, call.query);
    const response = await fetch(url, {
      method,
      // A redirect may turn a write into a read, which then looks like success.
      redirect: call.redirect ?? (method === "GET" ? "follow" : "manual"),
      headers: {
        accept: "application/json",
        authorization: await authorization(),
        ...(method !== "GET" && { "content-type": "application/json" }),
        ...call.headers,
      },
      body: call.body === undefined || call.body instanceof Uint8Array ? call.body : JSON.stringify(call.body),
    });
    if (response.ok) return response;
    // The query of a redirect's target may be a credential.
    const movedTo = response.headers.get("location")?.split("?")[0];
    const reason = movedTo && response.status < 400 ? `it redirects to ${movedTo}` : await response.text();
    throw new Rejection(service, `${method} ${url.pathname}`, response.status, reason);
  }

  return {
    send,
    async json(schema, method, target, call) {
      const response = await send(method, target, call);
      const answer = schema.safeParse(await response.json().catch(() => undefined));
      if (answer.success) return answer.data;
      // Services in an outage have given partial answers, and acting on one is worse than waiting.
      throw new Unavailable(`${service} gave an odd answer to ${method} ${target}: ${z.prettifyError(answer.error)}`);
    },
  };
}

/** A path template whose values stay single segments. */
export function path(parts: TemplateStringsArray, ...values: readonly (string | number)[]): string {
  // No escape keeps a URL from climbing at these.
  const dots = values.find((value) => value === "." || value === "..");
  if (dots) throw new Refusal(`"${dots}" cannot be a name in an address.`);
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** The result, or undefined if the service rejected the request with one of these statuses. */
export async function unless<T>(statuses: readonly number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof Rejection && statuses.includes(error.status)) return undefined;
    throw error;
  }
}
