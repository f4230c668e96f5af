// The webhook events that Gitea copies from GitHub.
import { type ZodType, z } from "zod";
import type { PullHint, WebhookReading, WebhookRequest } from "../../domain/webhook.ts";
import { header, readHints, unsigned } from "../http/webhook.ts";

type Reader = (request: WebhookRequest) => WebhookReading<PullHint>;

/** Reads an event of a repository. `about` says what changed, or false if it is of no interest. */
export function eventReader<Payload>(
  schema: ZodType<Payload & { repository: { full_name: string } }>,
  about: (payload: Payload) => Omit<PullHint, "repo"> | false,
): Reader {
  return (request) =>
    readHints(request, schema, (payload) => {
      const change = about(payload);
      return change ? [{ repo: payload.repository.full_name, ...change }] : [];
    });
}

export const Event = z.object({ action: z.string().optional(), repository: z.object({ full_name: z.string() }) });
const Numbered = z.object({ number: z.number().int() });

export const pullEvent = eventReader(Event.extend({ pull_request: Numbered }), (event) => event.pull_request);

export const commentEvent = eventReader(
  Event.extend({ issue: Numbered.extend({ pull_request: z.object({}).nullish() }) }),
  ({ issue }) => Boolean(issue.pull_request) && { number: issue.number },
);

export const statusEvent = eventReader(
  Event.extend({ sha: z.string(), state: z.string() }),
  ({ sha, state }) => state !== "pending" && { commit: sha },
);

export const pushEvent = eventReader(
  Event.extend({ ref: z.string(), after: z.string() }),
  ({ ref, after }) =>
    ref.startsWith("refs/heads/") && !/^0+$/.test(after) && { branch: ref.slice("refs/heads/".length) },
);

const otherEvent: Reader = (request) => readHints(request, z.object({}), () => []);

export function readEvent(
  request: WebhookRequest,
  secret: string | undefined,
  eventHeader: string,
  readers: ReadonlyMap<string, Reader>,
): WebhookReading<PullHint> {
  const refusal = unsigned(request, "x-hub-signature-256", secret);
  if (refusal) return refusal;
  const event = header(request, eventHeader);
  if (!event) return { status: "malformed", reason: `The ${eventHeader} header is missing.` };
  return (readers.get(event) ?? otherEvent)(asJson(request));
}

/** A repository's webhook sends a form unless its owner chooses JSON. */
function asJson(request: WebhookRequest): WebhookRequest {
  if (!header(request, "content-type")?.startsWith("application/x-www-form-urlencoded")) return request;
  return { ...request, body: Buffer.from(new URLSearchParams(request.body.toString()).get("payload") ?? "") };
}
