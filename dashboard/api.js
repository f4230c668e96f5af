const TIMEOUT_MS = 120_000;

/**
 * @template Answer
 * @param {string} path
 * @param {Record<string, string | null>} [query]
 * @returns {Promise<Answer>}
 */
export function get(path, query = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return send("GET", `${path}?${new URLSearchParams(given)}`);
}

/**
 * Throws an error whose message is for the reader.
 * @template Answer
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Answer>}
 */
export async function send(method, path, body) {
  const response = await fetch(path, {
    method,
    headers: { "x-requested-with": "aea", ...(body && { "content-type": "application/json" }) },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("AEA does not answer.");
  });
  // The session has ended, and this address now gives the sign-in form.
  if (response.status === 401) location.reload();
  const answer = await response.json().catch(() => undefined);
  if (!response.ok || answer === undefined) throw new Error(answer?.error ?? `AEA answered ${response.status}.`);
  return answer;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
