import { dashboard, events, lines, percentile, series, stat, total } from "./panels.ts";

const moves = (filter: string): string => total("aea_job_moves_total", filter);
const depth = `max by (namespace, worker) (${series("aea_queue_depth")})`;

const work = dashboard("aea-work", "AEA: work", "now-7d", [
  stat("Pull requests opened", total("aea_pull_requests_total")),
  stat("Merged", moves('state="merged"')),
  stat("Merged, of those that ended", `${moves('state="merged"')} / ${moves('state=~"merged|closed"')}`, "percentunit"),
  stat("Review rounds", total("aea_rounds_total")),
  stat("Files changed", total("aea_files_changed_total")),
  stat("Model cost", total("aea_model_dollars_total"), "currencyUSD"),
  events("Jobs entering each state", series("aea_job_moves_total"), "state"),
  percentile("Time in each step, 90th percentile", 90, series("aea_step_seconds_bucket"), "step"),
  events("Classifications", series("aea_classification_confidence_count"), "method"),
  percentile(
    "The classifier's median confidence",
    50,
    series("aea_classification_confidence_bucket"),
    "method",
    "percentunit",
  ),
  events("Commits", series("aea_commits_total"), "cause"),
  events("Review rounds by cause", series("aea_rounds_total"), "cause"),
  events("Model calls", series("aea_model_calls_total"), "prompt, result"),
  events("Model tokens", series("aea_model_tokens_total"), "model, direction"),
  events("Model cost by model", series("aea_model_dollars_total"), "model", "currencyUSD"),
  events("Model cache", series("aea_model_cache_total"), "result"),
]);

const service = dashboard("aea-service", "AEA: service", "now-6h", [
  stat("Processes up", `sum(${series("up")})`),
  stat("Processes down", `sum(1 - ${series("up")})`),
  stat("Messages queued", `sum(${depth})`),
  stat("Dead letters", `${total("aea_messages_total", 'result="dead"')} or vector(0)`),
  stat("Webhooks turned away", `${total("aea_webhooks_total", 'status!~"2.."')} or vector(0)`),
  stat("Errors logged", `${total("aea_errors_total")} or vector(0)`),
  lines("Queue depth", `sum by (worker) (${depth})`, "worker"),
  lines("Messages in hand", `sum by (worker) (${series("aea_messages_in_hand")})`, "worker"),
  events("Messages handled", series("aea_messages_total"), "worker, result"),
  lines("Processes up, by role", `sum by (role) (${series("up")})`, "role"),
  events("Webhooks", series("aea_webhooks_total"), "source, status"),
  events("Calls to Jira, forges and other services", series("aea_service_calls_total"), "service, status"),
  events("Requests served", series("aea_requests_total", 'route!~"/health|/metrics"'), "status"),
  percentile("Time to answer, 99th percentile", 99, series("aea_request_seconds_bucket"), "route"),
]);

/** By file name. */
export const DASHBOARDS = { "aea-work.json": work, "aea-service.json": service };
