import { startBitbucketCloud } from "../standins/bitbucket-cloud/index.ts";
import { startBitbucketDc } from "../standins/bitbucket-dc/index.ts";
import type { ForgeDriver } from "../standins/forge-driver.ts";
import { startGitea } from "../standins/gitea/index.ts";
import { startGitHub } from "../standins/github/index.ts";
import { optionalProgram } from "../support/optional.ts";

export const gitea = optionalProgram("gitea");

/** Each forge's Jira project. */
export const PROJECTS = { github: "HUB", "bitbucket-cloud": "CLOUD", "bitbucket-dc": "CENTER", gitea: "TEA" };

/** Every forge at once, each with a repository set up as its page in the docs says. */
export async function everyForge(auth: "token" | "app") {
  const started = await Promise.all([
    startGitHub({ auth }),
    startBitbucketCloud(),
    startBitbucketDc(),
    gitea && startGitea(gitea),
  ]);
  const all = started.filter(Boolean) as ForgeDriver[];
  const access = (forge: ForgeDriver) => ({
    ...(forge.kind === "bitbucket-cloud" && { obey: [forge.accountId("reviewer")] }),
    // These two do not mark an account as automated.
    ...(["gitea", "bitbucket-dc"].includes(forge.kind) && { ignore: [forge.accountId("other-bot")] }),
  });
  return {
    forges: Object.fromEntries(all.map((forge) => [forge.kind, forge])),
    projects: Object.fromEntries(all.map((forge) => [PROJECTS[forge.kind], { forge: forge.kind, ...access(forge) }])),
  };
}
