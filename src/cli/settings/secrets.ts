const SECRET_NAME = /(token|secret|password|(api|private|secret)_?key|SLACK_WEBHOOK_URL|OTLP_\w*HEADERS)$/i;

/** Every credential in some settings: the values with a secret's name, and the passwords in URLs. */
export function secretsIn(settings: unknown, name = ""): string[] {
  if (typeof settings === "object" && settings !== null) {
    return Object.entries(settings).flatMap(([key, value]) => secretsIn(value, key));
  }
  if (typeof settings !== "string" || settings === "") return [];
  if (SECRET_NAME.test(name)) return [settings];
  const inUrls = [...settings.matchAll(/:\/\/(?:[^/@:]*:)?([^/@]+)@/g)];
  return inUrls.flatMap(([, password]) => password ?? []);
}
