import {
  type Attributes,
  context,
  createContextKey,
  propagation,
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";

/** W3C trace headers. */
export type TraceCarrier = Readonly<Record<string, string>>;

const TICKET = "aea.ticket";
const IN_HAND = createContextKey(TICKET);

/** Shared by everything done for one message, whose handler learns the ticket only once it has begun. */
interface InHand {
  ticket?: string;
}

function inHand(): InHand | undefined {
  return context.active().getValue(IN_HAND) as InHand | undefined;
}

export function ticketInHand(): string | undefined {
  return inHand()?.ticket;
}

export function inSpan<T>(name: string, attributes: Attributes, work: () => Promise<T>): Promise<T> {
  const within = context.active().setValue(IN_HAND, inHand() ?? {});
  return trace.getTracer("aea").startActiveSpan(name, {}, within, async (span) => {
    annotate({ [TICKET]: ticketInHand(), ...attributes });
    try {
      return await work();
    } catch (error) {
      // The message may quote a ticket or a service. It goes to the log, which is scrubbed and has the trace's id.
      span.setStatus({ code: SpanStatusCode.ERROR, message: error instanceof Error ? error.name : "Error" });
      throw error;
    } finally {
      span.end();
    }
  });
}

/** `aea.ticket` also goes to later spans and log lines, here and in the workers that continue the trace. */
export function annotate(attributes: Attributes): void {
  trace.getActiveSpan()?.setAttributes(attributes);
  const held = inHand();
  const ticket = attributes[TICKET];
  if (held && typeof ticket === "string") held.ticket = ticket;
}

export function currentTrace(): TraceCarrier {
  const carrier: Record<string, string> = {};
  const ticket = ticketInHand();
  const baggage = propagation.createBaggage(ticket ? { [TICKET]: { value: ticket } } : {});
  propagation.inject(propagation.setBaggage(context.active(), baggage), carrier);
  return carrier;
}

export function continueTrace<T>(carrier: TraceCarrier, work: () => T): T {
  const continued = propagation.extract(ROOT_CONTEXT, carrier);
  const held: InHand = { ticket: propagation.getBaggage(continued)?.getEntry(TICKET)?.value };
  return context.with(continued.setValue(IN_HAND, held), work);
}
