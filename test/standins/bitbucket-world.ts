// The state behind both Bitbucket stand-ins. They differ in how they show it.
import type { FastifyInstance } from "fastify";
import type { Actor, ForgeDriver, SeenPull } from "./forge-driver.ts";
import type { Push } from "./git-http.ts";
import { hostedRepositories, type Place } from "./hosted-repositories.ts";
import { webhookSender } from "./server.ts";

export type Who = Actor | "aea";
export const EVERYONE: Who[] = ["aea", "reviewer", "maintainer", "stranger", "other-bot"];
export const WEBHOOK_SECRET = "bitbucket-webhook-secret";

export interface Note {
  id: number;
  version: number;
  by: Who;
  text: string;
  at: number;
  parent?: Note;
  place?: Place;
  isTask?: boolean;
  pending?: boolean;
  deleted?: boolean;
  resolved?: boolean;
}

export interface Verdict {
  id: number;
  by: Who;
  verdict: "changes-requested" | "approved" | "withdrawn";
  at: number;
  commit: string;
}

export interface Pull extends Pick<SeenPull, "number" | "title" | "body" | "branch" | "base" | "state" | "draft"> {
  author: Who;
  fromFork?: boolean;
  closesBranch?: boolean;
  head: string;
  version: number;
  updatedAt: number;
  reviewers: Who[];
  notes: Note[];
  verdicts: Verdict[];
}

export type CiReport = Parameters<ForgeDriver["reportCi"]>[2];
export interface Build extends CiReport {
  number: number;
  commit: string;
  at: number;
}

export interface Repo {
  id: number;
  name: string;
  defaultBranch: string;
  pulls: Pull[];
  builds: Build[];
  /** Data Center's "Required builds" merge checks, as it lists them. */
  requiredBuilds?: object[];
  defaultReviewers: Who[];
  /** Accounts that have lost their access. */
  departed: Who[];
  hooks: ReturnType<typeof webhookSender>;
}

export type PullEvent = "opened" | "edited" | "pushed" | "commented" | "merged" | "declined" | Verdict["verdict"];
export type Event =
  { type: PullEvent; pull: Pull; by: Who } | { type: "push"; push: Push } | { type: "build"; build: Build };

/** An answer other than 2xx, thrown from a route. */
export class Answer extends Error {
  readonly status: number;
  readonly body: unknown;
  constructor(status: number, body: unknown) {
    super(`${status}`);
    this.status = status;
    this.body = body;
  }
}

export function sendAnswers(app: FastifyInstance) {
  app.setErrorHandler((error, _request, reply) =>
    error instanceof Answer ? reply.code(error.status).send(error.body) : reply.send(error),
  );
}

export type World = ReturnType<typeof bitbucketWorld>;

export function bitbucketWorld(announce: (repo: Repo, event: Event) => void) {
  const git = hostedRepositories();
  const repos = new Map<string, Repo>();
  let lastId = 100;
  let lastTime = 0;
  const nextId = () => ++lastId;
  const now = () => {
    lastTime = Math.max(Date.now(), lastTime + 1);
    return lastTime;
  };

  function touch(repo: Repo, pull: Pull, type: PullEvent, by: Who) {
    Object.assign(pull, { version: pull.version + 1, updatedAt: now() });
    announce(repo, { type, pull, by });
  }

  return {
    git,
    now,
    touch,
    all: () => [...repos.values()],
    find: (name: string) => repos.get(name.toLowerCase()),
    mayReview: (repo: Repo, pull: Pull, who: Who) => who !== pull.author && !repo.departed.includes(who),

    rename(repo: Repo, name: string) {
      git.rename(repo.name, name);
      repos.delete(repo.name.toLowerCase());
      repos.set(name.toLowerCase(), Object.assign(repo, { name }));
    },

    async create(name: string, from: string) {
      await git.create(name, from);
      const hooks = webhookSender("x-hub-signature");
      repos.set(name.toLowerCase(), {
        id: nextId(),
        name,
        defaultBranch: "main",
        pulls: [],
        builds: [],
        defaultReviewers: [],
        departed: [],
        hooks,
      });
    },

    open(
      repo: Repo,
      wanted: Pick<Pull, "title" | "body" | "branch" | "base" | "draft" | "author" | "head" | "fromFork">,
    ) {
      const fresh = { number: repo.pulls.length + 1, version: 0, updatedAt: now() };
      const pull: Pull = { ...wanted, ...fresh, state: "open", reviewers: [], notes: [], verdicts: [] };
      repo.pulls.push(pull);
      announce(repo, { type: "opened", pull, by: pull.author });
      return pull;
    },

    /** Comments leave the pull request's version and time as they are. */
    note(repo: Repo, pull: Pull, wanted: Omit<Note, "id" | "version" | "at">, { silent = false } = {}) {
      const note: Note = { ...wanted, id: nextId(), version: 0, at: now() };
      pull.notes.push(note);
      if (!silent) announce(repo, { type: "commented", pull, by: note.by });
      return note;
    },

    judge(repo: Repo, pull: Pull, by: Who, verdict: Verdict["verdict"]) {
      pull.verdicts.push({ id: nextId(), by, verdict, at: now(), commit: pull.head });
      announce(repo, { type: verdict, pull, by });
    },

    build(repo: Repo, commit: string, report: CiReport) {
      // A run that was pending ends under its own number.
      const last = repo.builds.findLast((other) => other.commit === commit && other.name === report.name);
      const number = last?.state === "pending" ? last.number : nextId();
      const build = { ...report, commit, number, at: now() };
      repo.builds = [...repo.builds.filter((other) => other.number !== number), build];
      announce(repo, { type: "build", build });
      return build;
    },

    pushed(push: Push) {
      const repo = repos.get(push.repo.toLowerCase());
      if (!repo) return;
      announce(repo, { type: "push", push });
      for (const pull of repo.pulls.filter((open) => open.state === "open" && open.branch === push.branch)) {
        pull.head = push.after;
        touch(repo, pull, "pushed", "maintainer");
      }
    },
  };
}

export function rootOf(note: Note): Note {
  return note.parent ? rootOf(note.parent) : note;
}

export function lastVerdict(pull: Pull, who: Who) {
  return pull.verdicts.findLast(({ by }) => by === who);
}
