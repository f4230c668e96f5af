export type Scrub = (text: string) => string;

// A shorter one would redact ordinary words; local model servers are given keys such as "none".
const MIN_SECRET_LENGTH = 8;
const LONG_LINE = /^[\w+/=]{40,}$/;

/**
 * Lists the forms in which a secret may appear in text. A secret of several lines, such as a key, is also recognised by
 * any of its long lines.
 */
export function secretSpellings(secret: string, shortest = MIN_SECRET_LENGTH): string[] {
  const whole = secret.trim();
  if (whole.length < shortest) return [];
  const lines = whole.split(/\s*\n/).filter((line) => LONG_LINE.test(line));
  const base64 = base64Forms(whole);
  const base64url = base64.map((core) => core.replaceAll("+", "-").replaceAll("/", "_"));
  const escaped = [JSON.stringify(whole).slice(1, -1), encodeURIComponent(whole)];
  return [...new Set([whole, ...escaped, ...lines, ...base64, ...base64url])];
}

/** Returns a function that redacts these secrets, also as they look in JSON, in Markdown, in a URL and in base64. */
export function createScrubber(secrets: readonly string[], shortest?: number): Scrub {
  const all = secrets.flatMap((secret) => secretSpellings(secret, shortest));
  const spellings = [...new Set(all)].sort((one, other) => other.length - one.length);
  const forms = spellings.map(escapeTolerantPattern);
  return (text) => forms.reduce<string>((clean, form) => clean.replaceAll(form, "[secret]"), text);
}

/**
 * Matches a spelling even if it is escaped: Markdown may put a backslash before punctuation, and JSON then doubles it.
 */
function escapeTolerantPattern(spelling: string): string | RegExp {
  if (!/[_*~`|<&[\]\\]/.test(spelling)) return spelling;
  const pattern = spelling.replace(/[\W_]/g, (mark, at: number) => {
    const exact = `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return at === 0 ? exact : `\\\\{0,3}${exact}`;
  });
  return new RegExp(pattern, "g");
}

/**
 * The three ways in which a secret is encoded inside a longer base64 text, such as `user:token`. The edges are left
 * off, since they depend on its neighbours.
 */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString("base64")
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
}

/** Extracts the secrets from an `Authorization` header: its credential, and the password inside a Basic one. */
export function secretsInAuthorization(authorization: string): string[] {
  const [scheme = "", credential = scheme] = authorization.trim().split(/\s+/);
  if (!/^basic$/i.test(scheme)) return [credential];
  const login = Buffer.from(credential, "base64").toString();
  return [credential, login.slice(login.indexOf(":") + 1)];
}
