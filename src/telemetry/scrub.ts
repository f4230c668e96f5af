export type Scrub = (text: string) => string;

// A shorter one would blank ordinary words; local model servers are given keys such as "none".
const SHORTEST_SECRET = 8;

/** Blanks the installation's secrets, also as they look in JSON, in a URL and in base64. */
export function scrubber(secrets: readonly string[]): Scrub {
  const forms = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      encodeURIComponent(secret),
      ...inBase64(secret),
    ]);
  const longestFirst = [...new Set(forms)].sort((one, other) => other.length - one.length);
  return (text) => longestFirst.reduce((clean, form) => clean.replaceAll(form, "[secret]"), text);
}

/** Inside a longer text, such as `user:token`, a secret has one of three encodings, by its offset. */
function inBase64(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toString("base64"));
}
