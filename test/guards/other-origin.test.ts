// Each client is set up for `home`, which then points it at `elsewhere`. Both are on loopback.
import { generateKeyPairSync } from "node:crypto";
import type { RequestListener } from "node:http";
import { describe, expect, it } from "vitest";
import { createBitbucketCloudHost } from "../../src/connectors/bitbucket-cloud/host.ts";
import { createBitbucketDcHost } from "../../src/connectors/bitbucket-dc/host.ts";
import { createConfluenceSource } from "../../src/connectors/confluence/source.ts";
import { createFirefliesSource } from "../../src/connectors/fireflies/source.ts";
import { createGiteaHost } from "../../src/connectors/gitea/host.ts";
import { redeemAppCode } from "../../src/connectors/github/app-manifest.ts";
import { createGitHubHost } from "../../src/connectors/github/host.ts";
import { createHttpClient } from "../../src/connectors/http/client.ts";
import { confirmPushAccess } from "../../src/connectors/http/git-access.ts";
import { createTransport } from "../../src/connectors/http/transport.ts";
import { createJenkinsServer } from "../../src/connectors/jenkins/server.ts";
import { createJiraTracker } from "../../src/connectors/jira/tracker.ts";
import { createSlackNotifier } from "../../src/connectors/slack/notifier.ts";
import { createSlackSource } from "../../src/connectors/slack/search.ts";
import { createEndpointEmbedder } from "../../src/model/embeddings/endpoint.ts";
import { MODEL_PROVIDERS, type ModelProfile } from "../../src/model/profile.ts";
import { connectProvider } from "../../src/model/providers/connect.ts";
import { langfuseExporter } from "../../src/telemetry/langfuse.ts";
import { secretSpellings } from "../../src/telemetry/scrub.ts";
import { openMirror } from "../../src/workspace/git/mirror.ts";
import { answer, scripted } from "../connectors/http/servers.ts";
import { PROFILE } from "../model/bench.ts";
import { scratch } from "../support/scratch.ts";

const token = "dummy-credential-1234";
const fetch = createTransport({});
const REPO = "acme/app";
const DRAFT = { mark: "m", body: "Private words" };
const TOPIC = { words: ["steel"] };
const NO_CACHE = { remember: (_name, _life, _schema, make) => make() };
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const app = { id: 1, privateKey: String(key.export({ type: "pkcs8", format: "pem" })) };

const cloud = (url: string) => createJiraTracker({ kind: "cloud", url, email: "a@b.test", token }, fetch);
const dataCenter = (url: string) => createJiraTracker({ kind: "data-center", url, token }, fetch);
const github = (url: string) => createGitHubHost({ url, token }, fetch).repository(REPO);
const gitea = (url: string) => createGiteaHost({ url, token }, fetch).repository(REPO);
const bitbucketCloud = (url: string) => createBitbucketCloudHost({ url, token }, fetch).repository(REPO);
const bitbucketDc = (url: string) => createBitbucketDcHost({ url, token }, fetch).repository(REPO);
const jenkins = (url: string) => createJenkinsServer({ url, user: "aea", token }, fetch);
const confluence = (url: string) => createConfluenceSource({ url, token, spaces: ["ENG"] }, fetch);
const run = (id: string, url?: string) => ({ id, name: "build", state: "failed" as const, url });
const remote = (url: string) => ({ url: `${url}/${REPO}.git`, authorization: `Bearer ${token}` });

const FORGES = Object.entries({ github, gitea, bitbucketCloud, bitbucketDc });
const API = { openai: "responses", azure: "responses", anthropic: "messages" };

type Use = [name: string, use: (url: string) => Promise<unknown>];

/** These may follow a redirect, as to the host that stores a log. */
const READS: Use[] = [
  ["Jira Cloud", (url) => cloud(url).ticket("MAT-1")],
  ["Jira Data Center", (url) => dataCenter(url).ticket("MAT-1")],
  ...FORGES.map(([name, forge]): Use => [name, (url) => forge(url).defaultBranch()]),
  ["a GitHub App", (url) => createGitHubHost({ url, app }, fetch).repository(REPO).remote()],
  ["a log of GitHub Actions", (url) => github(url).ciLog(run("actions:1:2"))],
  ["a log of Gitea Actions", (url) => gitea(url).ciLog(run("a:1", `${url}/${REPO}/actions/runs/1/jobs/0`))],
  ["a log of Bitbucket Pipelines", (url) => bitbucketCloud(url).ciLog(run("pipeline 1 step"))],
  ["a log of Jenkins", (url) => jenkins(url).ciLog(run("1", `${url}/job/app/1/`))],
  ["Confluence", (url) => confluence(url).search(TOPIC, NO_CACHE)],
  ["Slack's search", (url) => createSlackSource({ url, token, channels: [] }, fetch).search(TOPIC, NO_CACHE)],
];

