import { type Counter, type Histogram, metrics } from "@opentelemetry/api";

const COUNTERS = {
  aea_webhooks: "Webhooks, by source and HTTP status",
  aea_messages: "Bus messages handled, by worker and result",
  aea_job_moves: "Jobs entering a state",
  aea_pull_requests: "Pull requests opened, by forge",
  aea_commits: "Commits pushed, by cause",
  aea_model_calls: "Calls to a model's service, by prompt, model and result",
  aea_model_tokens: "Model tokens, by model and direction",
  aea_model_dollars: "The cost of model calls, by model; at assumed prices where none are set",
  aea_model_cache: "Looks for an earlier reply: hit, miss, failed, or replayed from the job's own ledger",
} as const;

const SECONDS = [0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800];

type Labels = Readonly<Record<string, string | number>>;

// Made on first use: an instrument made before the SDK starts would count nothing.
const counters = new Map<string, Counter>();
let stepSeconds: Histogram | undefined;

/** Labels must come from a small fixed set: never a ticket, a person or a repository. */
export function count(name: keyof typeof COUNTERS, labels: Labels, amount = 1): void {
  const counter = counters.get(name) ?? metrics.getMeter("aea").createCounter(name, { description: COUNTERS[name] });
  counters.set(name, counter);
  counter.add(amount, labels);
}

export function observeStep(step: string, ms: number): void {
  stepSeconds ??= metrics.getMeter("aea").createHistogram("aea_step_seconds", {
    description: "Time in each step of a job",
    advice: { explicitBucketBoundaries: SECONDS },
  });
  stepSeconds.record(ms / 1000, { step });
}
