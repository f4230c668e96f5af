import { unescape as percentDecoded } from "node:querystring";

const SECRET_NAME = /(token|secret|password|(api|private|secret)_?key|SLACK_WEBHOOK_URL)$/i;

/** Every credential in some settings: the values with a secret's name, those of OTLP's headers, and the passwords in URLs. */
export function secretsIn(settings: unknown, name = ""): string[] {
  if (typeof settings === "object" && settings !== null) {
    return Object.entries(settings).flatMap(([key, value]) => secretsIn(value, key));
  }
  // As it is used: the environment's values are trimmed.
  const value = typeof settings === "string" ? settings.trim() : "";
  if (value === "") return [];
  if (SECRET_NAME.test(name)) return [value];
  const encoded = /OTLP_\w*HEADERS$/i.test(name) ? headerCredentials(value) : passwordsIn(value, name);
  return [...new Set(encoded.flatMap((secret) => [secret, percentDecoded(secret)]))];
}

/** The list also holds harmless headers, whose values would be blanked out of every text. */
function headerCredentials(list: string): string[] {
  return list.split(",").flatMap((header) => {
    const [name = "", ...value] = header.split("=");
    const credential = value.join("=").trim().split(/ |%20/).at(-1) ?? "";
    return /auth|key|token|secret|password/i.test(name) || credential.length >= 20 ? [credential] : [];
  });
}

/** A user with no password is a token, except to PostgreSQL. A proxy's address may lack its scheme. */
function passwordsIn(text: string, name: string): string[] {
  const urls = /_proxy$/i.test(name) && !text.includes("://") ? `http://${text}` : text;
  const logins = [...urls.matchAll(/:\/\/([^/]+)@/g)].map(([, login = ""]) => login);
  const withSecret = /^postgres(?:ql)?:/.test(text) ? logins.filter((login) => login.includes(":")) : logins;
  const inQuery = [...urls.matchAll(/[?&](?:ssl)?password=([^&]+)/g)].map(([, password = ""]) => password);
  return [...withSecret.map((login) => login.slice(login.indexOf(":") + 1)), ...inQuery];
}