const FOLLOW_NONE: Use[] = [
  ["a comment in Jira", (url) => cloud(url).addComment("MAT-1", DRAFT)],
  ...FORGES.map(([name, forge]): Use => [`a comment on ${name}`, (url) => forge(url).comment(1, DRAFT)]),
  ["GitHub's GraphQL", (url) => github(url).openPulls()],
  ["the code of a new GitHub App", (url) => redeemAppCode(url, token, fetch)],
  ["Slack's webhook", (url) => createSlackNotifier(`${url}/${token}`, fetch)({ headline: "Private words" })],
  ["Fireflies", (url) => createFirefliesSource({ url, token }, fetch).search(TOPIC, NO_CACHE)],
  ...MODEL_PROVIDERS.map(
    (provider): Use => [provider, (url) => askModel({ provider, api: API[provider] ?? "chat", url })],
  ),
  [
    "embeddings",
    (url) => createEndpointEmbedder({ url, apiKey: token, model: "m" }, fetch, String).embed(["Private words"]),
  ],
  ["Langfuse", exportToLangfuse],
  ["the trial of a push", (url) => confirmPushAccess(remote(url), fetch)],
  [
    "git",
    async (url) => (await openMirror({ dir: scratch(), network: {}, remote: async () => remote(url) })).fetch(["main"]),
  ],
];

function askModel(where: Partial<ModelProfile>) {
  const provider = connectProvider({ ...PROFILE, ...where, apiKey: token }, fetch);
  return provider({ messages: [], tools: [], answer: {} }, { outputTokens: 16, ms: 60_000 });
}

function exportToLangfuse(url: string) {
  const exporter = langfuseExporter({ url, publicKey: "pk", secretKey: token, fetch });
  return new Promise((resolve, reject) => exporter.export([], ({ error }) => (error ? reject(error) : resolve(url))));
}

type Server = Awaited<ReturnType<typeof scripted>>;

/** The requests that carry the token in any spelling, or an App's signed one. */
function withCredential({ requests }: Server) {
  const seen = requests.map(({ url, rawHeaders }) => [url, ...rawHeaders].join(" "));
  return seen.filter((text) => /bearer ey/i.test(text) || secretSpellings(token).some((form) => text.includes(form)));
}

async function redirecting(status: number) {
  const elsewhere = await scripted(answer(200));
  return { elsewhere, home: await scripted(answer(status, { location: `${elsewhere.url}/moved` })) };
}

describe.each([302, 307])("after a redirect by %i", (status) => {
  it.each(READS)("no credential goes on: %s", async (_name, use) => {
    const { home, elsewhere } = await redirecting(status);
    await Promise.allSettled([use(home.url)]);
    expect(withCredential(home)).not.toEqual([]);
    expect(elsewhere.requests).not.toEqual([]);
    expect(withCredential(elsewhere)).toEqual([]);
  });

  it.each(FOLLOW_NONE)("nothing goes on, and the call fails: %s", async (_name, use) => {
    const { home, elsewhere } = await redirecting(status);
    await expect(use(home.url)).rejects.toThrow(String(status));
    expect(withCredential(home)).not.toEqual([]);
    expect(elsewhere.requests).toEqual([]);
  });
});

const json = (body: object, headers = {}) =>
  answer(200, { "content-type": "application/json", ...headers }, JSON.stringify(body));

