import { metrics } from "@opentelemetry/api";

/** A gauge with one label, read whenever the metrics are. Make it once the SDK has started. */
export function gauge(
  name: string,
  description: string,
  label: string,
  read: () => Promise<Iterable<readonly [string, number]>>,
): void {
  metrics
    .getMeter("aea")
    .createObservableGauge(name, { description })
    .addCallback(async (result) => {
      for (const [value, amount] of await read()) result.observe(amount, { [label]: value });
    });
}
