import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type MirrorOptions, openMirror } from "../../../src/workspace/git/mirror.ts";
import type { Mirror } from "../../../src/workspace/git/repository.ts";
import { serveGit } from "../../standins/git-http.ts";
import { hostedRepositories } from "../../standins/hosted-repositories.ts";
import { startStandin } from "../../standins/server.ts";
import { git, initRepo } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";

export const REPO = "acme/app";
export const TOKEN = "dummy-token-1234";
export const AUTHORIZATION = `Basic ${btoa(`bot:${TOKEN}`)}`;

/** One repository over HTTP, and a folder for its mirror. */
export async function startForge() {
  const repositories = hostedRepositories();
  await repositories.create(REPO, initRepo(scratch(), { a: "1\n" }));
  const server = await startStandin((app) =>
    serveGit(app, { repositories, authorise: (given) => given === AUTHORIZATION }),
  );
  onTestFinished(async () => {
    await server.close();
    await repositories.close();
  });
  const gitDir = repositories.gitDir(REPO);
  const dir = join(scratch(), "거울 mirror");
  const remote = { url: `${server.url}/${REPO}.git`, authorization: AUTHORIZATION };
  return {
    server,
    gitDir,
    dir,
    remote,
    main: git(gitDir, "rev-parse", "main"),
    /** A person's commit on a branch, which starts from `parent`. */
    commit(branch: string, parent = branch) {
      const commit = git(gitDir, "commit-tree", "-p", parent, "-m", `On ${branch} from ${parent}`, "main^{tree}");
      git(gitDir, "update-ref", `refs/heads/${branch}`, commit);
      return commit;
    },
    open: (options: Partial<MirrorOptions> = {}) =>
      openMirror({ dir, remote: async () => remote, network: {}, ...options }),
  };
}

export async function commitOn(mirror: Mirror, parent: string, text: string) {
  const tree = await mirror.editTree(parent, [{ path: "a", content: { mode: "100644", blob: Buffer.from(text) } }]);
  return mirror.commit({ tree, parents: [parent], message: text, author: { name: "AEA", email: "aea@example.com" } });
}
