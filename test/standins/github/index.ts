import { randomBytes } from "node:crypto";
import type { FastifyInstance } from "fastify";
import { createGitHubHost } from "../../../src/connectors/github/host.ts";
import { createTransport } from "../../../src/connectors/http/transport.ts";
import type { ForgeDriver, SeenComment, SeenPull } from "../forge-driver.ts";
import { basicCredentials, serveGit } from "../git-http.ts";
import { type Standin, startStandin } from "../server.ts";
import { addComment, addReply, addReview, emit, moveBranch, reportJob, touch } from "./acts.ts";
import { type Auth, authRoutes, createAuth, manifestRoute } from "./auth.ts";
import { ciRoutes, logStore } from "./ci-routes.ts";
import { graphqlRoute } from "./graphql.ts";
import { commentRoutes, pullRoutes } from "./pull-routes.ts";
import { meterRequests } from "./rate-limit.ts";
import { repositoryRouter } from "./routing.ts";
import { emptyGitHub, type failure, type GitHub, type Note, type Pull } from "./state.ts";

const REVIEW_STATES = {
  "changes-requested": "CHANGES_REQUESTED",
  approved: "APPROVED",
  commented: "COMMENTED",
} as const;
const CI_STATES = { pending: "pending", passed: "success", failed: "failure" };

/** `state` and `auth` let GitHub's own tests set up what the driver has no act for. */
export type GitHubDriver = ForgeDriver & { standin: Standin; state: GitHub; auth: Auth };

/** A GitHub Enterprise Server on loopback. */
export async function startGitHub({ auth: mode = "token" }: { auth?: "token" | "app" } = {}): Promise<GitHubDriver> {
  const github = emptyGitHub(mode);
  const auth = await createAuth(mode);
  github.seesTeams = () => mode === "token" || "members" in auth.grant.permissions;
  const standin = await startStandin((app) => routes(app, github, auth));
  github.url = standin.url;
  const webhookSecret = randomBytes(16).toString("hex");
  const settings = { kind: "github" as const, url: standin.url, webhookSecret, ...auth.settings };

  function end(repo: string, pull: Pull, state: "merged" | "closed") {
    pull.state = state;
    touch(github, github.repo(repo), pull, "pull_request", { action: "closed" });
  }

  function retarget(repo: string, pull: Pull, base: string) {
    pull.base = base;
    touch(github, github.repo(repo), pull, "pull_request", { action: "edited" });
  }

  return {
    kind: "github",
    settings,
    standin,
    state: github,
    auth,
    connect: () => createGitHubHost(settings, createTransport({})),
    accountId: (actor) => github.logins[actor],
    gitDir: github.git.gitDir,
    sendWebhooksTo: async (repo, url) => github.repo(repo).hook.register({ url, secret: webhookSecret }),
    pulls: async (repo) => github.repo(repo).pulls.map(seenPull),
    decline: async (repo, number) => end(repo, github.pull(repo, number), "closed"),

    async createRepository(name, from) {
      await github.git.create(name, from);
      github.addRepo(name, await github.git.branches(name));
    },

    async push(repo, branch, files) {
      const commit = await github.git.commit(repo, branch, files);
      moveBranch(github, github.repo(repo), branch, commit);
      return commit;
    },

    async rewrite(repo, branch, change) {
      const commit = await github.git.rewrite(repo, branch, change);
      moveBranch(github, github.repo(repo), branch, commit);
      return commit;
    },

    async renameBranch(name, from, to) {
      const repo = github.repo(name);
      await github.git.renameBranch(name, from, to);
      repo.heads = await github.git.branches(name);
      if (repo.defaultBranch === from) repo.defaultBranch = to;
      for (const pull of repo.pulls.filter(({ base, state }) => base === from && state === "open"))
        retarget(name, pull, to);
    },

    async renameRepository(from, to) {
      github.git.rename(from, to);
      github.repos.set(to.toLowerCase(), Object.assign(github.repo(from), { name: to }));
      github.repos.delete(from.toLowerCase());
    },

    retarget: async (repo, number, base) => retarget(repo, github.pull(repo, number), base),

    async review(repo, number, { by, verdict, body = "", inline = [] }) {
      const review = { author: by, state: REVIEW_STATES[verdict], body };
      const notes = await addReview(github, github.repo(repo), github.pull(repo, number), review, inline);
      return notes.map(({ id }) => `inline-${id}`);
    },

    async comment(repo, number, { by, text, replyTo }) {
      const pull = github.pull(repo, number);
      const parent = pull.inline.find(({ id }) => `inline-${id}` === replyTo);
      if (!parent) return `conversation-${addComment(github, github.repo(repo), pull, by, text).id}`;
      return `inline-${addReply(github, github.repo(repo), pull, parent.replyTo ?? parent.id, by, text).id}`;
    },

    async reportCi(name, commit, { name: context, state, log, url }) {
      const repo = github.repo(name);
      const conclusion = state === "pending" ? null : CI_STATES[state];
      if (!url) return reportJob(github, repo, commit, { name: context, conclusion, log });
      repo.statuses.push({ id: github.nextId(), commit, context, state: CI_STATES[state], url });
      emit(repo, "status", { sha: commit, context, state: CI_STATES[state], target_url: url });
    },

    async merge(repo, number, how) {
      const pull = github.pull(repo, number);
      if (pull.draft || pull.state !== "open") throw new Error(`Pull request ${number} is a draft or is not open.`);
      const head = (await github.git.head(repo, pull.branch)) ?? pull.branch;
      const commit = await github.git.merge(repo, head, pull.base, how);
      pull.mergedHead = head;
      end(repo, pull, "merged");
      moveBranch(github, github.repo(repo), pull.base, commit);
    },

    async close() {
      await standin.close();
      await github.git.close();
    },
  };
}

async function routes(app: FastifyInstance, github: GitHub, auth: Auth) {
  app.setErrorHandler(({ statusCode = 500, message, errors }: ReturnType<typeof failure>, _request, reply) =>
    reply.code(statusCode).send({ message, errors }),
  );
  serveGit(app, {
    repositories: github.git,
    authorise: (authorization, repo) => auth.reaches(basicCredentials(authorization).password, repo),
    onPush: ({ repo, branch, after }) => moveBranch(github, github.repo(repo), branch, after),
  });
  logStore(app, github);
  manifestRoute(app, github, auth);
  await app.register(
    async (api) => {
      authRoutes(api, github, auth);
      meterRequests(api, github);
      graphqlRoute(api, github, auth);
      for (const add of [pullRoutes, commentRoutes, ciRoutes]) add(repositoryRouter(api, github), github);
    },
    { prefix: "/api" },
  );
}

function seenPull({ number, title, body, branch, base, state, draft, reviewers, ...pull }: Pull): SeenPull {
  const notes: (Note & { kind: string; replyTo?: number })[] = [
    ...pull.reviews.filter((review) => review.body).map((note) => ({ ...note, kind: "review" })),
    ...pull.inline.map((note) => ({ ...note, kind: "inline" })),
    ...pull.comments.map((note) => ({ ...note, kind: "conversation" })),
  ];
  const comments = notes
    .toSorted((one, other) => one.id - other.id)
    .map(({ kind, id, author, body: text, replyTo }): SeenComment => {
      return { id: `${kind}-${id}`, author, text, ...(replyTo && { replyTo: `inline-${replyTo}` }) };
    });
  return { number, title, body, branch, base, state, draft, reviewers: [...reviewers], comments };
}
