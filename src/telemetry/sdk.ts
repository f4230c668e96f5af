import type { IncomingMessage, ServerResponse } from "node:http";
import { PrometheusExporter } from "@opentelemetry/exporter-prometheus";
import { NodeSDK, tracing } from "@opentelemetry/sdk-node";

export interface Telemetry {
  serveMetrics(request: IncomingMessage, response: ServerResponse): void;
  stop(): Promise<void>;
}

/** With `exportTraces`, the SDK takes its exporter from the standard `OTEL_*` variables. */
export function startTelemetry({ exportTraces }: { exportTraces: boolean }): Telemetry {
  const prometheus = new PrometheusExporter({ preventServerStart: true, withoutScopeInfo: true });
  const sdk = new NodeSDK({
    serviceName: "aea",
    metricReaders: [prometheus],
    logRecordProcessors: [],
    // Spans are made even when none is exported, because their ids tie the log's lines together.
    ...(!exportTraces && { spanProcessors: [new tracing.NoopSpanProcessor()] }),
  });
  sdk.start();
  return {
    serveMetrics: (request, response) => prometheus.getMetricsRequestHandler(request, response),
    stop: () => sdk.shutdown(),
  };
}
