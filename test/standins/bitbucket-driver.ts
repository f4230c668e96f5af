import { type Note, type Pull, type Repo, rootOf, WEBHOOK_SECRET, type Who, type World } from "./bitbucket-world.ts";
import type { Actor, ForgeDriver } from "./forge-driver.ts";
import type { Standin } from "./server.ts";

/** What people can do on Bitbucket besides what they can do on every forge. */
export interface BitbucketDriver extends ForgeDriver {
  standin: Standin;
  settings: ForgeDriver["settings"] & { token: string };
  /** The stand-in's own records, for a test to change. */
  stored(repo: string): Repo;
  /** `on` is a comment's id. */
  addTask(repo: string, number: number, task: { by: Actor; text: string; on?: string }): Note;
  withdrawVerdict(repo: string, number: number, by: Actor): void;
  openPullAs(repo: string, pull: { author: Actor; branch: string; fromFork?: boolean }): Promise<number>;
}

interface Dialect {
  accountId(who: Who): string;
  tasksHaveWebhooks: boolean;
}

export function bitbucketDriver(world: World, standin: Standin, { accountId, tasksHaveWebhooks }: Dialect) {
  function stored(name: string) {
    const repo = world.find(name);
    if (!repo) throw new Error(`There is no repository ${name}.`);
    return repo;
  }

  function locate(name: string, number: number): [Repo, Pull] {
    const pull = stored(name).pulls[number - 1];
    if (!pull) throw new Error(`${name} has no pull request ${number}.`);
    return [stored(name), pull];
  }

  const noteOf = (pull: Pull, id: string | undefined) => pull.notes.find((note) => String(note.id) === id);

  return {
    standin,
    stored,
    accountId,
    createRepository: world.create,
    renameRepository: async (from, to) => world.rename(stored(from), to),
    gitDir: world.git.gitDir,
    sendWebhooksTo: async (name, url) => stored(name).hooks.register({ url, secret: WEBHOOK_SECRET }),
    reportCi: async (name, commit, run) => void world.build(stored(name), commit, run),
    withdrawVerdict: (name, number, by) => world.judge(...locate(name, number), by, "withdrawn"),

    async push(repo, branch, files) {
      const before = await world.git.head(repo, branch);
      const after = await world.git.commit(repo, branch, files);
      world.pushed({ repo, branch, before, after });
      return after;
    },

    async rewrite(repo, branch, change) {
      const before = await world.git.head(repo, branch);
      const after = await world.git.rewrite(repo, branch, change);
      world.pushed({ repo, branch, before, after });
      return after;
    },

    async renameBranch(name, from, to) {
      const repo = stored(name);
      await world.git.renameBranch(name, from, to);
      if (repo.defaultBranch === from) repo.defaultBranch = to;
      for (const pull of repo.pulls.filter(({ base, state }) => base === from && state === "open")) {
        pull.base = to;
        world.touch(repo, pull, "edited", "maintainer");
      }
    },

    async retarget(name, number, base) {
      const [repo, pull] = locate(name, number);
      pull.base = base;
      world.touch(repo, pull, "edited", "maintainer");
    },

    async pulls(name) {
      return stored(name).pulls.map(({ number, title, body, branch, base, state, draft, reviewers, notes }) => ({
        ...{ number, title, body, branch, base, state, draft },
        reviewers: reviewers.map(accountId),
        comments: notes
          .filter(({ deleted, pending }) => !deleted && !pending)
          .map((note) => ({
            id: String(note.id),
            author: note.by,
            text: note.text,
            ...(note.parent && { replyTo: String(rootOf(note).id) }),
          })),
      }));
    },

    async openPullAs(name, wanted) {
      const head = (await world.git.head(name, wanted.branch)) ?? "0".repeat(40);
      return world.open(stored(name), { ...wanted, head, base: "main", title: "By hand", body: "", draft: false })
        .number;
    },

    /** Each comment is an event of its own, and the verdict comes last with no text. */
    async review(name, number, { by, verdict, body, inline = [] }) {
      const [repo, pull] = locate(name, number);
      const notes = inline.map(({ text, ...place }) =>
        world.note(repo, pull, { by, text, place: { ...place, commit: pull.head } }),
      );
      if (body) world.note(repo, pull, { by, text: body });
      if (verdict !== "commented") world.judge(repo, pull, by, verdict);
      return notes.map(({ id }) => String(id));
    },

    async comment(name, number, { by, text, replyTo }) {
      const [repo, pull] = locate(name, number);
      return String(world.note(repo, pull, { by, text, parent: noteOf(pull, replyTo) }).id);
    },

    addTask(name, number, { by, text, on }) {
      const [repo, pull] = locate(name, number);
      return world.note(
        repo,
        pull,
        { by, text, parent: noteOf(pull, on), isTask: true },
        { silent: !tasksHaveWebhooks },
      );
    },

    async merge(name, number, how) {
      const [repo, pull] = locate(name, number);
      if (pull.draft || pull.state !== "open") throw new Error(`Pull request ${number} is a draft, or is not open.`);
      const before = await world.git.head(name, pull.base);
      const head = (await world.git.head(name, pull.branch)) ?? pull.head;
      const after = await world.git.merge(name, head, pull.base, how);
      Object.assign(pull, { state: "merged", head });
      world.touch(repo, pull, "merged", "maintainer");
      world.pushed({ repo: name, branch: pull.base, before, after });
    },

    async decline(name, number) {
      const [repo, pull] = locate(name, number);
      pull.state = "closed";
      world.touch(repo, pull, "declined", "maintainer");
    },

    async close() {
      await standin.close();
      await world.git.close();
    },
  } satisfies Omit<BitbucketDriver, "kind" | "settings" | "connect">;
}
