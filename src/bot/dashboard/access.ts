import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";

const SESSION_SECONDS = 12 * 60 * 60;

export interface Tokens {
  /** The installation's token. Sessions are signed with it, so every replica honours them, and a new token ends them. */
  readonly installation: string;
  /** For commands on this machine. It dies with this process. */
  readonly local: string;
}

export interface Access {
  isToken(given: string): boolean;
  admits(request: { method: string; headers: IncomingHttpHeaders }): boolean;
  /** Values for `set-cookie`. */
  openSession(options: { secure: boolean }): string;
  closeSession(): string;
}

/** Who may come in: a program with the token, or a browser with the session that the token bought. */
export function accessBy(tokens: Tokens, now: () => number = Date.now): Access {
  const signed = (text: string): string => createHmac("sha256", tokens.installation).update(text).digest("hex");
  // Cookies ignore ports, so two installations on one host need two names.
  const name = `aea-${signed("cookie").slice(0, 8)}`;
  const cookie = (value: string, seconds: number): string =>
    `${name}=${value}; Max-Age=${seconds}; Path=/; HttpOnly; SameSite=Lax`;
  const sessionUntil = (end: number): string => `${end}.${signed(`session until ${end}`)}`;
  const isToken = (given: string): boolean => Object.values(tokens).some((token) => same(given, token));

  function isSession(pair: string): boolean {
    const end = Number.parseInt(pair.slice(name.length + 1), 10);
    return end > now() && same(pair, `${name}=${sessionUntil(end)}`);
  }

  return {
    isToken,
    admits({ method, headers }) {
      const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
      if (bearer !== undefined && isToken(bearer)) return true;
      // Another site can make a browser send our cookie, but not a header of its choosing: we allow no CORS.
      const intended = method === "GET" || method === "HEAD" || headers["x-requested-with"] === "aea";
      return intended && (headers.cookie ?? "").split(";").some((pair) => isSession(pair.trim()));
    },
    openSession: ({ secure }) =>
      cookie(sessionUntil(now() + SESSION_SECONDS * 1000), SESSION_SECONDS) + (secure ? "; Secure" : ""),
    closeSession: () => cookie("", 0),
  };
}

/** Digests have one length, so the time taken tells neither the secret's length nor how much of it was right. */
function same(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}
