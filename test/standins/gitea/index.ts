import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { createGiteaHost } from "../../../src/connectors/gitea/host.ts";
import { createTransport } from "../../../src/connectors/http/transport.ts";
import { until } from "../../support/until.ts";
import type { ForgeDriver } from "../forge-driver.ts";
import { pushFiles, pushFromClone, runGit } from "../hosted-repositories.ts";
import { signIn } from "./browser.ts";
import { spareIdleHooks } from "./hooks.ts";
import { type Pull, type Remark, reviewsOf, seenPull } from "./seen.ts";
import { type GiteaServer, launchGitea, PASSWORD } from "./server.ts";

/** The bot is an administrator of the repository, so that it may ask who else can write. */
const ACCESS = { aea: "admin", reviewer: "write", maintainer: "write", "other-bot": "write", stranger: "read" };
const SCOPES = ["write:repository", "write:issue", "read:user", "read:organization"];
const EVENTS = ["push", "pull_request", "status"];
const VERDICTS = { "changes-requested": "reject", approved: "approve", commented: "comment" };
const ON_NEW_LINES = { origin: "diff", side: "proposed" };
const CI_STATES = { pending: "pending", passed: "success", failed: "failure" };

export type GiteaDriver = ForgeDriver & { server: GiteaServer };

/** Drives a real Gitea. `program` is its path. */
export async function startGitea(program: string): Promise<GiteaDriver> {
  const server = await launchGitea(program);
  const { api, url } = server;
  for (const username of Object.keys(ACCESS)) {
    const account = { username, password: PASSWORD, email: `${username}@example.com`, must_change_password: false };
    await api("admin", "POST", "/admin/users", account);
  }
  const { sha1: token } = await api<{ sha1: string }>("aea", "POST", "/users/aea/tokens", {
    name: "aea",
    scopes: SCOPES,
  });
  const settings = { kind: "gitea" as const, url, token, webhookSecret: randomBytes(16).toString("hex") };
  const remote = (repo: string) => `${url.replace("//", `//maintainer:${PASSWORD}@`)}/${repo}.git`;
  const gitDir = (repo: string) => join(server.repositories, `${repo.toLowerCase()}.git`);

  /** The pull request, once Gitea has caught up with the last push to its branch. */
  function settled(repo: string, number: number) {
    return until("the pull request to follow its branch", async () => {
      const pull = await api<Pull>("admin", "GET", `/repos/${repo}/pulls/${number}`);
      const followed = await runGit(gitDir(repo), "rev-parse", `refs/pull/${number}/head`);
      return (pull.state === "closed" || followed === pull.head.sha) && pull;
    });
  }

  return {
    kind: "gitea",
    settings,
    server,
    gitDir,
    close: server.close,
    connect: () => createGiteaHost(settings, createTransport({})),
    accountId: (actor) => actor,
    push: (repo, branch, files) => pushFiles(remote(repo), branch, files),
    rewrite: (repo, branch, change) => pushFromClone(remote(repo), branch, change, true),
    retarget: (repo, number, base) => api("maintainer", "PATCH", `/repos/${repo}/pulls/${number}`, { base }),
    renameBranch: (repo, from, name) => api("admin", "PATCH", `/repos/${repo}/branches/${from}`, { name }),
    renameRepository: (from, to) => api("admin", "PATCH", `/repos/${from}`, { name: to.split("/")[1] }),
    decline: (repo, number) => api("maintainer", "PATCH", `/repos/${repo}/pulls/${number}`, { state: "closed" }),

    async createRepository(repo, from) {
      const [owner, name] = repo.split("/");
      if (!(await server.send("admin", "GET", `/orgs/${owner}`)).ok)
        await api("admin", "POST", "/orgs", { username: owner });
      await api("admin", "POST", `/orgs/${owner}/repos`, { name, private: true, default_branch: "main" });
      for (const [user, permission] of Object.entries(ACCESS)) {
        await api("admin", "PUT", `/repos/${repo}/collaborators/${user}`, { permission });
      }
      spareIdleHooks(gitDir(repo));
      await runGit(from, "push", "-q", remote(repo), "refs/heads/*:refs/heads/*");
      await until(
        "the first push",
        async () => !(await api<{ empty: boolean }>("admin", "GET", `/repos/${repo}`)).empty,
      );
    },

    async sendWebhooksTo(repo, target) {
      const config = { url: target, content_type: "json", secret: settings.webhookSecret };
      await api("admin", "POST", `/repos/${repo}/hooks`, { type: "gitea", active: true, events: EVENTS, config });
    },

    pull: async (repo, number) => seenPull(server, repo, await api("admin", "GET", `/repos/${repo}/pulls/${number}`)),

    async pulls(repo) {
      const pulls = await server.list<Pull>(`/repos/${repo}/pulls?state=all`);
      return Promise.all(pulls.toReversed().map((pull) => seenPull(server, repo, pull)));
    },

    async review(repo, number, { by, verdict, body = "", inline = [] }) {
      const page = `/${repo}/pulls/${number}/files/reviews`;
      const { sha } = (await settled(repo, number)).head;
      const submit = await signIn(url, by);
      for (const { path, line, text } of inline) {
        await submit(`${page}/comments`, {
          ...ON_NEW_LINES,
          latest_commit_id: sha,
          path,
          line: `${line}`,
          content: text,
        });
      }
      await submit(`${page}/submit`, { type: VERDICTS[verdict], content: body, commit_id: sha });
      const theirs = (await reviewsOf(server, repo, number)).onCode.filter(({ user }) => user.login === by);
      return theirs.slice(theirs.length - inline.length).map(({ id }) => `inline-${id}`);
    },

    async comment(repo, number, { by, text, replyTo }) {
      const onCode = async () => (await reviewsOf(server, repo, number)).onCode;
      const parent = replyTo && (await onCode()).find(({ id }) => `inline-${id}` === replyTo);
      if (!parent) {
        return `conversation-${(await api<Remark>(by, "POST", `/repos/${repo}/issues/${number}/comments`, { body: text })).id}`;
      }
      const submit = await signIn(url, by);
      await submit(`/${repo}/pulls/${number}/files/reviews/comments`, {
        ...ON_NEW_LINES,
        single_review: "true",
        content: text,
        path: parent.path,
        line: String(parent.position),
        reply: String(parent.pull_request_review_id),
      });
      return `inline-${(await onCode()).findLast(({ user }) => user.login === by)?.id}`;
    },

    async reportCi(repo, commit, { name, state, url: target_url }) {
      await api("maintainer", "POST", `/repos/${repo}/statuses/${commit}`, {
        context: name,
        state: CI_STATES[state],
        target_url,
      });
    },

    async merge(repo, number, how = "merge") {
      const { head, base } = await settled(repo, number);
      // Gitea says "try again later" both while it checks for conflicts and when it has found one.
      await runGit(gitDir(repo), "merge-tree", "--write-tree", base.ref, head.sha);
      await until("Gitea to merge", async () => {
        const response = await server.send("maintainer", "POST", `/repos/${repo}/pulls/${number}/merge`, {
          Do: how,
        });
        const answer = await response.text();
        if (!response.ok && !/try again later/i.test(answer)) throw new Error(`Gitea did not merge: ${answer}`);
        return response.ok;
      });
    },
  };
}
