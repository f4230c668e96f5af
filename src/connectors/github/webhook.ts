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
const Run = z.object({ head_sha: z.string() });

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

export const otherEvent: Reader = (request) => readHints(request, z.object({}), () => []);

function finished(action: string | undefined, run: z.infer<typeof Run>): { commit: string } | false {
  return action === "completed" && { commit: run.head_sha };
}

const READERS: ReadonlyMap<string, Reader> = new Map([
  ["pull_request", pullEvent],
  ["pull_request_review", pullEvent],
  ["pull_request_review_comment", pullEvent],
  ["pull_request_review_thread", pullEvent],
  ["issue_comment", commentEvent],
  ["check_run", eventReader(Event.extend({ check_run: Run }), (event) => finished(event.action, event.check_run))],
  [
    "check_suite",
    eventReader(Event.extend({ check_suite: Run }), (event) => finished(event.action, event.check_suite)),
  ],
  [
    "workflow_run",
    eventReader(Event.extend({ workflow_run: Run }), (event) => finished(event.action, event.workflow_run)),
  ],
  ["status", statusEvent],
  ["push", pushEvent],
]);

/** Probot's receiver is not used: it builds an API client for each event, and with no secret it trusts a known one. */
export function readWebhook(request: WebhookRequest, secret: string | undefined): WebhookReading<PullHint> {
  if (secret === "development") {
    return { status: "unauthorised", reason: "The webhook secret is Probot's public default. Set one of your own." };
  }
  const refusal = unsigned(request, "x-hub-signature-256", secret);
  if (refusal) return refusal;
  const event = header(request, "x-github-event");
  if (!event) return { status: "malformed", reason: "The x-github-event header is missing." };
  return (READERS.get(event) ?? otherEvent)(asJson(request));
}

/** A repository's webhook sends a form unless its owner chooses JSON. */
function asJson(request: WebhookRequest): WebhookRequest {
  if (!header(request, "content-type")?.startsWith("application/x-www-form-urlencoded")) return request;
  return { ...request, body: Buffer.from(new URLSearchParams(request.body.toString()).get("payload") ?? "") };
}
