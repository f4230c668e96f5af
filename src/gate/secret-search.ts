import { secretSpellings } from "../telemetry/scrub.ts";

export interface FoundSecret {
  /** What sort it is. Safe to show. */
  readonly kind: string;
  /** Never to be shown. */
  readonly value: string;
  readonly offset: number;
}

const SHAPES: readonly (readonly [kind: string, pattern: RegExp])[] = [
  // The header alone is in every program that reads keys, so some of the key must follow.
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,200}?[A-Za-z\d+/]{40}/g],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{60,})/g],
  ["a GitLab token", /\bglpat-[\w-]{20,}/g],
  ["an Atlassian token", /\b(?:AT[AC]TT3[\w=-]{100,}|ATBB[A-Za-z\d]{32}|BBDC-[A-Za-z\d+/]{40,})/g],
  ["an AWS access key", /\b(?:AKIA|ASIA)[A-Z2-7]{16}\b/g],
  ["a Google API key", /\bAIza[\w-]{35}/g],
  ["a Slack token", /\bxox[abeprs]-\d[\w-]{20,}/g],
  ["a Slack webhook", /hooks\.slack\.com\/services\/T\w+\/B\w+\/\w{20,}/g],
  ["a model provider's key", /\b(?:sk-(?:ant|proj|svcacct|admin)-[\w-]{40,}|(?:sk-|gsk_)[A-Za-z\d]{48,})/g],
  ["a Stripe key", /\b[sr]k_live_[A-Za-z\d]{24,}/g],
  ["an npm token", /\bnpm_[A-Za-z\d]{36}\b/g],
];
const PLACEHOLDER = /EXAMPLE|(\w)\1{15}/;
export const OWN_SECRET = "one of this installation's credentials";

/** Finds tokens and keys of well-known formats in text, and this installation's `own` credentials in any spelling. */
export function findSecrets(text: string, own: readonly string[]): FoundSecret[] {
  const shaped = SHAPES.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map((found) => ({ kind, value: found[0], offset: found.index })),
  );
  const known = own
    .flatMap((secret) => secretSpellings(secret))
    .map((value) => ({ kind: OWN_SECRET, value, offset: text.indexOf(value) }));
  return [
    ...known.filter(({ offset }) => offset >= 0),
    // An unencrypted OpenSSH key starts with a long run of one letter.
    ...shaped.filter(({ value }) => value.startsWith("-----") || !PLACEHOLDER.test(value)),
  ];
}

export function redactFoundSecrets(text: string, own: readonly string[]): string {
  const withoutKeys = text.replace(/(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\w\s+/=\\]{40,}/g, "[secret]");
  // A log may repeat one token on every line.
  return [...new Set(findSecrets(withoutKeys, own).map(({ value }) => value))]
    .sort((one, other) => other.length - one.length)
    .reduce((rest, value) => rest.replaceAll(value, "[secret]"), withoutKeys);
}
