import type { PullHint, WebhookReading, WebhookRequest } from "../../domain/webhook.ts";
import { commentEvent, pullEvent, pushEvent, readEvent, statusEvent } from "../github-dialect/events.ts";

const READERS = new Map([
  ["pull_request", pullEvent],
  ["pull_request_approved", pullEvent],
  ["pull_request_rejected", pullEvent],
  ["pull_request_comment", pullEvent],
  ["issue_comment", commentEvent],
  ["status", statusEvent],
  ["push", pushEvent],
]);

export function readWebhook(request: WebhookRequest, secret: string | undefined): WebhookReading<PullHint> {
  return readEvent(request, secret, "x-gitea-event", READERS);
}
