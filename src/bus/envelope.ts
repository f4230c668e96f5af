import { headers, type MsgHdrs } from "@nats-io/transport-node";
import { currentTrace, type TraceCarrier } from "../telemetry/trace.ts";

// The 2.9 server cannot delay a message, so the time rides in a header and the worker puts the message back.
const NOT_BEFORE = "aea-not-before";

export interface Envelope {
  readonly delayMs?: number;
  /** The default is the trace that is running. */
  readonly trace?: TraceCarrier;
}

export function headersFor({ delayMs, trace = currentTrace() }: Envelope): MsgHdrs {
  const made = headers();
  for (const [name, value] of Object.entries(trace)) made.set(name, value);
  if (delayMs) made.set(NOT_BEFORE, String(Date.now() + delayMs));
  return made;
}

export function traceIn(received: MsgHdrs | undefined): TraceCarrier {
  const names = received?.keys().filter((name) => name !== NOT_BEFORE) ?? [];
  return Object.fromEntries(names.map((name) => [name, received?.get(name) ?? ""]));
}

/** Epoch milliseconds, or 0 for a message that was never delayed. */
export function dueAt(received: MsgHdrs | undefined): number {
  return Number(received?.get(NOT_BEFORE) ?? 0);
}
