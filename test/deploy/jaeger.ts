import { freePort } from "../support/port.ts";
import { answers, startServer } from "./programs.ts";

const UNUSED_PORTS = [
  "admin.http.host-port",
  "collector.http-server.host-port",
  "http-server.host-port",
  "processor.jaeger-binary.server-host-port",
  "processor.jaeger-compact.server-host-port",
  "processor.zipkin-compact.server-host-port",
];

/** A real Jaeger on loopback. This version takes no OTLP, so the standard variables choose Zipkin's format. */
export async function startJaeger() {
  const address = async () => `127.0.0.1:${await freePort()}`;
  const [zipkin, query, collector] = [await address(), await address(), await address()];
  const url = `http://${query}`;
  const { stop } = await startServer(
    "jaeger-all-in-one",
    [
      ...UNUSED_PORTS.map((flag) => `--${flag}=127.0.0.1:0`),
      `--collector.zipkin.host-port=${zipkin}`,
      `--collector.grpc-server.host-port=${collector}`,
      `--reporter.grpc.host-port=${collector}`,
      `--query.http-server.host-port=${query}`,
      `--query.grpc-server.host-port=${await address()}`,
    ],
    () => answers(`${url}/api/services`),
    // Or it would send traces of itself to a default port.
    { env: { JAEGER_DISABLED: "true" } },
  );

  async function traces(tags: object, filter: Record<string, string>) {
    const search = new URLSearchParams({ ...filter, tags: JSON.stringify(tags) });
    return (await (await fetch(`${url}/api/traces?${search}`)).json()).data ?? [];
  }

  return {
    stop,
    env: {
      OTEL_TRACES_EXPORTER: "zipkin",
      OTEL_EXPORTER_ZIPKIN_ENDPOINT: `http://${zipkin}/api/v2/spans`,
      OTEL_BSP_SCHEDULE_DELAY: "500",
    },
    /** How many traces have a span of the service with all these tags. */
    count: async (service: string, tags: object) => (await traces(tags, { service })).length,
    /** For each span of that name about the ticket: `service: span` for it and its ancestors, outermost first. */
    async pathsTo(service: string, operation: string, ticket: string): Promise<string[][]> {
      return (await traces({ "aea.ticket": ticket }, { service, operation })).flatMap(({ spans, processes }) => {
        function pathTo(span): string[] {
          const parent = spans.find(({ spanID }) => spanID === span.references[0]?.spanID);
          return [...(parent ? pathTo(parent) : []), `${processes[span.processID].serviceName}: ${span.operationName}`];
        }
        return spans.filter(({ operationName }) => operationName === operation).map(pathTo);
      });
    },
  };
}
