import { credentialsIn, scrubber } from "../../telemetry/scrub.ts";

/**
 * A server may quote the request that it turns down. Its words are cleaned here, before any of them is cut off, and while
 * a token that was made just for this hour is known.
 */
export async function withoutEcho(response: Response, sent: RequestInit["headers"]): Promise<Response> {
  const authorization = response.status >= 400 && new Headers(sent).get("authorization");
  if (!authorization) return response;
  const said = await response.clone().text();
  const clean = scrubber(credentialsIn(authorization))(said);
  return clean === said ? response : new Response(clean, response);
}
