import { type APIError, OpenAI } from "openai";
import type { Picture } from "../../domain/model.ts";
import { type RequestAttempt, sdkOptions } from "./retry.ts";

/**
 * An OpenAI client that also reads other servers' errors. Gemini puts its error into a list, and others put it at the
 * top level. The SDK would report either as "no body".
 */
class CompatibleClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const found: { error?: unknown } | undefined = Array.isArray(body) ? body[0] : body;
    return super.makeStatusError(status, { error: found?.error ?? found }, text, headers);
  }
}

/** Creates a client of OpenAI's SDK, which also serves Azure, Groq and every compatible server. */
export function createOpenAiClient(attempt: RequestAttempt): OpenAI {
  return new CompatibleClient({ ...sdkOptions(attempt), baseURL: attempt.profile.url });
}

export function dataUrlOf({ mediaType, base64 }: Picture): string {
  return `data:${mediaType};base64,${base64}`;
}

export async function shutdownDate(attempt: RequestAttempt): Promise<unknown> {
  const model = await createOpenAiClient(attempt).models.retrieve(attempt.profile.model);
  // The field is newer than this version of the SDK, which is the last for Node 20.
  return "shutdown_date" in model ? model.shutdown_date : undefined;
}
