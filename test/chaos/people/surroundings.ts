import { mkdirSync } from "node:fs";
import { startBitbucketCloud } from "../../standins/bitbucket-cloud/index.ts";
import { startBitbucketDc } from "../../standins/bitbucket-dc/index.ts";
import type { ForgeDriver } from "../../standins/forge-driver.ts";
import { startGitea } from "../../standins/gitea/index.ts";
import { startGitHub } from "../../standins/github/index.ts";
import { startJenkins } from "../../standins/jenkins.ts";
import { startJira } from "../../standins/jira/index.ts";
import { startModel } from "../../standins/model.ts";
import { initRepo } from "../../support/git.ts";
import { optionalProgram } from "../../support/optional.ts";
import { PAPER_FILES, paperModel } from "../../support/papers.ts";
import { jiraEnv } from "../../support/service.ts";

/** One repository, in which one story is played at a time. */
export interface Lane {
  forge: ForgeDriver;
  /** Its entry in the settings. People rename it. */
  listed: { name: string };
  /** The default branch, which people rename. */
  trunk: string;
}

export type Surroundings = Awaited<ReturnType<typeof startSurroundings>>;

/** Jira, Jenkins, the model and all four forges, each with `perForge` repositories. Gitea is the real program. */
export async function startSurroundings(dir: string, perForge: number) {
  const gitea = optionalProgram("gitea");
  const [jira, model, jenkins, ...forges] = await Promise.all([
    startJira("cloud"),
    startModel(paperModel),
    startJenkins(),
    ...[startGitHub(), startBitbucketCloud(), startBitbucketDc(), ...(gitea ? [startGitea(gitea)] : [])],
  ]);
  mkdirSync(dir);
  initRepo(dir, PAPER_FILES);
  const lanes: Lane[] = [];
  for (const forge of forges) {
    for (let number = 1; number <= perForge; number++) {
      const name = `acme/${forge.kind}-${number}`;
      await forge.createRepository(name, dir);
      const obey = [forge.accountId("reviewer")];
      const listed = { name, forge: forge.kind, projects: ["CHAOS", "MOVED"], drafts: false, obey };
      lanes.push({ forge, listed, trunk: "main" });
    }
  }
  const { url: JENKINS_URL, user: JENKINS_USER, token: JENKINS_TOKEN } = jenkins.settings;

  return {
    jira,
    model,
    jenkins,
    lanes,
    origins: [
      jira.standin.url,
      model.standin.url,
      JENKINS_URL,
      ...forges.map(originOf),
      ...forges.flatMap(({ storageUrl }) => storageUrl ?? []),
    ].map((url) => new URL(url).origin),
    env: { ...jiraEnv(jira.settings), ...model.env, JENKINS_URL, JENKINS_USER, JENKINS_TOKEN },
    settings: {
      forges: Object.fromEntries(forges.map(({ kind, settings }) => [kind, { ...settings, looksPerHour: 3600 }])),
      repositories: lanes.map(({ listed }) => listed),
      review: { quietSeconds: 0.2, maxRounds: 20 },
    },
    async sendWebhooksTo(url: string) {
      jira.sendWebhooksTo(`${url}/webhook/jira`);
      for (const { forge, listed } of lanes)
        await forge.sendWebhooksTo(listed.name, `${url}/webhook/${forge.kind.split("-")[0]}`);
    },
    close: () => Promise.all([jira, model, jenkins, ...forges].map((each) => each.close())),
  };
}

export function originOf({ standin, settings }: ForgeDriver) {
  return new URL(standin?.url ?? settings.url).origin;
}
