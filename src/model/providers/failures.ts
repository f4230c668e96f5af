import { APIConnectionError, APIError } from "openai";
import { codeOf, messageOf, Refusal, rootCause, Unavailable } from "../../domain/errors.ts";
import { scrubber } from "../../telemetry/scrub.ts";
import type { Profile } from "../profile.ts";
import { LostAnswer } from "../provider.ts";

const LONGEST_QUOTE = 400;
const PASSING = [408, 409, 429];
const HUNG_UP = ["UND_ERR_SOCKET", "ECONNRESET"];

/** What the SDK threw, as something to give up on or to try again. */
export function failureOf(cause: unknown, profile: Profile): Refusal | Unavailable {
  if (cause instanceof Refusal) return new Refusal(`The model's service sent too much. ${cause.message}`);
  const reason = rootCause(cause);
  // A proxy may answer with a whole page, and a server may repeat the key that it was sent.
  const quote = scrubber([profile.apiKey ?? ""])(messageOf(reason)).slice(0, LONGEST_QUOTE);
  if (!(cause instanceof APIError) || cause.status === undefined) {
    const code = codeOf(reason);
    const neverArrived = cause instanceof APIConnectionError && !HUNG_UP.includes(code);
    const said = `The model's service did not answer: ${quote || code}`;
    return neverArrived ? new Unavailable(said, { cause }) : new LostAnswer(said, { cause });
  }

  const isFinal = cause.type === "insufficient_quota" || (cause.status < 500 && !PASSING.includes(cause.status));
  if (isFinal) return new Refusal(`${meaningOf(cause, profile)} It said: ${quote}`, { cause });
  const retryAfterMs = Number(cause.headers?.get("retry-after")) * 1000 || undefined;
  return new Unavailable(`The model's service failed: ${quote}`, { cause, retryAfterMs });
}

function meaningOf({ status = 0, type, code, param }: APIError, { model, api }: Profile): string {
  if (status < 400) return "The model's service redirects, and no key follows a redirect. Set its final URL.";
  if (type === "insufficient_quota") return "The model's account has no credit left. Add some, then retry.";
  if (code === "content_filter") return "The service's content filter blocked the prompt.";
  if (param === "reasoning_effort" && api === "chat") {
    return `${model} does not take this request on Chat Completions. Set "api: responses" for it, or another effort.`;
  }
  if (status === 413 || code === "context_length_exceeded" || type === "exceed_context_size_error") {
    return `The request is too long for ${model}. Give it a larger context or limit, or use another model.`;
  }
  if (status === 401 || status === 403) return "The model's service refused the API key. Check the key.";
  if (status === 404) return `The service does not know ${model}. Check the model's name and URL.`;
  return "The model's service refused the request.";
}