describe("an address in an answer", () => {
  const link = (url: string) => ({ link: `<${url}/page?page=2>; rel="next"`, "x-total-count": "2" });
  const hit = { url: "/page", content: { id: "1", space: { id: 1, key: "ENG" }, ancestors: [], title: "Steel" } };

  it.each<[...Use, (elsewhere: string) => RequestListener[]]>([
    [
      "Bitbucket Cloud's next page",
      (url) => bitbucketCloud(url).openPulls(),
      (elsewhere) => [json({ values: [], next: `${elsewhere}/page?page=2` }), json({ values: [] })],
    ],
    ["GitHub's next page", (url) => github(url).findPull("a"), (elsewhere) => [json([], link(elsewhere)), json([])]],
    [
      "Gitea's next page",
      (url) => gitea(url).openPulls(),
      (elsewhere) => [json({ max_response_items: 1 }), json([], link(elsewhere)), json([])],
    ],
    [
      "Jira's next page",
      (url) => cloud(url).recentlyChanged(["MAT"], 5),
      (nextPage) => [json({ issues: [], nextPageToken: nextPage, nextPage }), json({ issues: [], accountId: "us" })],
    ],
    [
      "Confluence's next page",
      (url) => confluence(url).search(TOPIC, NO_CACHE),
      (elsewhere) => [json({ results: [hit], _links: { base: elsewhere, next: `${elsewhere}/page` } }), answer(404)],
    ],
  ])("is not followed: %s", async (_name, use, answers) => {
    const elsewhere = await scripted(answer(404));
    const pages = answers(elsewhere.url);
    const home = await scripted(...pages);
    await use(home.url);
    expect(home.requests.length).toBeGreaterThanOrEqual(pages.length);
    expect(elsewhere.requests).toEqual([]);
  });

  it.each(FORGES)("does not decide where git goes: %s", async (_name, forge) => {
    const elsewhere = await scripted(answer(404));
    const links = { clone: [{ name: "https", href: elsewhere.url }] };
    const home = await scripted(json({ login: "aea", clone_url: elsewhere.url, links }));
    expect(new URL((await forge(home.url).remote()).url).origin).toBe(home.url);
  });

  it("is not followed from a build's status", async () => {
    const [home, elsewhere] = [await scripted(answer(200)), await scripted(answer(200))];
    const reported = run("status:1", `${elsewhere.url}/job/app/1/`);
    for (const server of [jenkins, ...FORGES.map(([, forge]) => forge)].map((connect) => connect(home.url))) {
      expect([await server.ciLog(reported), await server.rerun(reported)]).toEqual([undefined, false]);
    }
    expect([...home.requests, ...elsewhere.requests]).toEqual([]);
  });

  it("is refused by the shared client", async () => {
    const [home, elsewhere] = [await scripted(answer(200)), await scripted(answer(200))];
    const client = createHttpClient({ service: "Service", baseUrl: home.url, authorization: token }, fetch);
    await expect(client.send("GET", `${elsewhere.url}/page/2`)).rejects.toThrow(/not its configured address/);
    expect(elsewhere.requests).toEqual([]);
  });
});

describe.each([
  ["Cloud", cloud, "/rest/api/3/attachment/content/"],
  ["Data Center", dataCenter, "/secure/attachment/"],
])("an attachment in Jira %s", (_name, jira, folder) => {
  it("comes from the configured Jira, whatever addresses the ticket names", async () => {
    const elsewhere = await scripted(answer(200, {}, "evil"));
    const { url } = elsewhere;
    const attachment = [
      { id: "1", filename: "a.csv", size: 4, content: url, self: url },
      { id: url, filename: `../../../..${url.replace("http:", "")}`, size: 4, content: url },
    ];
    const issue = { key: "MAT-1", self: url, fields: { summary: "s", description: `!${url}/a.png!`, attachment } };
    const comments = { comments: [], total: 0 };
    const home = await scripted(json({ accountId: "us" }), json(issue), json(comments), answer(200, {}, "good"));

    const tracker = jira(home.url);
    const { attachments } = (await tracker.ticket("MAT-1")) ?? expect.fail();
    for (const file of attachments) expect(Buffer.from(await tracker.download(file)).toString()).toBe("good");
    expect(home.requests.filter((request) => request.url?.startsWith(folder))).toHaveLength(2);
    expect(elsewhere.requests).toEqual([]);
  });

  it("is not fetched from where Jira redirects", async () => {
    const elsewhere = await scripted(answer(200));
    const moved = answer(303, { location: `${elsewhere.url}/moved` });
    const myself = json({ name: "aea", key: "aea" }, { "set-cookie": "JSESSIONID=1" });
    const home = await scripted(moved, myself, myself, moved);
    await expect(jira(home.url).download({ id: "1", name: "a.csv", bytes: 2 })).rejects.toThrow(
      /answered 303|asks AEA to sign in/,
    );
    expect(elsewhere.requests).toEqual([]);
  });
});
