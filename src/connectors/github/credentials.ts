import { type ZodType, z } from "zod";
import { Refusal } from "../../domain/errors.ts";
import type { Self } from "../github-dialect/accounts.ts";
import type { RepositoryName } from "../github-dialect/repository.ts";
import { Time } from "../http/answer.ts";
import { unless } from "../http/client.ts";
import { patient } from "../http/patience.ts";
import { remembered } from "../http/remembered.ts";
import type { Fetch } from "../http/transport.ts";
import { checked, connectOctokit, type Octokit } from "./octokit.ts";

export interface GitHubAccess {
  /** The address that people browse, such as `https://github.com`. */
  readonly url: string;
  readonly token?: string;
  /** The key is in PEM. */
  readonly app?: { readonly id: number; readonly privateKey: string };
}

export interface Session {
  readonly token: string;
  readonly octokit: Octokit;
}

export interface Credential {
  session(): Promise<Session>;
  /** A session in place of one that GitHub refused. Absent where there can be no other. */
  renew?(refused: Session): Promise<Session>;
}

interface Credentials {
  readonly self: Self;
  forRepository(repository: RepositoryName): Credential;
}

/** A token that is handed to git must outlast a long clone. */
const RENEW_EARLY_MS = 10 * 60_000;

export function credentials({ url, token, app }: GitHubAccess, fetch: Fetch): Credentials {
  if (app) return asApp(url, { appId: app.id, privateKey: app.privateKey }, fetch);
  if (token) return withToken(url, token, fetch);
  throw new Refusal("GitHub has no credential. Set GITHUB_TOKEN, or APP_ID and PRIVATE_KEY.");
}

function withToken(url: string, token: string, fetch: Fetch): Credentials {
  const session = remembered(() => openSession(url, token, patient(fetch, "GitHub")));
  const User = z.object({ login: z.string() });
  return {
    self: remembered(async () => (await ask((await session()).octokit, User, "GET /user")).login),
    forRepository: () => ({ session }),
  };
}

function asApp(url: string, identity: { appId: number; privateKey: string }, fetch: Fetch): Credentials {
  const app = remembered(() => connectOctokit(url, identity, patient(fetch, "GitHub")));
  const App = z.object({ slug: z.string() });
  return {
    self: remembered(async () => `${(await ask(await app(), App, "GET /app")).slug}[bot]`),
    forRepository(repository) {
      // Installations are rationed apart, so one that must wait holds up no other.
      const installationFetch = patient(fetch, "GitHub");
      return expiring(async () => {
        const { token, expires_at } = await installationToken(await app(), repository);
        return { ...(await openSession(url, token, installationFetch)), expiresAt: Date.parse(expires_at) };
      });
    },
  };
}

/** Callers that find the same session stale share one successor. */
function expiring(open: () => Promise<Session & { expiresAt: number }>): Credential {
  let current = remembered(open);
  async function replaceIf(isStale: (session: Session & { expiresAt: number }) => boolean): Promise<Session> {
    const seen = current;
    if (isStale(await seen()) && current === seen) current = remembered(open);
    return current();
  }
  return {
    session: () => replaceIf(({ expiresAt }) => expiresAt - Date.now() < RENEW_EARLY_MS),
    renew: (refused) => replaceIf((session) => session === refused),
  };
}

/** The installation is looked up each time, since removing and adding the App changes it. */
async function installationToken(app: Octokit, { owner, repo }: RepositoryName): Promise<z.infer<typeof Grant>> {
  const Installation = z.object({ id: z.number() });
  const found = await unless([404], ask(app, Installation, "GET /repos/{owner}/{repo}/installation", { owner, repo }));
  if (!found) throw new Refusal(`The GitHub App is not installed on ${owner}/${repo}. Install it there.`);
  const narrowed = { installation_id: found.id, repositories: [repo] };
  return ask(app, Grant, "POST /app/installations/{installation_id}/access_tokens", narrowed);
}

const Grant = z.object({ token: z.string(), expires_at: Time });

async function openSession(url: string, token: string, fetch: Fetch): Promise<Session> {
  return { token, octokit: await connectOctokit(url, { githubToken: token }, fetch) };
}

async function ask<T>(octokit: Octokit, schema: ZodType<T>, route: string, parameters = {}): Promise<T> {
  return checked(schema, (await octokit.request(route, parameters)).data, route);
}
