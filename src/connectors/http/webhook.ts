import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { type ZodType, z } from "zod";
import { messageOf } from "../../domain/errors.ts";
import type { WebhookReading, WebhookRequest } from "../../domain/webhook.ts";

/** JSON.parse takes about 60 bytes for each value, so 25 MB of brackets would take most of a gigabyte. */
const MOST_VALUES = 500_000;

export function header(request: WebhookRequest, name: string): string | undefined {
  const value = request.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** Compares in constant time. */
export function sameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** The refusal for a request whose `sha256=…` header does not sign its body, or undefined if it does. */
export function unsigned(
  request: WebhookRequest,
  name: string,
  secret: string | undefined,
): WebhookReading<never> | undefined {
  const signature = header(request, name);
  if (!secret) return { status: "unauthorised", reason: "No webhook secret is set for this service." };
  if (!signature) return { status: "unauthorised", reason: `The ${name} header is missing.` };
  const expected = `sha256=${createHmac("sha256", secret).update(request.body).digest("hex")}`;
  if (sameSecret(signature, expected)) return undefined;
  return { status: "unauthorised", reason: "The signature does not match." };
}

export function readHints<Payload, Hint>(
  request: WebhookRequest,
  schema: ZodType<Payload>,
  hintsOf: (payload: Payload) => readonly Hint[],
): WebhookReading<Hint> {
  if (hasTooManyValues(request.body)) {
    return { status: "malformed", reason: `The body has more than ${MOST_VALUES} commas and opening brackets.` };
  }
  let json: unknown;
  try {
    json = JSON.parse(request.body.toString());
  } catch (error) {
    return { status: "malformed", reason: `The body is not JSON: ${messageOf(error)}` };
  }
  const payload = schema.safeParse(json);
  if (!payload.success) return { status: "malformed", reason: z.prettifyError(payload.error) };
  return { status: "accepted", hints: hintsOf(payload.data) };
}

function hasTooManyValues(body: Buffer): boolean {
  if (body.length <= MOST_VALUES) return false;
  let values = 0;
  for (const mark of "[{,") {
    const byte = mark.charCodeAt(0);
    for (let at = body.indexOf(byte); at >= 0 && values <= MOST_VALUES; at = body.indexOf(byte, at + 1)) values++;
  }
  return values > MOST_VALUES;
}
