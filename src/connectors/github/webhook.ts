import { z } from "zod";
import type { PullHint, WebhookReading, WebhookRequest } from "../../domain/webhook.ts";
import {
  commentEvent,
  Event,
  eventReader,
  pullEvent,
  pushEvent,
  readEvent,
  statusEvent,
} from "../github-dialect/events.ts";

const Run = z.object({ head_sha: z.string() });

function finished(action: string | undefined, run: z.infer<typeof Run>): { commit: string } | false {
  return action === "completed" && { commit: run.head_sha };
}

const READERS = new Map([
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
  return readEvent(request, secret, "x-github-event", READERS);
}
