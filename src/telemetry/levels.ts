import { metrics, type UpDownCounter } from "@opentelemetry/api";

/** A number that goes up and down. Make it once the SDK has started. */
export function level(name: string, description: string): UpDownCounter {
  return metrics.getMeter("aea").createUpDownCounter(name, { description });
}
