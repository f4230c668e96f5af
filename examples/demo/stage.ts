import { join } from "node:path";
import { startCollector } from "../../test/standins/collector.ts";
import { type GitHubDriver, startGitHub } from "../../test/standins/github/index.ts";
import { type JiraStandin, startJira } from "../../test/standins/jira/index.ts";
import { jiraEnv, type Service, startService } from "../../test/support/service.ts";
import { generateLegacyRepo } from "../legacy/generate.ts";
import { aside, heading, say } from "./output.ts";

export interface Stage {
  readonly repo: string;
  readonly jira: JiraStandin;
  readonly github: GitHubDriver;
  readonly collector: Awaited<ReturnType<typeof startCollector>>;
  readonly service: Service;
  close(): Promise<void>;
}

/** The real service, with its own NATS and database, between stand-ins for Jira and GitHub. There is no model. */
export async function setStage(dir: string): Promise<Stage> {
  const repo = "acme/materials";
  heading("Setting up");
  say("Writing a legacy C++ repository: CP949, CRLF, a UTF-16 resource file, and a source of over 17,000 lines.");
  await generateLegacyRepo(join(dir, "materials"));
  say("Starting stand-ins for Jira Cloud and GitHub on loopback, then `aea serve`.");
  const [jira, github, collector] = await Promise.all([
    startJira("cloud"),
    startGitHub({ auth: "app" }),
    startCollector(),
  ]);
  await github.createRepository(repo, join(dir, "materials"));

  const service = await startService({
    dir,
    env: { ...jiraEnv(jira.settings), ...collector.env },
    settings: {
      forges: { github: github.settings },
      repositories: [{ name: repo, projects: ["MAT"] }],
      review: { quietSeconds: 1 },
      // The only commands that will run are this project's own example's, and bubblewrap may not be installed.
      sandbox: { kind: "unsandboxed" },
    },
    onLog: ({ msg }) => aside(`aea: ${msg}`),
  }).catch(async (error: unknown) => {
    await github.close();
    throw error;
  });
  jira.sendWebhooksTo(`${service.url}/webhook/jira`);
  await github.sendWebhooksTo(repo, `${service.url}/webhook/github`);

  async function close(): Promise<void> {
    await service.stop();
    await Promise.all([jira.close(), github.close(), collector.close()]);
  }
  return { repo, jira, github, collector, service, close };
}
