import { startStandin } from "./server.ts";

export interface SeenSpan {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  attributes: { key: string; value: Record<string, unknown> }[];
}

/** Takes traces by OTLP over HTTP, in JSON. */
export async function startCollector() {
  const spans: SeenSpan[] = [];
  const standin = await startStandin((app) => {
    app.post<{ Body: { resourceSpans: { scopeSpans: { spans: SeenSpan[] }[] }[] } }>("/v1/traces", async ({ body }) => {
      spans.push(...body.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
      return {};
    });
  });
  return {
    spans,
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: standin.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_BSP_SCHEDULE_DELAY: "200",
    },
    /** The span and its ancestors, outermost first, as far as they have arrived. */
    pathTo(span: SeenSpan) {
      const path = [];
      for (let at: SeenSpan | undefined = span; at; at = spans.find(({ spanId }) => spanId === at?.parentSpanId)) {
        path.unshift(at);
      }
      return path;
    },
    close: standin.close,
  };
}
