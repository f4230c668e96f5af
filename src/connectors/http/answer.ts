import { type ZodType, z } from "zod";
import { check, isDeeperThan } from "../../domain/checked.ts";
import { Refusal, Unavailable } from "../../domain/errors.ts";

/** Each reply on Bitbucket Data Center, and each level of ADF, takes two. */
const MAX_DEPTH = 500;

/** ISO 8601 UTC, from milliseconds or a date as any service writes it: Jira's offsets have no colon. */
export const Time = z
  .union([z.string(), z.number()])
  .pipe(z.coerce.date())
  .transform((date) => date.toISOString());

/** A service's JSON in the shape that we need. `request` says what it answers. */
export function answerOf<T>(service: string, request: string, schema: ZodType<T>, json: unknown): T {
  const checked = check(schema, json, MAX_DEPTH);
  if ("value" in checked) return checked.value;
  const message = `${service} gave an odd answer to ${request}: ${checked.complaint}`;
  // Services in an outage have given partial answers, and acting on one is worse than waiting.
  throw isDeeperThan(json, MAX_DEPTH) ? new Refusal(message) : new Unavailable(message);
}
