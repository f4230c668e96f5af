import { type ZodType, z } from "zod";
import type { ForgeKind } from "../../domain/forge.ts";
import { withoutEndSlash } from "../../domain/network.ts";
import { repositoryPolicySchema } from "../../jobs/policy.ts";
import { PROVIDERS } from "../../model/profile.ts";
import { credential, webUrl } from "../settings/parse.ts";
import { SERVICES } from "../settings/providers.ts";
import type { Ask } from "./dialogue.ts";

const FORGES = ["github", "bitbucket-cloud", "bitbucket-dc", "gitea"] as const;
const SECRET = { usual: "", isSecret: true };

const text = z.string();
const token = orNone(credential);
const email = z.email("Expected an e-mail address");
const lowerCase = text.toLowerCase();
const projectKey = text.toUpperCase().regex(/^[A-Z]\w*$/, "Expected a key such as MAT");

export const address = webUrl.transform(withoutEndSlash);

/** An answer that was left out is empty. */
export interface Answers {
  readonly jira: { readonly url: string; readonly email: string; readonly token: string; readonly project: string };
  readonly forge: {
    readonly kind: ForgeKind;
    readonly url: string;
    readonly repo: string;
    readonly token: string;
    readonly obey: readonly string[];
  };
  /** As variables. */
  readonly model: Readonly<Record<string, string | undefined>>;
  readonly publicUrl: string;
}

export async function interview(ask: Ask): Promise<Answers> {
  return {
    jira: await aboutJira(ask),
    forge: await aboutForge(ask),
    model: await aboutModel(ask),
    publicUrl: await ask("public-url", orNone(address), { usual: "" }),
  };
}

function orNone(schema: ZodType<string, string>): ZodType<string> {
  return text
    .transform((answer) => answer || undefined)
    .pipe(schema.optional())
    .transform((answer) => answer ?? "");
}

async function aboutJira(ask: Ask): Promise<Answers["jira"]> {
  const typed = await ask("jira-url", address);
  const { hostname, origin } = new URL(typed);
  const isCloud = hostname.endsWith(".atlassian.net");
  return {
    // People paste the address of the page that they are on.
    url: isCloud ? origin : typed.replace(/\/(browse|secure|projects)\/.*/, ""),
    email: await (isCloud ? ask("jira-email", email) : ask("jira-email", orNone(email), { usual: "" })),
    token: await ask("jira-token", token, SECRET),
    project: await ask("project", projectKey),
  };
}

async function aboutForge(ask: Ask): Promise<Answers["forge"]> {
  const kind = await ask("forge", lowerCase.pipe(z.enum(FORGES)), { usual: "github" });
  const usual = kind === "github" ? "https://github.com" : undefined;
  const url = kind === "bitbucket-cloud" ? "https://bitbucket.org" : await ask("forge-url", address, { usual });
  const repo = await ask("repo", repositoryPolicySchema.shape.name);
  const access = await ask("forge-token", token, SECRET);
  // With the least permissions, these two will not tell who may write.
  const obey = kind === "bitbucket-cloud" || kind === "gitea" ? await ask("obey", text, { usual: "" }) : "";
  return { kind, url, repo, token: access, obey: obey.split(/[\s,]+/).filter(Boolean) };
}

async function aboutModel(ask: Ask): Promise<Answers["model"]> {
  const provider = await ask("model", lowerCase.pipe(z.enum(["none", ...PROVIDERS])), { usual: "none" });
  if (provider === "none") return {};
  const { variables, url: usualUrl, model: usualName, prices } = SERVICES[provider];
  const isSelfHosted = prices !== undefined;
  const url = isSelfHosted || !usualUrl ? await ask("model-url", address, { usual: usualUrl }) : undefined;
  const name = await ask("model-name", text, { usual: usualName });
  const key = await ask("model-key", token, SECRET);
  return {
    MODEL_PROVIDER: provider,
    [`${variables}_BASE_URL`]: url,
    [`${variables}_MODEL`]: name,
    [`${variables}_API_KEY`]: isSelfHosted ? key || undefined : key,
  };
}
